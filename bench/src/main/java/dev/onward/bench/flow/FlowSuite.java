package dev.onward.bench.flow;

import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Rate;
import dev.onward.Subscription;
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
import dev.onward.bench.load.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Flow control under load, and what more nodes add. */
public final class FlowSuite implements Suite {
  private static final int MILLION = 1_000_000;
  private static final int KEYS = 1_000;
  private static final String BAD = "bad";

  @Override
  public String name() {
    return "flow";
  }

  @Override
  public List<Workload> workloads() {
    Duration limit = Duration.ofMinutes(2);
    return List.of(
        Workload.named("ordered").onBothStores(FlowSuite::ordered),
        Workload.named("behind-failing").cold().limit(limit).onBothStores(FlowSuite::behindFailing),
        Workload.named("behind-stuck-key")
            .cold()
            .limit(limit)
            .onBothStores(FlowSuite::behindStuckKey),
        Workload.named("rate-limit").cold().onBothStores(FlowSuite::rateLimit),
        Workload.named("three-nodes").on(Store.POSTGRESQL, FlowSuite::threeNodes),
        Workload.named("long-polls").withServer().cold().onBothStores(LongPolls::run));
  }

  private static Subscription failingBad(Subscription subscription, Arrivals arrivals) {
    return subscription.handle(
        byte[].class,
        (body, delivery) -> {
          Trial.check(!delivery.key().equals(Optional.of(BAD)), "this message always fails");
          arrivals.add(body);
        });
  }

  private static void fillBad(Trial trial, Channel channel) throws Exception {
    channel.fillStuck(trial.count(MILLION), number -> channel.message(number).key(BAD));
  }

  private static void fillKeyed(Channel channel, int count) throws Exception {
    channel.fill(count, Load.BATCH, number -> channel.message(number).key("key-" + number % KEYS));
  }

  private static void behindFailing(Trial trial, Store store) throws Exception {
    Channel channel =
        new Channel(trial, Channel.start(trial, store), "failing", FlowSuite::failingBad);
    fillBad(trial, channel);
    channel.fill(1);
    trial.report(Figure.millis("until the good one is delivered", channel.timeToDrain()));
  }

  private static void behindStuckKey(Trial trial, Store store) throws Exception {
    Channel channel =
        new Channel(
            trial,
            Channel.start(trial, store),
            "stuck",
            (subscription, arrivals) -> failingBad(subscription.orderedByKey(), arrivals));
    fillBad(trial, channel);
    fillKeyed(channel, trial.count(KEYS));
    trial.report(Figure.millis("until the other keys are delivered", channel.timeToDrain()));
    fillKeyed(channel, trial.count(50_000));
    trial.report(channel.drain().named("drain of other keys after that"));
  }

  private static void ordered(Trial trial, Store store) throws Exception {
    Onward onward = Channel.start(trial, store);
    int count = trial.count(200_000);
    Channel unordered = new Channel(trial, onward, "unordered");
    fillKeyed(unordered, count);
    Figure base = trial.report(unordered.drain().named("unordered"));

    AtomicIntegerArray latest = new AtomicIntegerArray(KEYS);
    AtomicBoolean inOrder = new AtomicBoolean(true);
    Channel ordered =
        new Channel(
            trial,
            onward,
            "ordered",
            (subscription, arrivals) ->
                subscription
                    .orderedByKey()
                    .handle(
                        byte[].class,
                        (body, delivery) -> {
                          int number = Bodies.number(body);
                          if (latest.getAndSet(number % KEYS, number) > number) {
                            inOrder.set(false);
                          }
                          arrivals.add(number);
                        }));
    fillKeyed(ordered, count);
    Figure rate = ordered.drain();
    Trial.check(inOrder.get(), "a key was delivered out of order");
    trial.report(
        trial.report(rate.named("ordered")).over(base, "ordered against unordered").atLeast(0.5));
  }

  private static void rateLimit(Trial trial, Store store) throws Exception {
    int limit = 1_000;
    Channel channel =
        cluster(
            trial,
            store,
            3,
            builder -> builder,
            (subscription, arrivals) ->
                Channel.counting(subscription.rate(Rate.perSecond(limit)), arrivals));
    channel.fill(trial.count(5 * limit));
    trial.report(
        trial
            .report(channel.drain())
            .over(Figure.rate("limit", limit), "against the limit")
            .atLeast(0.95)
            .atMost(1.05));
  }

  private static void threeNodes(Trial trial, Store store) throws Exception {
    Figure one = trial.report(slowDrain(trial, store, 1).named("one node"));
    Figure three = trial.report(slowDrain(trial, store, 3).named("three nodes"));
    trial.report(three.over(one, "three against one").atLeast(2.7));
  }

  private static Figure slowDrain(Trial trial, Store store, int nodes) throws Exception {
    Channel channel =
        cluster(
            trial,
            store,
            nodes,
            builder -> builder.workers(16),
            (subscription, arrivals) ->
                Channel.slow(subscription, arrivals, Duration.ofMillis(20)));
    channel.fill(nodes * trial.count(3_200));
    return channel.drain();
  }

  /** Nodes that share one database and one subscription, and nothing else but this process. */
  private static Channel cluster(
      Trial trial,
      Store store,
      int nodes,
      UnaryOperator<OnwardBuilder> settings,
      BiFunction<Subscription, Arrivals, Subscription> target)
      throws Exception {
    Database database = trial.database(store);
    Arrivals arrivals = new Arrivals();
    Subscription shared = target.apply(Subscription.named("shared").topics("shared"), arrivals);
    List<Onward> all = new ArrayList<>();
    while (all.size() < nodes) {
      all.add(trial.closing(settings.apply(database.onward()).subscribe(shared).start()));
    }
    return new Channel(trial, new Control.Embedded(all.get(0), shared.name()), arrivals);
  }
}
