package dev.onward.bench.endurance;

import dev.onward.Durations;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Size;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.harness.Workload;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Load;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * Steady load with pruning running, and with a snapshot held open. {@code --set length=10m} is how
 * long. {@code --set rate=5000} is messages a second for each case, and they all run at once; with
 * {@code rate=0} they run flat out, one after another.
 */
public final class EnduranceSuite implements Suite {
  private static final int WINDOWS = 10;
  private static final int PUBLISHERS = 4;
  private static final int TO_A_CALL = 10;
  private static final String TOPIC = "steady";

  /** A tenth of the run. */
  private record Window(Figure rate, Figure p99, Figure size) {}

  @Override
  public String name() {
    return "endurance";
  }

  @Override
  public List<Workload> workloads() {
    return List.of(
        Workload.named("pruning").jvm("-Xmx256m").onBothStores(EnduranceSuite::pruning),
        Workload.named("held-snapshot")
            .jvm("-Xmx256m")
            .on(Store.POSTGRESQL, EnduranceSuite::heldSnapshot));
  }

  @Override
  public boolean together(Map<String, String> settings) {
    return rate(Optional.ofNullable(settings.get("rate"))) > 0;
  }

  @Override
  public Duration limit(Duration ofWorkload, Size size, Map<String, String> settings) {
    return length(Optional.ofNullable(settings.get("length")), size).plus(ofWorkload);
  }

  private static int rate(Optional<String> setting) {
    return setting.map(Integer::parseInt).orElse(5_000);
  }

  private static Duration length(Optional<String> setting, Size size) {
    return switch (size) {
      case SMOKE, WARM_UP -> Duration.ofSeconds(3);
      case QUICK, FULL ->
          setting
              .map(text -> Durations.parse("length", text))
              .orElse(Duration.ofMinutes(size == Size.QUICK ? 2 : 10));
    };
  }

  private static void pruning(Trial trial, Store store) throws Exception {
    List<Window> windows = run(trial, trial.database(store));
    report(trial, windows, 0.9);
    trial.report(
        windows
            .get(WINDOWS - 1)
            .size()
            .over(windows.get(WINDOWS / 2 - 1).size(), "size, end against halfway")
            .atMost(1.1));
  }

  private static void heldSnapshot(Trial trial, Store store) throws Exception {
    Database database = trial.database(store);
    Connection holder = trial.closing(DriverManager.getConnection(database.url()));
    holder.setAutoCommit(false);
    holder.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Database.number(holder, "SELECT count(*) FROM pg_class");
    report(trial, run(trial, database), 0.8);
  }

  private static List<Window> run(Trial trial, Database database) throws Exception {
    Duration length = length(trial.setting("length"), trial.size());
    Duration window = length.dividedBy(WINDOWS);
    int rate = rate(trial.setting("rate"));
    Duration retention = window.dividedBy(2);
    trial.note(
        "%d s %s, %d messages to a call, kept for %d s."
            .formatted(
                length.toSeconds(),
                rate > 0 ? "at " + rate + " a second, all cases at once" : "flat out",
                TO_A_CALL,
                retention.toSeconds()));
    Onward onward = trial.closing(database.onward().retention(retention).start());
    Arrivals arrivals = new Channel(trial, onward, TOPIC).arrivals();
    arrivals.startTiming();
    AtomicInteger sent = new AtomicInteger();
    Load.Sender sender = call -> publish(onward, database.store(), sent.getAndAdd(TO_A_CALL));
    List<Window> windows = new ArrayList<>();
    while (windows.size() < WINDOWS) {
      long before = arrivals.count();
      Duration took = Trial.timed(() -> offer(rate, window, sender));
      Histogram latencies = arrivals.takeLatencies();
      windows.add(
          new Window(
              Figure.rate("rate", arrivals.count() - before, took),
              Arrivals.percentile("p99", latencies, 99),
              Figure.of("size", database.bytes() / 1e6, "MB")));
    }
    arrivals.await(trial, sent.get());
    return windows;
  }

  private static void offer(int rate, Duration time, Load.Sender sender) throws Exception {
    if (rate == 0) {
      Load.flatOut(PUBLISHERS, time, 0, sender);
      return;
    }
    double calls = (double) rate / TO_A_CALL;
    Load.inParallel(
        PUBLISHERS,
        thread -> {
          // Staggered, so that calls come evenly and not four at a time.
          Load.sleep(Duration.ofNanos((long) (thread * 1e9 / calls)));
          Load.paced(calls / PUBLISHERS, time, 0, sender);
        });
  }

  /** On PostgreSQL it goes through the outbox, which is where a held snapshot hurts most. */
  private static void publish(Onward onward, Store store, int first) {
    List<Message> messages =
        IntStream.range(first, first + TO_A_CALL)
            .mapToObj(n -> Bodies.SMALL.message(TOPIC, n))
            .toList();
    if (store == Store.POSTGRESQL) {
      onward.inTransaction(transaction -> transaction.publish(messages));
    } else {
      onward.publish(messages);
    }
  }

  private static void report(Trial trial, List<Window> windows, double leastShare) {
    Window first = windows.get(0);
    Window last = windows.get(WINDOWS - 1);
    trial.report(first.rate().named("first tenth"));
    trial.report(last.rate().named("last tenth"));
    trial.report(last.rate().over(first.rate(), "last against first").atLeast(leastShare));
    trial.report(first.p99().named("p99, first tenth"));
    trial.report(last.p99().named("p99, last tenth"));
    Figure worst =
        Collections.max(
            windows.stream().map(Window::p99).toList(), Comparator.comparingDouble(Figure::value));
    trial.report(worst.named("p99, worst tenth").atMost(1_000));
    trial.report(windows.get(WINDOWS / 2 - 1).size().named("size halfway"));
    trial.report(last.size().named("size at the end"));
  }
}
