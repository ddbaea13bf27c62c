package dev.onward.bench.features;

import dev.onward.Delivery;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Settlement;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Channel;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** The features of an embedded node. */
final class JavaFeatures {
  static final String LEDGER = "CREATE TABLE ledger (entry bigint NOT NULL)";
  static final String ENTRY = "INSERT INTO ledger VALUES (?)";

  static final int BATCH = 100;

  private JavaFeatures() {}

  private static Feature feature(
      Trial trial,
      Onward onward,
      boolean queues,
      BiFunction<Subscription, Arrivals, Subscription> target) {
    return new Feature(new Channel(trial, onward, Feature.NAME, target), onward::publish, queues);
  }

  /** A handler that does nothing, under a policy. */
  static Feature.Setup handler(boolean queues, UnaryOperator<Subscription> policy) {
    return (trial, store) ->
        feature(
            trial,
            Channel.start(trial, store),
            queues,
            (subscription, arrivals) -> Channel.counting(policy.apply(subscription), arrivals));
  }

  static Feature.Setup mode(Mode mode) {
    return handler(mode == Mode.DURABLE, subscription -> subscription.mode(mode));
  }

  static Feature batch(Trial trial, Store store) throws Exception {
    return feature(
        trial,
        Channel.start(trial, store),
        true,
        (subscription, arrivals) ->
            subscription.handleBatch(
                byte[].class,
                BATCH,
                Duration.ZERO,
                (bodies, deliveries) -> bodies.forEach(arrivals::add)));
  }

  /** A handler that inserts a row for each message, and takes up to so many in a transaction. */
  static Feature.Setup transactional(int batch) {
    return (trial, store) -> {
      Database database = trial.database(store);
      database.execute(LEDGER);
      return feature(
          trial,
          trial.closing(database.onward().start()),
          true,
          (subscription, arrivals) ->
              subscription
                  .transactional()
                  .handleBatch(
                      byte[].class,
                      batch,
                      Duration.ZERO,
                      (bodies, deliveries) -> {
                        bodies.forEach(arrivals::add);
                        insert(deliveries.get(0).connection(), bodies);
                      }));
    };
  }

  private static void insert(Connection connection, List<byte[]> bodies) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(ENTRY)) {
      for (byte[] body : bodies) {
        insert.setLong(1, Bodies.number(body));
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  static Feature pull(Trial trial, Store store) throws Exception {
    Onward onward = Channel.start(trial, store);
    Feature feature =
        feature(trial, onward, true, (subscription, arrivals) -> subscription.target(Target.PULL));
    Consumers.start(
        trial,
        () -> {
          List<Delivery> pulled =
              onward.subscriptions().pull(Feature.NAME, Consumers.BATCH, Consumers.WAIT).get();
          pulled.forEach(delivery -> feature.channel().arrivals().add(delivery.body()));
          settle(onward, pulled.stream().map(Delivery::receipt).toList());
        });
    return feature;
  }

  /** The handler defers, and other threads settle what has been deferred. */
  static Feature callback(Trial trial, Store store) throws Exception {
    Onward onward = Channel.start(trial, store);
    BlockingQueue<String> receipts = new LinkedBlockingQueue<>();
    Consumers.start(
        trial,
        () -> {
          List<String> some = new ArrayList<>();
          Optional.ofNullable(receipts.poll(Consumers.WAIT.toMillis(), TimeUnit.MILLISECONDS))
              .ifPresent(some::add);
          receipts.drainTo(some, Consumers.BATCH);
          settle(onward, some);
        });
    return feature(
        trial,
        onward,
        true,
        (subscription, arrivals) ->
            subscription.decide(
                byte[].class,
                (body, delivery) -> {
                  arrivals.add(body);
                  receipts.add(delivery.receipt());
                  return Outcome.deferred();
                }));
  }

  private static void settle(Onward onward, List<String> receipts) {
    if (!receipts.isEmpty()) {
      onward
          .subscriptions()
          .settle(
              Feature.NAME,
              receipts.stream().map(each -> Settlement.ofReceipt(each, Outcome.done())).toList());
    }
  }

  /** The handler echoes, and a message has arrived when its sender has the reply. */
  static Feature request(Trial trial, Store store) throws Exception {
    Onward onward = Channel.start(trial, store);
    Channel channel =
        new Channel(
            trial,
            onward,
            Feature.NAME,
            (subscription, arrivals) ->
                subscription.decide(
                    byte[].class, (body, delivery) -> Outcome.done().reply(body, null)));
    return new Feature(
        channel,
        message ->
            channel
                .arrivals()
                .add(
                    onward
                        .requests()
                        .request(message, Duration.ofSeconds(20))
                        .join()
                        .reply()
                        .orElseThrow()
                        .body()),
        false);
  }
}
