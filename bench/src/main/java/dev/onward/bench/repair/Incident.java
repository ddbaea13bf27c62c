package dev.onward.bench.repair;

import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.ParkedDeliveries;
import dev.onward.ParkedFilter;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Load;
import dev.onward.bench.load.Server;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;

/** A handler rejects a million messages for a few causes, and is then fixed. */
final class Incident {
  private static final String NAME = "billing";
  private static final List<String> CAUSES =
      List.of("card %d was declined", "customer %d is unknown", "invoice %d has no currency");
  private static final int PAGE = 50;
  private static final int CALLS = 3;
  private static final double QUICK_MILLIS = 300;
  private static final double SEARCH_MILLIS = 3_000;

  private final Trial trial;
  private final Database database;
  private final Onward onward;
  private final int count;
  private final Arrivals repaired = new Arrivals();
  private volatile boolean fixed;

  Incident(Trial trial, Store store) throws IOException, SQLException {
    this.trial = trial;
    database = trial.database(store);
    onward = trial.closing(database.onward().start());
    count = trial.count(1_000_000);
  }

  void measure() throws Exception {
    Channel channel =
        new Channel(
            trial,
            onward,
            NAME,
            (subscription, seen) ->
                subscription.decide(byte[].class, (body, delivery) -> decide(body, seen)));
    channel.fill(count);
    trial.report(channel.drain().named("park"));
    search();
    console();
    retry();
  }

  private Outcome decide(byte[] body, Arrivals seen) {
    int number = Bodies.number(body);
    if (fixed) {
      repaired.add(number);
      return Outcome.done();
    }
    seen.add(number);
    return Outcome.park(CAUSES.get(number % CAUSES.size()).formatted(number));
  }

  private void search() throws Exception {
    ParkedDeliveries parked = onward.parked();
    time(
        "count",
        () -> Trial.check(parked.count(ParkedFilter.ALL) == count, "not all are parked"),
        SEARCH_MILLIS);
    time(
        "groups",
        () -> Trial.check(parked.groups().size() == CAUSES.size(), "the causes did not group"),
        QUICK_MILLIS);
    find("a page", ParkedFilter.ALL, PAGE, QUICK_MILLIS);
    find(
        "a page of one group",
        ParkedFilter.ALL.subscription(NAME).cause(parked.groups().get(0).cause()),
        PAGE,
        QUICK_MILLIS);
    // Only the oldest matches, so these read everything.
    find("text search", ParkedFilter.ALL.text("\"n\":\"00000000\""), 1, SEARCH_MILLIS);
    find("JSON field search", ParkedFilter.ALL.field("n", "00000000"), 1, SEARCH_MILLIS);
  }

  private void find(String name, ParkedFilter filter, int expected, double mostMillis)
      throws Exception {
    time(
        name,
        () -> {
          int found = onward.parked().search(filter, PAGE, null).items().size();
          Trial.check(found == expected, name + " found " + found + " and not " + expected);
        },
        mostMillis);
  }

  private void console() throws Exception {
    ConsoleSession console = new ConsoleSession(new Server(trial, database.url()));
    for (String path : List.of("/", "/subscriptions/" + NAME, "/parked")) {
      time("console " + path, () -> console.open(path), QUICK_MILLIS);
    }
  }

  private void time(String name, Trial.Work call, double mostMillis) throws Exception {
    trial.report(Figure.millis(name, Trial.median(CALLS, call)).atMost(mostMillis));
  }

  /** Retries for a few seconds, while another subscription's latency is measured. */
  private void retry() throws Exception {
    fixed = true;
    Channel other = new Channel(trial, onward, "other");
    Duration time = trial.time(Duration.ofSeconds(5));
    Load.inParallel(
        2,
        thread -> {
          if (thread == 0) {
            other.reportLatency(time, other::send);
          } else {
            retryFor(time);
          }
        });
    trial.note("p50 and p99 are those of another subscription during the bulk retry.");
  }

  private void retryFor(Duration time) throws Exception {
    AtomicLong retried = new AtomicLong();
    long start = System.nanoTime();
    try {
      onward
          .parked()
          .retryAll(
              ParkedFilter.ALL.subscription(NAME),
              false,
              soFar -> {
                retried.set(soFar);
                if (System.nanoTime() - start > time.toNanos()) {
                  throw new CancellationException();
                }
              });
    } catch (CancellationException e) {
      trial.note("The bulk retry is stopped after " + time.toSeconds() + " s.");
    }
    repaired.await(trial, retried.get());
    trial.report(
        Figure.rate(
            "bulk retry, to delivery", retried.get(), Duration.ofNanos(System.nanoTime() - start)));
  }
}
