package dev.onward.server.cli;

import dev.onward.Durations;
import dev.onward.InvalidException;
import dev.onward.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the values of flags. Each gives null for a flag that was not given. */
final class Values {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,9}) ?(?:([km])i?)?b?");

  private Values() {}

  static @Nullable Duration duration(String flag, @Nullable String text) {
    return text == null ? null : Durations.parse(flag, text);
  }

  /** A time, or a duration that means so long ago, as RFC 3339. */
  static @Nullable String pastTime(String flag, @Nullable String text) {
    if (text == null) {
      return null;
    }
    Instant time =
        text.strip().matches("\\d{4}-.*")
            ? Durations.parseTime(flag, text)
            : Instant.now().minus(Durations.parse(flag, text));
    return time.toString();
  }

  /** Bytes, KiB or MiB, up to the largest body. */
  static @Nullable Integer size(String flag, @Nullable String text) {
    if (text == null) {
      return null;
    }
    Matcher parts = SIZE.matcher(text.strip());
    if (parts.matches()) {
      String unit = parts.group(2);
      int shift = unit == null ? 0 : unit.equalsIgnoreCase("k") ? 10 : 20;
      long bytes = Long.parseLong(parts.group(1)) << shift;
      if (bytes >= 1 && bytes <= Limits.MAX_BODY_BYTES) {
        return (int) bytes;
      }
    }
    throw new InvalidException(
        flag + " is " + Limits.quote(text) + "; give a size up to 64MiB, such as 512KiB or 8MiB");
  }
}
