package dev.onward.http;

import io.netty.handler.codec.DateFormatter;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the {@code Retry-After} header. */
final class RetryAfter {
  private static final Duration MAX_DELAY = Duration.ofDays(1);

  /** Also matches the list that a proxy makes of a repeated header. */
  private static final Pattern SECONDS =
      Pattern.compile("(\\d++(?:\\.\\d*+)?|\\.\\d++) ?s?(?:,.*)?");

  private RetryAfter() {}

  /**
   * The delay for a number of seconds, an HTTP date or an ISO 8601 time, up to a day. A delay that
   * is not positive is ignored, because it would bypass the backoff.
   */
  static Optional<Duration> parseDelay(String value, Instant now) {
    Matcher seconds = SECONDS.matcher(value);
    Optional<Duration> delay =
        seconds.matches()
            ? Optional.of(
                Duration.ofMillis((long) Math.ceil(Double.parseDouble(seconds.group(1)) * 1_000)))
            : parseTime(value).map(time -> Duration.between(now, time));
    return delay
        .filter(Duration::isPositive)
        .map(each -> each.compareTo(MAX_DELAY) > 0 ? MAX_DELAY : each);
  }

  private static Optional<Instant> parseTime(String value) {
    for (DateTimeFormatter format :
        List.of(DateTimeFormatter.RFC_1123_DATE_TIME, DateTimeFormatter.ISO_OFFSET_DATE_TIME)) {
      try {
        return Optional.of(format.parse(value, Instant::from));
      } catch (DateTimeParseException e) {
        // Try the next format.
      }
    }
    // Netty parses the obsolete HTTP formats too, but ignores any offset.
    return Optional.ofNullable(DateFormatter.parseHttpDate(value)).map(Date::toInstant);
  }
}
