package dev.onward.bench.scale;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.harness.Workload;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Control;
import dev.onward.bench.load.Launcher;
import dev.onward.bench.load.Load;
import dev.onward.bench.load.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Whether speed and memory hold up when one thing at a time grows large. */
public final class ScaleSuite implements Suite {
  private static final int MILLION = 1_000_000;
  private static final int BACKLOG = 100_000;
  private static final Duration LATENCY_TIME = Duration.ofSeconds(2);
  private static final String SMALL_HEAP = "-Xmx256m";

  @Override
  public String name() {
    return "scale";
  }

  @Override
  public List<Workload> workloads() {
    Duration twoMinutes = Duration.ofMinutes(2);
    return List.of(
        Workload.named("million-backlog")
            .jvm("-Xmx128m")
            .limit(twoMinutes)
            .onBothStores(ScaleSuite::millionBacklog),
        Workload.named("one-at-a-time").onBothStores(ScaleSuite::oneAtATime),
        Workload.named("subscriptions")
            .cold()
            .limit(twoMinutes)
            .onBothStores(ScaleSuite::subscriptions),
        Workload.named("million-delayed")
            .jvm(SMALL_HEAP)
            .limit(twoMinutes)
            .onBothStores(ScaleSuite::millionDelayed),
        largeBodies("bodies-64k", 64 << 10),
        largeBodies("bodies-1m", 1 << 20),
        Workload.named("tenth-failing").onBothStores(ScaleSuite::tenthFailing),
        Workload.named("slow-handler").onBothStores(ScaleSuite::slowHandler),
        Workload.named("distant-database").on(Store.POSTGRESQL, DistantDatabase::run),
        Workload.named("idle-server")
            .limit(Duration.ofMinutes(2))
            .withServer()
            .cold()
            .onBothStores(ScaleSuite::idleServer),
        Workload.named("ten-million")
            .jvm(SMALL_HEAP)
            .limit(Duration.ofMinutes(5))
            .onBothStores(LargeStore::run));
  }

  private static Channel channel(Trial trial, Store store) throws Exception {
    return new Channel(trial, Channel.start(trial, store), "orders");
  }

  private static void millionBacklog(Trial trial, Store store) throws Exception {
    Channel channel = channel(trial, store);
    trial.report(channel.fill(trial.count(MILLION)));
    trial.report(channel.drain().atLeast(150_000));
  }

  /** Each message is a commit of its own, so the backlog is in as many pieces as it can be. */
  private static void oneAtATime(Trial trial, Store store) throws Exception {
    Channel channel = channel(trial, store);
    trial.report(channel.fillSingly(trial.time(Duration.ofSeconds(4))));
    trial.report(channel.drain());
  }

  private static void subscriptions(Trial trial, Store store) throws Exception {
    OnwardBuilder builder = trial.database(store).onward();
    int count = trial.count(10_000);
    int busy = trial.count(100);
    Arrivals arrivals = new Arrivals();
    for (int i = 0; i < count; i++) {
      builder.subscribe(Channel.counting(Subscription.named("s" + i).topics("t." + i), arrivals));
    }
    trial.report(Figure.millis("first start", Trial.timed(() -> builder.start().close())));
    long start = System.nanoTime();
    Onward onward = trial.closing(builder.start());
    trial.report(Figure.millis("later start", Duration.ofNanos(System.nanoTime() - start)));

    Channel channel = new Channel(trial, new Several(onward, busy), arrivals);
    IntFunction<Message> spread = number -> Bodies.SMALL.message("t." + number % busy, number);
    trial.report(channel.fill(trial.count(BACKLOG), Load.BATCH, spread));
    trial.report(channel.drain());
    Load.Sender sender = number -> onward.publish(spread.apply(number));
    trial.report(channel.live(trial.time(LATENCY_TIME), sender));
    channel.reportLatency(trial.time(LATENCY_TIME), sender);
  }

