package dev.onward.server.console;

import dev.onward.Limits;
import dev.onward.Onward;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import dev.onward.server.console.view.Chart;
import dev.onward.server.console.view.Show;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readings of every subscription, shared by all who watch, and their totals over the last quarter
 * of an hour. The longer that a reading takes, the less often it is taken.
 */
final class Pulse implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pulse.class);
  private static final Duration WINDOW = Duration.ofMinutes(15);
  private static final Duration WATCHED = Duration.ofMillis(1500);
  private static final Duration UNWATCHED = Duration.ofSeconds(10);
  private static final int POINTS = 60;

  private final Onward onward;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Console.threads("pulse"));
  private final List<Totals> history = new ArrayList<>();
  private Reading latest = new Reading(List.of(), List.of());
  private Instant readAt = Instant.EPOCH;
  private Duration cost = Duration.ZERO;
  private volatile boolean outdated;

  /** Every subscription in order of name, and the largest parked groups. */
  record Reading(List<SubscriptionStatus> subscriptions, List<Parked.Group> groups) {}

  private record Totals(
      Instant at, long delivered, long failed, long backlog, long oldestSeconds) {}

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  Pulse(Onward onward) {
    this.onward = onward;
    timer.scheduleWithFixedDelay(this::tick, 0, 1, TimeUnit.SECONDS);
  }

  /** A recent reading. */
  synchronized Reading read() {
    if (outdated || isDue(WATCHED, 5)) {
      take(true);
    }
    return latest;
  }

  /** Makes the next reading a new one, so that a person sees their own change. */
  void outdate() {
    outdated = true;
  }

  synchronized List<Chart> charts() {
    // Counting back from the latest keeps it, and an even spacing, however many there are.
    List<Totals> kept = new ArrayList<>();
    for (int i = history.size() - 1; i >= 0; i -= 1 + history.size() / POINTS) {
      kept.add(0, history.get(i));
    }
    return List.of(
        Chart.of("Throughput", "good", "delivered/s", rates(kept, Totals::delivered), Show::number),
        Chart.of("Backlog", "info", "to deliver", levels(kept, Totals::backlog), Show::number),
        Chart.of(
            "Oldest waiting",
            "warn",
            "",
            levels(kept, Totals::oldestSeconds),
            age -> Show.span((long) age)),
        Chart.of("Failures", "bad", "attempts/s", rates(kept, Totals::failed), Show::number));
  }

  @Override
  public void close() {
    timer.shutdown();
  }

  private synchronized void tick() {
    try {
      if (isDue(UNWATCHED, 100) && onward.operations().ready()) {
        take(false);
      }
    } catch (RuntimeException e) {
      LOG.debug("The console's charts miss a reading", e);
    }
  }

  private boolean isDue(Duration atLeast, int timesCost) {
    Duration age = Duration.between(readAt, Instant.now()).abs();
    return age.compareTo(atLeast) >= 0 && age.compareTo(cost.multipliedBy(timesCost)) >= 0;
  }

  private void take(boolean watched) {
    outdated = !watched;
    Instant start = Instant.now();
    List<SubscriptionStatus> all = new ArrayList<>();
    String after = null;
    do {
      Page<SubscriptionStatus> page = onward.subscriptions().list(Limits.PAGE_ITEMS, after);
      all.addAll(page.items());
      after = page.next();
    } while (after != null);
    latest = new Reading(all, watched ? onward.parked().groups() : List.of());
    // Readings that come in a rush would give rates that mean little.
    if (history.isEmpty() || history.get(history.size() - 1).at().plusSeconds(1).isBefore(start)) {
      history.removeIf(old -> old.at().isBefore(start.minus(WINDOW)));
      history.add(totals(start, all));
    }
    readAt = Instant.now();
    cost = Duration.between(start, readAt);
  }

  private static Totals totals(Instant at, List<SubscriptionStatus> all) {
    return new Totals(
        at,
        all.stream().mapToLong(status -> status.count(State.DELIVERED)).sum(),
        all.stream().mapToLong(SubscriptionStatus::failedAttempts).sum(),
        all.stream().mapToLong(SubscriptionStatus::unfinished).sum(),
        all.stream()
            .map(SubscriptionStatus::oldestWaiting)
            .filter(Objects::nonNull)
            .mapToLong(since -> Math.max(0, Duration.between(since, at).toSeconds()))
            .max()
            .orElse(0));
  }

  private static List<Chart.Value> levels(List<Totals> all, ToLongFunction<Totals> level) {
    return all.stream()
        .map(each -> new Chart.Value(each.at(), (double) level.applyAsLong(each)))
        .toList();
  }

  private static List<Chart.Value> rates(List<Totals> all, ToLongFunction<Totals> counter) {
    List<Chart.Value> rates = new ArrayList<>();
    for (int i = 1; i < all.size(); i++) {
      Totals from = all.get(i - 1);
      Totals to = all.get(i);
      // A total falls when a subscription is deleted.
      long gain = Math.max(0, counter.applyAsLong(to) - counter.applyAsLong(from));
      double rate = gain * 1000.0 / Duration.between(from.at(), to.at()).toMillis();
      if (i == 1) {
        rates.add(new Chart.Value(from.at(), rate));
      }
      rates.add(new Chart.Value(to.at(), rate));
    }
    return rates;
  }
}
