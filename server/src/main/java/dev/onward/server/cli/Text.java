package dev.onward.server.cli;

import dev.onward.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Values as they are shown to a person. */
final class Text {
  /** Control characters, line separators, and the marks that reorder what is around them. */
  private static final Pattern UNSAFE =
      Pattern.compile("[\\p{Cc}\\u061C\\u200E\\u200F\\u2028-\\u202E\\u2066-\\u2069]");

  private Text() {}

  /** The text on one line, safe for a terminal or a log. JSON on one line keeps its meaning. */
  static String line(String text) {
    return UNSAFE
        .matcher(text)
        .replaceAll(found ->
            switch (found.group()) {
              case "\n" -> "\\\\n";
              case "\r" -> "\\\\r";
              case "\t" -> "\\\\t";
              default -> "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0));
            });
  }

  /** The start of a long text, without a stack trace. */
  static String brief(String whole) {
    String text = whole.split("\n\tat ", 2)[0];
    int most = 100;
    return text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most - 3)) + "...";
  }

  /** A value of the API, or a dash where there is none. */
  static String of(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(Text::of).collect(Collectors.joining(" "));
    }
    if (value.isIntegralNumber()) {
      return String.format(Locale.ROOT, "%,d", value.longValue());
    }
    return value.isNull() || value.isMissingNode() ? "-" : value.asString();
  }

  /** A time of the API, to the second. */
  static String time(JsonNode value) {
    return value.isString()
        ? Instant.parse(value.asString()).truncatedTo(ChronoUnit.SECONDS).toString()
        : "-";
  }

  /** How long ago a time of the API was. */
  static String age(JsonNode value) {
    if (!value.isString()) {
      return "-";
    }
    long seconds = Duration.between(Instant.parse(value.asString()), Instant.now()).toSeconds();
    return Durations.format(Duration.ofSeconds(Math.max(0, seconds)));
  }

  /** Such as {@code 1 delivery} or {@code 40,000 deliveries}. */
  static String count(long count, String noun) {
    String plural = noun.endsWith("y") ? noun.substring(0, noun.length() - 1) + "ies" : noun + "s";
    return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? noun : plural);
  }
}
