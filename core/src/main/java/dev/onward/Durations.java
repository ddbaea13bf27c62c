package dev.onward;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Durations and times as users and databases write them: {@code 250ms}, {@code 1h30m}, {@code 2
 * days 01:30:00}, ISO 8601, RFC 3339.
 */
public final class Durations {
  private static final Duration LONGEST = Duration.ofDays(36_500);
  private static final String[] UNITS = {"d", "h", "m", "s", "ms"};
  private static final long[] MILLIS = {86_400_000, 3_600_000, 60_000, 1_000, 1};
  private static final Pattern PARTS =
      Pattern.compile(
          "(?:@ )?(?:(\\d{1,9}) ?d(?:ays?)? ?)?(?:(\\d{1,9}) ?h(?:ours?)? ?)?(?:(\\d{1,9}) ?m(?:in(?:ute)?s?)? ?)?"
              + "(?:(\\d{1,12}(?:\\.\\d{1,9})?) ?s(?:ec(?:ond)?s?)? ?)?(?:(\\d{1,15}) ?(?:ms|milliseconds?))?");

  /** An SQL interval as text. Its groups are the first four of {@link #PARTS}. */
  private static final Pattern SQL_INTERVAL =
      Pattern.compile(
          "(?:(\\d{1,9})(?: days?)? )?(\\d{1,9}):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,9})?)");

  /** An offset may be written {@code Z}, {@code +01}, {@code +0100} or {@code +01:00}. */
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[ ][XXXXX][XXXX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Durations() {}

  /** Reads a duration from zero to 100 years. A bare number is refused, naming the field. */
  public static Duration parse(String field, String text) {
    String clean = text.strip().toLowerCase(Locale.ROOT);
    Matcher parts = (clean.contains(":") ? SQL_INTERVAL : PARTS).matcher(clean);
    if (!clean.isEmpty() && parts.matches()) {
      long millis = 0;
      for (int i = 0; i < parts.groupCount(); i++) {
        String count = parts.group(i + 1);
        millis += count == null ? 0 : Math.round(Double.parseDouble(count) * (double) MILLIS[i]);
      }
      return notNegative(field, Duration.ofMillis(millis));
    }
    try {
      return notNegative(field, Duration.parse(clean));
    } catch (DateTimeParseException e) {
      String remedy =
          clean.matches("\\d{1,12}")
              ? "add a unit, such as " + clean + "s"
              : clean.matches(".*\\d ?(mon|year).*")
                  ? "months and years vary in length, so give days"
                  : "write a duration such as 250ms, 30s, 5m, 1h30m, 7d or PT30S";
      throw new InvalidException(field + " is " + Limits.quote(text) + "; " + remedy);
    }
  }

  /** Writes a duration, to the millisecond, in the short form that {@link #parse} reads. */
  public static String format(Duration duration) {
    StringBuilder text = new StringBuilder();
    long rest = duration.toMillis();
    for (int i = 0; i < UNITS.length; i++) {
      if (rest >= MILLIS[i]) {
        text.append(rest / MILLIS[i]).append(UNITS[i]);
        rest %= MILLIS[i];
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }

  /** Reads an RFC 3339 time, which must state its offset. */
  public static Instant parseTime(String field, String text) {
    try {
      String iso =
          text.strip().replaceFirst("^(\\S{10}) ", "$1T").replaceFirst("(?i)(UTC|GMT)$", "Z");
      return inRange(field, OffsetDateTime.parse(iso, TIME).toInstant());
    } catch (DateTimeException e) {
      throw new InvalidException(
          field
              + " is "
              + Limits.quote(text)
              + "; write a time with its offset, such as 2030-01-31T09:00:00Z");
    }
  }

  static Instant inRange(String field, Instant time) {
    if (time.getEpochSecond() < 0 || time.getEpochSecond() >= 253_402_300_800L) {
      throw new InvalidException(field + " is " + time + "; give a year from 1970 to 9999");
    }
    return time;
  }

  static Duration notNegative(String field, Duration duration) {
    if (duration.isNegative() || duration.compareTo(LONGEST) > 0) {
      throw new InvalidException(field + " is " + duration + "; give from zero to 100 years");
    }
    return duration;
  }

  static Duration positive(String field, Duration duration) {
    if (notNegative(field, duration).toMillis() == 0) {
      throw new InvalidException(field + " is zero; give 1ms or more");
    }
    return duration;
  }
}
