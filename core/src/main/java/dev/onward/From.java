package dev.onward;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which of the messages kept from before its creation a new subscription takes.
 *
 * @param since takes those published at or after this time; null for none
 * @param unroutedOnly takes only those that matched no subscription when they were published
 */
public record From(@Nullable Instant since, boolean unroutedOnly) {
  /** Those that matched no subscription when they were published. The default. */
  public static final From UNROUTED = new From(Instant.EPOCH, true);

  /** None. */
  public static final From NOW = new From(null, false);

  /** All. */
  public static final From EARLIEST = new From(Instant.EPOCH, false);

  /** Those published at or after this time. */
  public static From time(Instant since) {
    return new From(Durations.inRange("from", since), false);
  }

  /** Reads {@code unrouted}, {@code now}, {@code earliest} or an RFC 3339 time. */
  public static From parse(String text) {
    String clean = text.strip();
    for (From named : List.of(UNROUTED, NOW, EARLIEST)) {
      if (named.toString().equalsIgnoreCase(clean)) {
        return named;
      }
    }
    if (!clean.isEmpty() && Character.isDigit(clean.charAt(0))) {
      return time(Durations.parseTime("from", clean));
    }
    throw new InvalidException(
        "from is " + Limits.quote(text) + "; use unrouted, now, earliest or a time");
  }

  @Override
  public String toString() {
    if (since == null) {
      return "now";
    }
    return unroutedOnly ? "unrouted" : since.equals(Instant.EPOCH) ? "earliest" : since.toString();
  }
}
