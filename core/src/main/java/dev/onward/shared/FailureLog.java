package dev.onward.shared;

import dev.onward.Subscription;
import dev.onward.model.Errors;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the first failed attempt of each cause in each subscription, and no line for its repeats.
 */
public final class FailureLog {
  private static final Logger LOG = LoggerFactory.getLogger("dev.onward.Deliveries");
  private static final long REPEAT_AFTER_MILLIS = Duration.ofDays(1).toMillis();
  private static final int MAX_CAUSES = 10_000;

  /** Errors that never repeat get at most this many lines in each window. */
  private static final int MAX_LINES_PER_WINDOW = 10;

  private static final long WINDOW_MILLIS = 10_000;

  private record Cause(String subscription, String text) {}

  private final LinkedHashMap<Cause, Long> loggedAt = new LinkedHashMap<>();
  private final Map<String, Integer> lineCounts = new HashMap<>();
  private long windowStart;

  /** {@code thrown} is the exception behind the error, if there is one. */
  public void record(
      Subscription subscription, String error, @Nullable Throwable thrown, long now) {
    Cause cause = new Cause(subscription.name(), Errors.cause(error));
    if (tryAcquireLine(cause, now)) {
      LOG.warn(
          "An attempt of {} failed, and repeats of this cause are not logged for a day: {}",
          subscription,
          Errors.getFirstLine(error),
          thrown);
    }
  }

  private synchronized boolean tryAcquireLine(Cause cause, long now) {
    Long previous = loggedAt.get(cause);
    if (previous != null && now - previous < REPEAT_AFTER_MILLIS) {
      return false;
    }
    if (Math.abs(now - windowStart) >= WINDOW_MILLIS) {
      windowStart = now;
      lineCounts.clear();
    }
    if (lineCounts.merge(cause.subscription(), 1, Integer::sum) > MAX_LINES_PER_WINDOW) {
      return false;
    }
    loggedAt.putLast(cause, now);
    if (loggedAt.size() > MAX_CAUSES) {
      loggedAt.pollFirstEntry();
    }
    return true;
  }
}
