package dev.onward.dispatch;

import dev.onward.Limits;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.model.Definition;
import dev.onward.model.Progress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One subscription's log lines: one when something changes state, and none for each retry. */
final class LaneLog {
  private static final Logger LOG = LoggerFactory.getLogger("dev.onward.Deliveries");
  private static final long WINDOW = 10_000;
  private static final int PARKED_LINES = 5;

  private long windowEnd;
  private int lines;

  synchronized void report(
      Definition definition, Progress progress, boolean wasOpen, Tally tally, long now) {
    Subscription subscription = definition.subscription();
    if (progress.breaker.isOpen() && !wasOpen) {
      LOG.warn(
          "The breaker of {} opened: {}",
          subscription,
          Limits.quote(String.valueOf(progress.lastError)));
    } else if (wasOpen && !progress.breaker.isOpen()) {
      LOG.info("The breaker of {} closed", subscription);
    }
    if (!tally.dropped.isEmpty()) {
      LOG.warn("The retry policy of {} dropped messages {}", subscription, tally.dropped);
    }
    if (tally.parked > 0 && now >= windowEnd) {
      windowEnd = now + WINDOW;
      lines = 0;
    }
    if (tally.parked > 0 && ++lines <= PARKED_LINES) {
      LOG.warn(
          "Parked {} of {}, which now has {}{}. The latest cause: {}",
          tally.parked,
          subscription,
          progress.count(State.PARKED),
          lines == PARKED_LINES ? "; more are not logged for a few seconds" : "",
          tally.cause);
    }
  }
}
