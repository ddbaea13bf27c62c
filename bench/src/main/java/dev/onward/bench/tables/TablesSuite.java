package dev.onward.bench.tables;

import dev.onward.Onward;
import dev.onward.State;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.harness.Workload;
import dev.onward.bench.load.Channel;
import dev.onward.bridges.Sources;
import dev.onward.bridges.table.OutboxSchema;
import dev.onward.fixtures.MariaDb;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Each source drains a full table, beside its two ends alone: plain JDBC that reads and deletes the
 * same rows, and Onward's own publish of the same messages, which have idempotency keys as a
 * source's must.
 */
public final class TablesSuite implements Suite {
  private static final int ROWS = 100_000;
  private static final String TOPIC = "rows";

  @Override
  public String name() {
    return "tables";
  }

  @Override
  public List<Workload> workloads() {
    return List.of(workload("outbox-in", "onward_outbox"), workload("table-in", "orders"));
  }

  private static Workload workload(String name, String table) {
    return Workload.named(name)
        .onBothStores((trial, store) -> run(trial, store, trial.database(store).url(), table))
        .on(
            "mariadb-to-sqlite",
            trial -> {
              MariaDb server = trial.closing(MariaDb.create());
              run(trial, Store.SQLITE, server.url(server.createDatabase()), table);
            });
  }

  private static void run(Trial trial, Store store, String url, String table) throws Exception {
    int count = trial.count(ROWS);
    Rows rows = new Rows(trial.closing(DriverManager.getConnection(url)), table);
    rows.create(schema(url));
    rows.fill(TOPIC, count);
    Figure plain =
        trial.report(
            Figure.rate("plain JDBC", count, Trial.timed(() -> rows.readAndDelete(count))));

    Figure publish =
        trial.report(new Channel(trial, Channel.start(trial, store), TOPIC).fillKeyed(count));

    Onward onward = Channel.start(trial, store);
    Channel channel = new Channel(trial, onward, TOPIC);
    onward.subscriptions().pause(TOPIC);

    rows.fill(TOPIC, count);
    Sources sources = trial.closing(new Sources(onward));
    Map<String, Object> definition =
        table.equals("orders")
            ? Map.of("type", "table", "url", url, "table", table, "topic", TOPIC, "delete", true)
            : Map.of("type", "outbox", "url", url);
    Duration took =
        Trial.timed(() -> {
          sources.put("shop", definition);
          trial.await("stored", count, () -> sources.get("shop").orElseThrow().stored());
          trial.await("deleted", count, () -> count - rows.count());
        });
    long backlog = channel.count(State.WAITING);
    if (backlog != count) {
      throw new IllegalStateException(backlog + " messages are stored, not " + count);
    }
    Figure bridge = trial.report(Figure.rate("bridge", count, took));
    Figure slower = plain.value() < publish.value() ? plain : publish;
    trial.report(bridge.over(slower, "share of the slower end").atLeast(0.5));
  }

  private static OutboxSchema schema(String url) {
    if (url.startsWith("jdbc:sqlite:")) {
      return OutboxSchema.SQLITE;
    }
    return url.startsWith("jdbc:mariadb:") ? OutboxSchema.MYSQL : OutboxSchema.POSTGRESQL;
  }
}
