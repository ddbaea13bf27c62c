package dev.onward.shared;

import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The time in milliseconds: a test's clock, or a steady one that follows the database's. */
public final class NodeClock {
  /** A correction of over this many milliseconds is a jump. A smaller one is waited out. */
  public static final long JUMP = 1_000;

  private static final long TOLERANCE = 3;

  private final @Nullable InstantSource injected;
  private volatile long offsetNanos =
      TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();

  private volatile long jumpedAt;

  public NodeClock(@Nullable InstantSource injected) {
    this.injected = injected;
  }

  public long now() {
    return injected != null ? injected.millis() : (System.nanoTime() + offsetNanos) / 1_000_000;
  }

  /**
   * Takes a reading of the database's clock, made since {@link System#nanoTime} said {@code
   * askedNanos}. A reading of 0 stands for this machine's.
   */
  public synchronized void follow(long reading, long askedNanos) {
    if (injected != null) {
      return;
    }
    long asked = (askedNanos + offsetNanos) / 1_000_000;
    long truth = reading == 0 ? System.currentTimeMillis() : reading;
    long error = truth - Math.max(asked, Math.min(now(), truth));
    if (Math.abs(error) > JUMP) {
      jumpedAt = truth;
    }
    if (Math.abs(error) > TOLERANCE) {
      offsetNanos += TimeUnit.MILLISECONDS.toNanos(error);
    }
  }

  /** When it last jumped, by the new time. */
  public long jumpedAt() {
    return jumpedAt;
  }

  /** A test's clock can jump, so threads look at it often. */
  long longestSleep() {
    return injected != null ? 5 : 1_000;
  }
}
