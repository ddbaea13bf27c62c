package dev.onward.bridges.table;

import dev.onward.Retry;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * The failed attempts of one row of an inline source, as its entry in the {@link Ledger}.
 *
 * @param token names this taking of the row, so that it is parked once
 * @param count how many attempts failed
 * @param dueAt when it is next tried, in milliseconds since 1970
 * @param parked whether it is parked, and waits only to be deleted or marked
 * @param error the last one
 */
record Failure(String token, int count, long dueAt, boolean parked, String error) {
  private static final int ERROR_CHARS = 1_000;

  static Failure none() {
    return new Failure(Ledger.token(), 0, 0, false, "");
  }

  static Failure parse(String state) {
    String[] words = state.split(" ", 5);
    return new Failure(
        words[0],
        Integer.parseInt(words[1]),
        Long.parseLong(words[2]),
        Boolean.parseBoolean(words[3]),
        words[4]);
  }

  String format() {
    return token + " " + count + " " + dueAt + " " + parked + " " + error;
  }

  /** One more. The last that the policy allows is due at once, to be parked. */
  Failure again(Throwable thrown, Retry retry, long now) {
    StringBuilder text = new StringBuilder();
    for (Throwable cause = thrown;
        cause != null && text.length() < ERROR_CHARS;
        cause = cause.getCause()) {
      text.append(text.isEmpty() ? "" : "\nCaused by: ").append(cause);
    }
    text.setLength(Math.min(text.length(), ERROR_CHARS));
    long wait =
        retry.exhaustedBy(count + 1)
            ? 0
            : retry.waitAfter(count + 1, ThreadLocalRandom.current()).toMillis();
    // Escaped, because the table's encoding may not hold it.
    String ascii =
        Pattern.compile("[^\\n -~]")
            .matcher(text)
            .replaceAll(c -> "U+%04X".formatted(c.group().codePointAt(0)));
    return new Failure(token, count + 1, now + wait, false, ascii);
  }

  Failure parkedUntil(long time) {
    return new Failure(token, count, time, true, error);
  }
}
