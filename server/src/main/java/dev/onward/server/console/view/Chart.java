package dev.onward.server.console.view;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;

/** A line over time, drawn in a box of 1000 by 100 that ends now and starts at zero. */
public record Chart(
    String title,
    String tone,
    String unit,
    String latest,
    String peak,
    String span,
    List<Point> points) {
  private static final long SHORTEST_SPAN_MILLIS = 10_000;

  /** A value at a time. */
  public record Value(Instant at, double value) {}

  /** A value's place in the box, and what is said when it is pointed at. */
  public record Point(int x, double y, String label) {}

  public static Chart of(
      String title, String tone, String unit, List<Value> values, DoubleFunction<String> show) {
    if (values.isEmpty()) {
      return new Chart(
          title, tone, unit, "–", "–", Show.span(SHORTEST_SPAN_MILLIS / 1000), List.of());
    }
    Value last = values.get(values.size() - 1);
    long span =
        Math.max(SHORTEST_SPAN_MILLIS, Duration.between(values.get(0).at(), last.at()).toMillis());
    double peak = values.stream().mapToDouble(Value::value).max().orElseThrow();
    List<Point> points = new ArrayList<>();
    for (Value each : values) {
      points.add(
          new Point(
              (int) (1000 - Duration.between(each.at(), last.at()).toMillis() * 1000 / span),
              peak == 0 ? 100 : Math.round(1000 - 960 * each.value() / peak) / 10.0,
              show.apply(each.value()) + " " + unit + " at " + Show.time(each.at())));
    }
    return new Chart(
        title,
        tone,
        unit,
        show.apply(last.value()),
        show.apply(peak),
        Show.span(span / 1000),
        points);
  }

  /** The line, as an SVG path. */
  public String line() {
    return points.stream()
        .map(point -> point.x() + " " + point.y())
        .collect(Collectors.joining(" ", points.isEmpty() ? "" : "M", ""));
  }

  /** What lies under the line, as an SVG path. */
  public String area() {
    return points.isEmpty() ? "" : line() + "V100H" + points.get(0).x() + "Z";
  }
}
