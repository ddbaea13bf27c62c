package dev.onward.model;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The cursors of pages, and the ids of parked deliveries: numbers, to be passed back as given. */
public final class Cursors {
  private static final Pattern FORM = Pattern.compile("\\d{1,18}");

  private Cursors() {}

  public static Optional<Long> parse(String text) {
    return FORM.matcher(text).matches() ? Optional.of(Long.parseLong(text)) : Optional.empty();
  }

  public static long after(@Nullable String cursor, long absent) {
    return cursor == null
        ? absent
        : parse(cursor)
            .orElseThrow(() ->
                new InvalidException(
                    "after is " + Limits.quote(cursor) + "; pass a page's next cursor"));
  }

  /** Checks how long a caller asks to be kept waiting. */
  public static Duration wait(String field, Duration wait) {
    if (wait.isNegative() || wait.compareTo(Duration.ofDays(1)) > 0) {
      throw new InvalidException(field + " is " + wait + "; give from zero to a day");
    }
    return wait;
  }

  public static int limit(String field, int limit) {
    if (limit < 1 || limit > Limits.PAGE_ITEMS) {
      throw new InvalidException(field + " is " + limit + "; give from 1 to " + Limits.PAGE_ITEMS);
    }
    return limit;
  }
}
