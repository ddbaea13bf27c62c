package dev.onward.bench.harness;

import java.time.Duration;

/** How much work a run does. */
public enum Size {
  /** Just enough to show that the case works. */
  SMOKE,
  /** Enough to compile the hot code. Its figures are thrown away. */
  WARM_UP,
  /** Full counts, and a third of each length of time. */
  QUICK,
  FULL;

  int count(int full) {
    int least = Math.min(full, 20);
    return switch (this) {
      case SMOKE -> Math.max(least, Math.min(full / 200, 2_000));
      case WARM_UP -> Math.max(least, Math.min(full / 4, 50_000));
      case QUICK, FULL -> full;
    };
  }

  Duration time(Duration full) {
    return switch (this) {
      case SMOKE -> Duration.ofMillis(300);
      case WARM_UP -> Duration.ofMillis(Math.min(1_000, full.toMillis() / 3));
      case QUICK -> full.dividedBy(3);
      case FULL -> full;
    };
  }
}
