package dev.onward.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.model.Chunk;
import dev.onward.model.Entry;
import dev.onward.store.LogTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the store holds, read again and checked whenever something has been committed. */
final class Books {
  final Publishes publishes;
  final Set<String> cancelled = new HashSet<>();
  final Set<String> discardedSubscriptions = new HashSet<>();
  boolean stale = true;

  private final Simulation world;
  private final Map<Long, Account> accounts = new TreeMap<>();
  private final PreparedStatement rowsQuery;
  private long head;
  private boolean outboxEmpty;

  /** One row of {@code rowsQuery}, without its first column, which names its kind. */
  record Row(long subscriptionId, long position, long sortKey, String value) {}

  /** The expected state at one commit. */
  record Snapshot(long head, List<Account> accounts, Publishes.Snapshot publishes) {}

  Books(Simulation world) throws SQLException {
    this.world = world;
    publishes = new Publishes(world);
    rowsQuery =
        world.store.connection.prepareStatement(
            """
            SELECT 'subscription', id, created_position, id, %s FROM onward_subscription WHERE name IS NOT NULL
            UNION ALL SELECT 'parked', subscription_id, position, id, body FROM onward_parked
            UNION ALL SELECT 'marker', subscription_id, position, position, NULL FROM onward_marker
            UNION ALL SELECT 'outbox', 0, 0, seq, NULL FROM onward_outbox
            UNION ALL SELECT 'effect', s.id, place, turn, body FROM effect JOIN onward_subscription s ON s.name = subscription
            ORDER BY 4
            """
                .formatted(world.store.hasOneWriter() ? "name" : "convert_to(name, 'UTF8')"));
  }

  /** The subscription's account, or null if the store has no such subscription. */
  Account of(String subscription) {
    return accounts.values().stream()
        .filter(account -> account.plan.name().equals(subscription))
        .findAny()
        .orElse(null);
  }

  Collection<Account> accounts() {
    return accounts.values();
  }

  long getHead() {
    return head;
  }

  boolean isOutboxEmpty() {
    return outboxEmpty;
  }

  void check() {
    if (stale) {
      stale = false;
      world.store.database.read(this::read);
    }
  }

  Snapshot takeSnapshot() {
    return new Snapshot(
        head, accounts().stream().map(Account::copy).toList(), publishes.takeSnapshot());
  }

  /** Returns to the state that the store has returned to. */
  void restore(Snapshot snapshot) {
    head = snapshot.head();
    accounts.clear();
    snapshot.accounts().forEach(account -> accounts.put(account.id, account));
    publishes.restore(snapshot.publishes());
    stale = true;
    check();
  }

  private boolean read(Sql sql) throws SQLException {
    Map<String, List<Row>> rows = readRows();
    for (Row row : rows.getOrDefault("subscription", List.of())) {
      accounts.computeIfAbsent(
          row.subscriptionId(),
          id -> new Account(world, id, findPlan(row.value()), row.position()));
    }
    for (Chunk chunk : LogTable.after(sql, head)) {
      for (head = chunk.start(); head < chunk.end(); head++) {
        route(head, chunk.at(head));
      }
    }
    publishes.checkParkedAsInvalid(selectRows(rows, "parked", 0).stream().map(Row::value).toList());
    outboxEmpty = !rows.containsKey("outbox");
    for (ProgressTable.Survey survey : ProgressTable.surveyAll(sql)) {
      Account account = accounts.get(survey.id());
      account.setParked(selectRows(rows, "parked", account.id));
      account.setEffects(selectRows(rows, "effect", account.id));
      account.markers = selectRows(rows, "marker", account.id).stream().map(Row::position).toList();
      account.check(sql, survey);
      if (outboxEmpty) {
        account.commands.onOutboxEmpty();
      }
    }
    return true;
  }

  private Map<String, List<Row>> readRows() throws SQLException {
    Map<String, List<Row>> rows = new HashMap<>();
    try (ResultSet row = rowsQuery.executeQuery()) {
      while (row.next()) {
        byte[] value = row.getBytes(5);
        rows.computeIfAbsent(row.getString(1), _ -> new ArrayList<>())
            .add(
                new Row(
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    value == null ? "" : new String(value, UTF_8)));
      }
    }
    return rows;
  }

  private static List<Row> selectRows(
      Map<String, List<Row>> rows, String kind, long subscriptionId) {
    return rows.getOrDefault(kind, List.of()).stream()
        .filter(row -> row.subscriptionId() == subscriptionId)
        .toList();
  }

  private Plan findPlan(String subscription) {
    return Stream.concat(world.plans.stream(), world.operators.getCreatedPlans().stream())
        .filter(plan -> plan.name().equals(subscription))
        .findAny()
        .orElseThrow();
  }

  private void route(long position, Entry entry) {
    if (entry.isCopy()) {
      Account account = accounts.get(entry.routing().only());
      if (account != null) {
        account.addCopy(position, entry);
      }
    } else if (Plan.TOPICS.contains(entry.topic())) {
      publishes.logged(entry);
      accounts().forEach(account -> account.offerMessage(position, entry));
    }
  }
}
