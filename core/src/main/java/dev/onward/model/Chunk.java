package dev.onward.model;

import java.util.ArrayList;
import java.util.List;

/**
 * One row of the log: entries at consecutive positions.
 *
 * <p>The time-ordered ids of a chunk lie within {@link #ID_WINDOW_MILLIS} of its first, so an id is
 * found by a short scan of an index with one key to a chunk. Any other id gets an alias.
 *
 * @param identity distinguishes it from a chunk that reuses its positions after a failover
 */
public record Chunk(long start, long identity, List<Entry> entries, int weight) {
  static final int MAX_ENTRIES = 256;
  public static final long ID_WINDOW_MILLIS = 1_000;
  private static final int TARGET_WEIGHT = 128 << 10;

  public static Chunk of(long start, long identity, List<Entry> entries) {
    return new Chunk(start, identity, entries, entries.stream().mapToInt(Entry::weight).sum());
  }

  /** Numbers the entries from a position on, and cuts them into chunks. */
  public static List<Chunk> cut(long start, List<Entry> entries) {
    List<Chunk> chunks = new ArrayList<>();
    int from = 0;
    int weight = 0;
    for (int next = 1; next <= entries.size(); next++) {
      weight += entries.get(next - 1).weight();
      if (next == entries.size() || next - from == MAX_ENTRIES || weight >= TARGET_WEIGHT) {
        chunks.add(
            new Chunk(
                start + from,
                Revision.createIdentity(),
                List.copyOf(entries.subList(from, next)),
                weight));
        from = next;
        weight = 0;
      }
    }
    return chunks;
  }

  /** The position after its last. */
  public long end() {
    return start + entries.size();
  }

  public Entry at(long position) {
    return entries.get((int) (position - start));
  }
}
