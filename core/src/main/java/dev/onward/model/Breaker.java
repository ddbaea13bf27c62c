package dev.onward.model;

import dev.onward.Outcome;

/**
 * A subscription's circuit breaker. It opens when several different messages in a row find the
 * target unavailable, lets probes through at growing intervals, and closes on any other answer.
 */
public final class Breaker {
  /** So many in a row open it even if the target answered a moment ago. */
  public static final int LONG_STREAK = 50;

  private static final int STREAK = 5;
  private static final long RECENT = 1_000;
  private static final long FIRST_PROBE = 1_000;
  private static final long LAST_PROBE = 30_000;

  private Positions streak = new Positions();
  private long answeredAt;
  private long probeAt;
  private long interval;
  private int probes;
  private int ramp;

  public boolean isOpen() {
    return interval > 0;
  }

  /** Notes an attempt's outcome, and returns whether a failure spends an attempt. */
  public boolean record(Outcome.Kind kind, long position, long now) {
    if (kind != Outcome.Kind.UNAVAILABLE) {
      ramp = isOpen() ? 2 : ramp > 0 ? ramp + 1 : 0;
      answeredAt = now;
      close();
      return true;
    }
    if (!isOpen()) {
      streak.add(position);
      if (streak.size() >= (now - answeredAt < RECENT ? LONG_STREAK : STREAK)) {
        interval = FIRST_PROBE;
        probeAt = now + interval;
        probes = 0;
        ramp = 0;
      }
    }
    return !isOpen();
  }

  public void close() {
    if (streak.size() > 0) {
      streak = new Positions();
    }
    interval = 0;
  }

  /** When the next attempt may start. */
  public long allowsAt() {
    return isOpen() ? probeAt : 0;
  }

  /** How many probes it has let through since it opened. */
  public int probes() {
    return probes;
  }

  public void probed(long now) {
    probes++;
    interval = Math.min(LAST_PROBE, interval * 2);
    probeAt = now + interval;
  }

  /** Whether concurrency is still growing back, by one for each answer. */
  public boolean isRecovering() {
    return ramp > 0;
  }

  /** How many attempts may run at once, out of the subscription's limit. */
  public int concurrency(int limit) {
    if (ramp >= limit) {
      recovered();
    }
    return isRecovering() ? ramp : limit;
  }

  public void recovered() {
    ramp = 0;
  }

  void write(Encoder out) {
    streak.write(out);
    out.number(answeredAt).number(probeAt).number(interval).number(probes).number(ramp);
  }

  void read(Decoder in) {
    streak = Positions.read(in);
    answeredAt = in.number();
    probeAt = in.number();
    interval = in.number();
    probes = in.integer();
    ramp = in.integer();
  }
}
