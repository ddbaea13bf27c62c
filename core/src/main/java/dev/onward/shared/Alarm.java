package dev.onward.shared;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Lets one thread sleep until its work is due, and others wake it only if theirs is due sooner. */
public final class Alarm {
  private volatile long until = Long.MIN_VALUE;
  private volatile @Nullable Thread sleeper;

  public void ringBy(long time) {
    if (time < until) {
      until = Long.MIN_VALUE;
      LockSupport.unpark(sleeper);
    }
  }

  /** Sleeps until the time that the supplier gives. A ring while it is being asked is not lost. */
  public void sleep(NodeClock clock, LongSupplier dueAt) {
    sleeper = Thread.currentThread();
    until = Long.MAX_VALUE;
    long due = dueAt.getAsLong();
    long wait = due - clock.now();
    if (wait > 0 && until != Long.MIN_VALUE) {
      until = due;
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(Math.min(wait, clock.longestSleep())));
    }
    until = Long.MIN_VALUE;
  }
}
