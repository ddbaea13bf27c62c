package dev.onward.model;

/**
 * The end of the log at one time.
 *
 * @param position the position after the last message ever stored
 * @param chunkIdentity the identity of the last chunk, or 0 if it has none or was pruned
 */
public record LogHead(long position, long chunkIdentity) {
  public static final LogHead UNKNOWN = new LogHead(-1, 0);

  public static LogHead after(Chunk chunk) {
    return new LogHead(chunk.end(), chunk.identity());
  }
}
