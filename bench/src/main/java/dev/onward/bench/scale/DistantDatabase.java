package dev.onward.bench.scale;

import dev.onward.Onward;
import dev.onward.bench.harness.Database;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Load;
import dev.onward.fixtures.TcpProxy;
import java.time.Duration;
import java.util.function.LongSupplier;

/** PostgreSQL behind a proxy that adds a millisecond to each round trip, and counts them. */
final class DistantDatabase {
  private final Trial trial;
  private final TcpProxy proxy;

  private DistantDatabase(Trial trial, TcpProxy proxy) {
    this.trial = trial;
    this.proxy = proxy;
  }

  static void run(Trial trial, Store store) throws Exception {
    Database database = trial.database(store);
    TcpProxy proxy = trial.closing(new TcpProxy(database.port()));
    Onward onward =
        trial.closing(Onward.builder(database.pool(database.urlThrough(proxy.port()))).start());
    proxy.delay(Duration.ofMillis(1));
    new DistantDatabase(trial, proxy).measure(onward);
  }

  private void measure(Onward onward) throws Exception {
    Channel channel = new Channel(trial, onward, "distant");
    int count = trial.count(100_000);
    Duration time = trial.time(Duration.ofSeconds(2));
    Load.Sender inTransaction =
        number -> onward.inTransaction(transaction -> transaction.publish(channel.message(number)));
    countTrips("publish", () -> count, () -> trial.report(channel.fill(count)));
    LongSupplier arrived = channel.arrivals()::count;
    countTripsToArrive("drain", arrived, () -> trial.report(channel.drain()));
    countTripsToArrive("live", arrived, () -> trial.report(channel.live(time, channel::send)));
    countTripsToArrive(
        "live in transactions",
        arrived,
        () -> trial.report(channel.live(time, inTransaction).named("live in transactions")));
    countTripsToArrive(
        "100 transactions a second", arrived, () -> channel.reportLatency(time, inTransaction));
  }

  private void countTripsToArrive(String name, LongSupplier arrived, Trial.Work work)
      throws Exception {
    long before = arrived.getAsLong();
    countTrips(name, () -> arrived.getAsLong() - before, work);
  }

  private void countTrips(String name, LongSupplier messages, Trial.Work work) throws Exception {
    long before = proxy.roundTrips();
    work.run();
    trial.report(
        Figure.of(
            name,
            (double) (proxy.roundTrips() - before) / messages.getAsLong(),
            "round trips a message"));
  }
}
