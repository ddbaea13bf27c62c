package dev.onward.model;

import java.util.Arrays;
import java.util.BitSet;

/**
 * A backlog row: which entries of one chunk go to one subscription.
 *
 * @param offsets their places in the chunk
 * @param total how many deliveries the subscription has been given, up to and including these
 * @param weight the chunk's weight
 * @param expiresAt when the first of them expires, or {@link Times#NEVER}
 */
public record Batch(
    long subscriptionId,
    long start,
    long end,
    long chunkIdentity,
    BitSet offsets,
    long total,
    int weight,
    long expiresAt) {

  /** Its positions at or after the cursor, in order. */
  public long[] positionsFrom(long cursor) {
    long[] positions = new long[offsets.cardinality()];
    int count = 0;
    int first = (int) Math.min(Math.max(0, cursor - start), Chunk.MAX_ENTRIES);
    for (int i = offsets.nextSetBit(first); i >= 0; i = offsets.nextSetBit(i + 1)) {
      positions[count++] = start + i;
    }
    return Arrays.copyOf(positions, count);
  }

  public boolean holds(long position) {
    return position >= start && position < end && offsets.get((int) (position - start));
  }
}
