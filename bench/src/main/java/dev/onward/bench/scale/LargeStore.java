package dev.onward.bench.scale;

import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.State;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Load;
import java.time.Duration;
import java.util.UUID;

/** The same measurements on an empty store and on one that holds ten million messages. */
final class LargeStore {
  private static final int STORED = 10_000_000;
  private static final int PROBE = 200_000;
  private static final int CALLS = 21;
  private static final String NAME = "orders";

  private record Rates(Figure publish, Figure drain) {}

  private final Trial trial;
  private final OnwardBuilder builder;

  private LargeStore(Trial trial, OnwardBuilder builder) {
    this.trial = trial;
    this.builder = builder;
  }

  static void run(Trial trial, Store store) throws Exception {
    Database database = trial.database(store);
    LargeStore large = new LargeStore(trial, database.onward());
    // Installs the schema, so that both start-ups do the same work.
    large.builder.start().close();
    Rates empty = large.measure("empty");
    large.grow();
    trial.report(Figure.of("size", database.bytes() / 1e6, "MB"));
    Rates full = large.measure("full");
    trial.report(full.publish().over(empty.publish(), "publish, full against empty").atLeast(0.7));
    trial.report(full.drain().over(empty.drain(), "drain, full against empty").atLeast(0.7));
  }

  private void grow() throws Exception {
    try (Onward onward = builder.start()) {
      Channel channel = new Channel(trial, onward, NAME);
      trial.report(
          channel.fill(trial.count(STORED), 5_000, channel::message).named("publish ten million"));
      time("counts, ten million waiting", () -> channel.count(State.WAITING));
      trial.report(channel.drain().named("drain ten million"));
    }
  }

  private Rates measure(String when) throws Exception {
    long start = System.nanoTime();
    try (Onward onward = builder.start()) {
      trial.report(Figure.millis("start-up, " + when, Duration.ofNanos(System.nanoTime() - start)));
      Channel channel = new Channel(trial, onward, NAME);
      Figure publish = trial.report(channel.fill(trial.count(PROBE)).named("publish, " + when));
      Figure drain = trial.report(channel.drain().named("drain, " + when));
      Figure keyed =
          channel.fill(
              trial.count(PROBE / 4),
              Load.BATCH,
              number -> channel.message(number).idempotencyKey(UUID.randomUUID().toString()));
      trial.report(keyed.named("publish with random keys, " + when));
      channel.drain();
      String id = onward.messages().tail(NAME, 1, null).items().get(0).id();
      time(
          "a message's status, " + when,
          () -> Trial.check(onward.messages().status(id).isPresent(), "a message is missing"));
      time("counts, " + when, () -> channel.count(State.WAITING));
      time("health, " + when, onward.operations()::health);
      return new Rates(publish, drain);
    }
  }

  private void time(String name, Trial.Work call) throws Exception {
    trial.report(Figure.millis(name, Trial.median(CALLS, call)));
  }
}
