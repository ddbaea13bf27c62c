package dev.onward.work;

import dev.onward.model.Times;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The times at which one node may start a rate-limited subscription's attempts. A permit that is
 * not used promptly expires, so a stall earns no burst. Not thread-safe.
 */
public final class StartPermits {
  /** How late a permit may be used. */
  private static final long GRACE_MILLIS = 20;

  /**
   * The permits that one round granted.
   *
   * @param intervalMicros their spacing, or 0 if the subscription has no rate limit
   * @param firstMicros the time of the first
   */
  public record Grant(double intervalMicros, long firstMicros, int count) {
    public static final Grant UNLIMITED = new Grant(0, 0, 0);

    /** The time of the permit at this index. */
    public long getMicros(int index) {
      return firstMicros + Math.round(index * intervalMicros);
    }
  }

  /** The latest permit of this node, as shifted, and whether it expired unused. */
  public record LastPermit(long startMicros, boolean expired) {}

  private final Deque<Long> startMicros = new ArrayDeque<>();
  private boolean limited;
  private long lastUsedMicros;
  private @Nullable LastPermit lastPermit;

  /** A commit can end after the times that it granted, so those are shifted, and stay spaced. */
  void add(Grant grant, long now) {
    limited = grant.intervalMicros() > 0;
    if (grant.count() > 0) {
      long previous = startMicros.isEmpty() ? lastUsedMicros : startMicros.getLast();
      long shift =
          Math.max(
              0,
              Math.max(now * 1_000, previous + (long) grant.intervalMicros())
                  - grant.firstMicros());
      for (int index = 0; index < grant.count(); index++) {
        startMicros.add(grant.getMicros(index) + shift);
      }
      lastPermit = new LastPermit(startMicros.getLast(), false);
    }
  }

  /** Forgets every permit, after a change of the rate or of the clock. */
  void clear() {
    startMicros.clear();
    lastUsedMicros = 0;
    lastPermit = null;
  }

  /**
   * Expires the permits that are too old.
   *
   * @param batchWaitMillis how long a permit may be held for a batch to fill
   * @param workerQueued whether a worker waits in the executor. One due permit is kept for it
   */
  void expire(long now, long batchWaitMillis, boolean workerQueued) {
    while (!startMicros.isEmpty()
        && startMicros.getFirst() / 1_000 + GRACE_MILLIS + batchWaitMillis < now
        && (!workerQueued || countAvailable(now, 2) == 2)) {
      long expiredMicros = startMicros.removeFirst();
      if (startMicros.isEmpty()) {
        lastPermit = new LastPermit(expiredMicros, true);
      }
    }
  }

  @Nullable LastPermit getLastPermit() {
    return lastPermit;
  }

  /** When the next attempt may start. */
  long getNextStart() {
    return !limited ? 0 : startMicros.isEmpty() ? Times.NEVER : startMicros.getFirst() / 1_000;
  }

  /** How many attempts may start now, up to {@code max}. */
  int countAvailable(long now, int max) {
    return limited
        ? (int) startMicros.stream().limit(max).takeWhile(start -> start / 1_000 <= now).count()
        : max;
  }

  /** How many more permits this many attempts need. */
  int countMissing(int attemptCount) {
    return limited ? Math.max(0, attemptCount - startMicros.size()) : 0;
  }

  void consume(int count) {
    for (int used = 0; limited && used < count; used++) {
      lastUsedMicros = startMicros.removeFirst();
    }
  }
}
