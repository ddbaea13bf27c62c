package dev.onward.bench.bridges;

import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.harness.Workload;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Channel;
import dev.onward.bridges.Bridges;
import dev.onward.bridges.SourceType;
import dev.onward.bridges.Sources;
import dev.onward.bridges.jms.JmsSourceType;
import dev.onward.bridges.jms.JmsTargetType;
import dev.onward.fixtures.brokers.ArtemisServer;
import dev.onward.fixtures.brokers.BrokerServer;
import dev.onward.fixtures.brokers.KafkaServer;
import dev.onward.fixtures.brokers.MosquittoServer;
import dev.onward.fixtures.brokers.NatsServer;
import dev.onward.fixtures.brokers.RabbitServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Each bridge in each direction, on SQLite, beside its two ends alone: a plain client with the same
 * acknowledgements and as many messages in flight, and Onward's own drain or publish.
 */
public final class BridgesSuite implements Suite {
  private static final int MESSAGES = 100_000;
  private static final int WINDOW = Subscription.named("default").concurrency();

  /** A broker is slow to start and to warm up, so its runs share it. */
  private static @Nullable BrokerServer running;

  @Override
  public String name() {
    return "bridges";
  }

  @Override
  public List<Workload> workloads() {
    return List.of(
        workload("nats", NatsServer::new),
        workload("amqp", RabbitServer::new),
        workload("kafka", () -> new KafkaServer(false)),
        workload("mqtt", MosquittoServer::new),
        workload("jms", ArtemisServer::new));
  }

  private static Workload workload(String type, Supplier<BrokerServer> server) {
    return Workload.named("bridge-" + type)
        .limit(Duration.ofMinutes(2))
        .on(Store.SQLITE, (trial, store) -> run(trial, store, broker(type, server)));
  }

  private static BrokerServer broker(String type, Supplier<BrokerServer> server) throws Exception {
    if (running == null || !running.type().equals(type)) {
      if (running != null) {
        running.close();
      }
      running = server.get();
      running.start();
    }
    return running;
  }

  private static void run(Trial trial, Store store, BrokerServer broker) throws Exception {
    int count = trial.count(MESSAGES);
    OnwardBuilder builder = trial.database(store).onward();
    SourceType[] types = {};
    if (broker instanceof ArtemisServer artemis) {
      builder.targetType(new JmsTargetType(artemis.factory()));
      types = new SourceType[] {new JmsSourceType(artemis.factory())};
    }
    Onward onward = trial.closing(builder.start());
    Sources sources = trial.closing(new Sources(onward, types));

    // Keys cost more as a store fills with them, so these get a store of their own.
    Channel own = new Channel(trial, Channel.start(trial, store), "own");
    Figure publish = own.fillKeyed(count);
    Figure drain = own.drain();

    String plain = channel(broker);
    Figure send = rate("plain send", count, () -> send(broker, plain, count));
    Figure receive = rate("plain receive", count, () -> receive(trial, broker, plain, count));

    String bridged = channel(broker);
    Target target = Bridges.target(broker.type(), broker.target(bridged));
    Channel out = new Channel(trial, onward, "out", (to, arrivals) -> to.target(target));
    out.fill(count);
    Figure sent =
        rate(
            "out",
            count,
            () -> {
              onward.subscriptions().resume("out");
              trial.await("confirmed", count, () -> count - unfinished(onward, "out"));
            });
    report(trial, sent, send, drain);

    Channel in = new Channel(trial, onward, "in");
    onward.subscriptions().pause("in");
    Figure stored =
        rate(
            "in",
            count,
            () -> {
              sources.put("in", BrokerServer.with(broker.source(bridged), "topic", "in"));
              trial.await("stored", count, () -> sources.get("in").orElseThrow().stored());
            });
    onward.subscriptions().resume("in");
    in.arrivals().await(trial, count);
    report(trial, stored, receive, publish);
  }

  private static void report(Trial trial, Figure bridge, Figure plain, Figure own) {
    Stream.of(plain, own, bridge).forEach(trial::report);
    Figure slower = plain.value() < own.value() ? plain : own;
    trial.report(bridge.over(slower, bridge.name() + ", share of the slower end").atLeast(0.5));
  }

  private static void send(BrokerServer broker, String channel, int count) throws Exception {
    try (BrokerServer.Client client = broker.client(channel)) {
      client.send(
          count,
          WINDOW,
          n -> new BrokerServer.Plain(Bodies.SMALL.body(n), Map.of("idempotency-key", "key-" + n)));
    }
  }

  private static void receive(Trial trial, BrokerServer broker, String channel, int count)
      throws Exception {
    Arrivals arrivals = new Arrivals();
    try (BrokerServer.Client client = broker.client(channel)) {
      client.receive(count, message -> arrivals.add(message.body()));
    }
    arrivals.await(trial, count);
  }

  private static String channel(BrokerServer broker) throws Exception {
    String name = "bench-" + UUID.randomUUID();
    broker.create(name);
    return name;
  }

  private static long unfinished(Onward onward, String subscription) {
    return onward.subscriptions().get(subscription).orElseThrow().unfinished();
  }

  private static Figure rate(String name, int count, Trial.Work work) throws Exception {
    return Figure.rate(name, count, Trial.timed(work));
  }
}
