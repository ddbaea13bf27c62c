package dev.onward.server.console.view;

import dev.onward.Durations;
import dev.onward.StoredMessage;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Values as people read them. Times are in UTC, so that a shared page reads the same for all. */
public final class Show {
  private static final int LINE_CHARS = 200;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Show() {}

  public static String count(long count) {
    return String.format(Locale.US, "%,d", count);
  }

  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String deliveries(long count) {
    return count(count) + (count == 1 ? " delivery" : " deliveries");
  }

  /** A rate or a mean: one decimal while that says something. */
  public static String number(double value) {
    return value >= 10 || value == Math.rint(value)
        ? count(Math.round(value))
        : String.format(Locale.US, "%.1f", value);
  }

  public static String bytes(int size) {
    if (size < 1 << 10) {
      return count(size, "byte");
    }
    return size < 1 << 20 ? number(size / 1024.0) + " KiB" : number(size / 1048576.0) + " MiB";
  }

  public static String time(Instant time) {
    return TIME.format(time);
  }

  /** A length of time in its two largest units. */
  public static String span(long seconds) {
    long step = seconds >= 86_400 ? 3_600 : seconds >= 3_600 ? 60 : 1;
    return Durations.format(Duration.ofSeconds(seconds / step * step))
        .replaceAll("(?<=\\D)(?=\\d)", " ");
  }

  public static String age(Instant time) {
    return span(Duration.between(time, Instant.now()).abs().toSeconds());
  }

  public static String ago(Instant time) {
    if (time.isAfter(Instant.now())) {
      return "in " + age(time);
    }
    String age = age(time).split(" ", 2)[0];
    return age.equals("0s") ? "just now" : age + " ago";
  }

  public static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  /** The start of a text's first line. */
  public static String line(String text) {
    String line = text.strip().lines().findFirst().orElse("");
    return line.length() <= LINE_CHARS ? line : line.substring(0, LINE_CHARS) + "…";
  }

  /** A message's topic, content type and headers, as the lines above its body. */
  public static String envelope(StoredMessage message) {
    StringBuilder lines = new StringBuilder("Topic: " + message.topic() + "\n");
    message.contentType().ifPresent(type -> lines.append("Content type: " + type + "\n"));
    message.headers().forEach((name, value) -> lines.append(name + ": " + value + "\n"));
    return lines + "\n";
  }

  /** The values that a JSON object holds, by dotted path. */
  public static Map<String, String> facts(JsonNode object) {
    Map<String, String> facts = new LinkedHashMap<>();
    object.forEachEntry((name, value) -> {
      if (value.isObject()) {
        facts(value).forEach((inner, text) -> facts.put(name + "." + inner, text));
      } else if (!text(value).isEmpty()) {
        facts.put(name, text(value));
      }
    });
    return facts;
  }

  /** A JSON value on one line, as a person would type it. */
  public static String text(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(Show::text).collect(Collectors.joining(", "));
    }
    if (value.isObject()) {
      return value.isEmpty() ? "" : value.toPrettyString();
    }
    return value.isNull() || value.isMissingNode() ? "" : value.asString();
  }
}
