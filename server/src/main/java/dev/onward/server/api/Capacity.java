package dev.onward.server.api;

import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * What clients may take from the server.
 *
 * @param incoming the memory of requests that are being read or worked on
 * @param outgoing the memory of answers that clients have not yet read
 * @param connections one permit for each open connection
 * @param patience how long a client may pause in a body, whether it sends or reads it
 */
public record Capacity(Budget incoming, Budget outgoing, Semaphore connections, Duration patience) {
  private static final int CONNECTION_BYTES = 4 << 10;

  /** The capacity of a server whose requests may hold this many bytes. */
  public static Capacity of(long bytes, Duration patience) {
    return new Capacity(
        new Budget(bytes),
        new Budget(bytes / 2),
        new Semaphore((int) Math.min(Integer.MAX_VALUE, Math.max(1_024, bytes / CONNECTION_BYTES))),
        patience);
  }

  /** The memory that requests and unread answers hold now. */
  public long bufferedBytes() {
    return incoming.used() + outgoing.used();
  }

  /** Refuses a call whose answer may be large, while earlier answers lie unread. */
  void requireRoomToAnswer() {
    if (!outgoing.fits(0)) {
      throw Problem.overloaded();
    }
  }
}
