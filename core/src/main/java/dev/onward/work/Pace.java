package dev.onward.work;

/**
 * How long a subscription's calls take, and so how many it is worth holding ahead. Not thread-safe.
 */
final class Pace {
  /** Enough is held to keep the workers busy for this many milliseconds. */
  private static final double AHEAD = 50;

  private static final int MOST_AHEAD = 8_192;
  private static final double QUICK_MILLIS = 0.02;

  private double millis = AHEAD * 2;
  private double calls = 1;
  private boolean measured;

  void record(long callMillis) {
    if (!measured) {
      measured = true;
      millis = 1;
      calls = 0;
    }
    millis += (double) callMillis;
    calls++;
    if (calls > 20_000 || (millis > 2_000 && calls > 8)) {
      millis = millis / 2 + 0.5;
      calls /= 2;
    }
  }

  /** Whether a call is over before another thread could be woken to help. */
  boolean isQuick() {
    return millis < calls * QUICK_MILLIS;
  }

  /** How many items to hold when this many can run at once. */
  int window(int width) {
    return width + (measured ? (int) Math.min(MOST_AHEAD, width * AHEAD * calls / millis) : 0);
  }
}