  /** The first so many subscriptions, as one. */
  private record Several(Onward onward, int count) implements Control {
    private Stream<Control> each() {
      return IntStream.range(0, count).mapToObj(i -> new Control.Embedded(onward, "s" + i));
    }

    @Override
    public String name() {
      return "t.0";
    }

    @Override
    public void publish(List<Message> messages) {
      onward.publish(messages);
    }

    @Override
    public void pause() {
      each().forEach(Control::pause);
    }

    @Override
    public void resume() {
      each().forEach(Control::resume);
    }

    @Override
    public long count(Predicate<State> states) {
      return each().mapToLong(control -> control.count(states)).sum();
    }
  }

  private static void millionDelayed(Trial trial, Store store) throws Exception {
    Channel channel = channel(trial, store);
    Figure delayed =
        channel.fillStuck(
            trial.count(MILLION), number -> channel.message(number).delay(Duration.ofDays(1)));
    trial.report(delayed.named("publish delayed"));
    channel.fill(trial.count(BACKLOG));
    trial.report(channel.drain().named("drain of others, behind them"));
    channel.reportLatency(trial.time(LATENCY_TIME), channel::send);
    Duration delay = Duration.ofSeconds(1);
    channel.fill(
        trial.count(BACKLOG / 2), Load.BATCH, number -> channel.message(number).delay(delay));
    Load.sleep(delay);
    trial.report(channel.drain().named("drain of those that came due"));
  }

  /** About 200 MB in all, in calls of 8 MiB. */
  private static Workload largeBodies(String name, int size) {
    return Workload.named(name)
        .jvm(SMALL_HEAP)
        .onBothStores((trial, store) -> {
          Channel channel = channel(trial, store);
          Bodies bodies = new Bodies(size);
          trial.report(
              channel.fill(
                  trial.count((200 << 20) / size),
                  (8 << 20) / size,
                  number -> channel.message(bodies, number)));
          trial.report(channel.drain());
        });
  }

  private static void tenthFailing(Trial trial, Store store) throws Exception {
    Channel channel =
        new Channel(
            trial,
            Channel.start(trial, store),
            "flaky",
            (subscription, arrivals) ->
                subscription
                    .retry(Retry.fixed(Duration.ofMillis(10)))
                    .handle(
                        byte[].class,
                        (body, delivery) -> {
                          Trial.check(ThreadLocalRandom.current().nextInt(10) > 0, "bad luck");
                          arrivals.add(body);
                        }));
    channel.fill(trial.count(BACKLOG));
    trial.report(channel.drain());
  }

  private static void slowHandler(Trial trial, Store store) throws Exception {
    int concurrency = 1_000;
    Duration each = Duration.ofMillis(50);
    Channel channel =
        new Channel(
            trial,
            Channel.start(trial, store),
            "slow",
            (subscription, arrivals) ->
                Channel.slow(subscription.concurrency(concurrency), arrivals, each));
    channel.fill(trial.count(BACKLOG / 2));
    trial.report(
        trial
            .report(channel.drain())
            .over(Figure.rate("ideal", concurrency, each), "against the ideal"));
  }

  private static void idleServer(Trial trial, Store store) throws Exception {
    Database database = trial.database(store);
    for (String start : List.of("ready, first start", "ready, later start")) {
      trial.report(Figure.millis(start, Launcher.timeToServe(trial, database.url())).atMost(2_000));
    }
    Server server = new Server(trial, database.url());
    for (int i = 0; i < trial.count(100); i++) {
      server.subscribe("idle-" + i, Target.PULL);
    }
    // Lets the compiler and the polling settle.
    Load.sleep(trial.time(Duration.ofSeconds(20)));
    Callable<Long> writes = database.watchWrites(trial);
    trial.report(server.processorUse(trial.time(Duration.ofSeconds(25))).atMost(1));
    trial.report(Figure.of("writes", writes.call().doubleValue(), "").atMost(0));
  }
}
