package dev.onward.dispatch;

import dev.onward.Rate;
import dev.onward.model.Progress;
import dev.onward.work.StartPermits;
import org.jspecify.annotations.Nullable;

/** Grants evenly spaced start permits a little ahead of time, under the subscription's lock. */
final class RateLimiter {
  private static final long LOOKAHEAD_MICROS = 100_000;

  private final Progress progress;
  private final double intervalMicros;
  private final long nowMicros;
  private final long firstMicros;
  private int grantedCount;

  /** The schedule follows this node's last permit, and takes it back if it expired unused. */
  RateLimiter(
      @Nullable Rate rate, Progress progress, StartPermits.@Nullable LastPermit last, long now) {
    this.progress = progress;
    intervalMicros = rate == null ? 0 : rate.period().toMillis() * 1_000.0 / rate.count();
    nowMicros = now * 1_000;
    if (last != null
        && progress.nextStartMicros <= last.startMicros() + (long) Math.ceil(intervalMicros)) {
      progress.nextStartMicros =
          last.expired()
              ? Math.min(progress.nextStartMicros, last.startMicros())
              : Math.max(progress.nextStartMicros, last.startMicros() + (long) intervalMicros);
    }
    // Clamp nextStartMicros after a rate increase.
    firstMicros =
        Math.min(
            Math.max(progress.nextStartMicros, nowMicros),
            nowMicros + (rate == null ? 0 : LOOKAHEAD_MICROS + (long) intervalMicros));
  }

  /** How many more permits it can grant now. */
  int countAvailable() {
    if (intervalMicros == 0) {
      return Integer.MAX_VALUE;
    }
    long spanMicros = nowMicros + LOOKAHEAD_MICROS - firstMicros;
    return spanMicros < 0 ? 0 : (int) Math.min(1e9, spanMicros / intervalMicros + 1) - grantedCount;
  }

  /** Grants up to {@code count} more permits. */
  void grant(int count) {
    if (intervalMicros > 0 && count > 0) {
      grantedCount += Math.min(count, countAvailable());
      progress.nextStartMicros = getGrant().getMicros(grantedCount);
    }
  }

  StartPermits.Grant getGrant() {
    return new StartPermits.Grant(intervalMicros, firstMicros, grantedCount);
  }

  /** When a round can next be granted a permit. */
  long getNextGrantTime() {
    return intervalMicros == 0
        ? 0
        : (getGrant().getMicros(grantedCount) - LOOKAHEAD_MICROS / 2) / 1_000;
  }
}
