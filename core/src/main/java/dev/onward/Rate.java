package dev.onward;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A limit on how often attempts start, across all nodes. They are evenly spaced: 500 a minute is
 * one each 120 ms.
 *
 * @param count how many may start in each period
 * @param period the period
 */
public record Rate(int count, Duration period) {
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,9}) ?/ ?(\\d*)([a-zA-Z][a-zA-Z0-9]*)");

  /** Checks that both parts are positive. */
  public Rate {
    if (count < 1) {
      throw new InvalidException(
          "rate is " + count + "; give 1 or more, or pause the subscription");
    }
    Durations.positive("rate's period", period);
  }

  /** This many a second. */
  public static Rate perSecond(int count) {
    return new Rate(count, Duration.ofSeconds(1));
  }

  /** This many a minute. */
  public static Rate perMinute(int count) {
    return new Rate(count, Duration.ofMinutes(1));
  }

  /** Reads {@code 100/s}, {@code 500/m} or {@code 3/10s}. */
  public static Rate parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    if (!parts.matches()) {
      throw new InvalidException(
          "rate is " + Limits.quote(text) + "; write it like 100/s or 500/m");
    }
    String period = (parts.group(2).isEmpty() ? "1" : parts.group(2)) + parts.group(3);
    return new Rate(Integer.parseInt(parts.group(1)), Durations.parse("rate's period", period));
  }

  @Override
  public String toString() {
    return count + "/" + Durations.format(period).replaceFirst("^1(?=[a-z]+$)", "");
  }
}
