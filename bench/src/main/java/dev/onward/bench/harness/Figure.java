package dev.onward.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One measured number.
 *
 * @param least the lowest value that meets its goal, if there is one
 * @param most the highest value that meets its goal, if there is one
 */
public record Figure(
    String name, double value, String unit, @Nullable Double least, @Nullable Double most) {
  private static final String PER_SECOND = "/s";

  public static Figure of(String name, double value, String unit) {
    return new Figure(name, value, unit, null, null);
  }

  public static Figure rate(String name, double perSecond) {
    return of(name, perSecond, PER_SECOND);
  }

  public static Figure rate(String name, long count, Duration time) {
    return rate(name, count * 1e9 / time.toNanos());
  }

  public static Figure millis(String name, Duration time) {
    return of(name, time.toNanos() / 1e6, "ms");
  }

  public Figure named(String name) {
    return new Figure(name, value, unit, least, most);
  }

  /** This figure divided by another. */
  public Figure over(Figure other, String name) {
    return of(name, value / other.value, "×");
  }

  public Figure atLeast(double goal) {
    return new Figure(name, value, unit, goal, most);
  }

  public Figure atMost(double goal) {
    return new Figure(name, value, unit, least, goal);
  }

  boolean higherIsBetter() {
    return unit.equals(PER_SECOND);
  }

  String label() {
    return unit.isEmpty() ? name : name + " (" + unit + ")";
  }

  boolean meetsGoal(double measured) {
    return (least == null || measured >= least) && (most == null || measured <= most);
  }

  String goal() {
    return ((least == null ? "" : "≥ " + format(least))
            + (most == null ? "" : " ≤ " + format(most)))
        .strip();
  }

  /** Three significant digits, which is more than a benchmark can promise. */
  static String format(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }
}
