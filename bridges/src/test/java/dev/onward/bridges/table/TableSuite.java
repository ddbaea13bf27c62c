package dev.onward.bridges.table;

import static dev.onward.bridges.table.Shop.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.onward.Onward;
import dev.onward.StoredMessage;
import dev.onward.bridges.Sources;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a polled table does in every database. */
abstract class TableSuite extends ShopSuite {
  static final String INSERT = "INSERT INTO orders (id)";
  static final String WAITING = "orders WHERE status = 'NEW'";

  @BeforeEach
  void createOrders() throws SQLException {
    shop.execute(
        "CREATE TABLE orders (id INT PRIMARY KEY, status VARCHAR(9) DEFAULT 'NEW', note VARCHAR(99))");
  }

  static TableSource marking() {
    return TableSource.of("orders").mark("status", "NEW", "SENT").interval(QUICK);
  }

  /** A source that reads only the columns {@code id} and {@code status}. */
  static Map<String, Object> createColumnDefinition(String url) {
    Map<String, String> mark = Map.of("column", "status", "from", "NEW", "to", "SENT");
    return Map.of("type", "table", "url", url, "table", "orders", "columns", "ID", "mark", mark);
  }

  void poll(TableSource source) {
    sources.run("orders", "table", source.interval(QUICK).in(shop.hooked()));
  }

  /** Makes the table {@code typed} of awkward values, and returns the JSON of its rows. */
  abstract List<String> typedRows() throws SQLException;

  @Test
  void valuesAreKeptExactlyHoweverOftenTheyAreRead() throws SQLException {
    List<String> expected = typedRows();
    poll(TableSource.of("typed").delete());
    shop.awaitNone("typed");
    assertThat(bodies()).isEqualTo(expected);
    assertThat(stored().get(0).contentType()).contains("application/json");

    // Drivers change their protocol once a statement has run a few times.
    for (int round = 2; round <= 8; round++) {
      typedRows();
      shop.awaitNone("typed");
      assertThat(bodies())
          .hasSize(round * expected.size())
          .endsWith(expected.toArray(String[]::new));
    }
  }

  @Test
  void aCrashMakesNoDuplicateButAResetRowIsANewMessage() throws SQLException {
    shop.execute(INSERT + Shop.values(101, 103, "#"));
    AtomicInteger crashes = shop.breakRetiring();
    poll(marking());
    eventually(() -> assertThat(crashes).hasPositiveValue());
    restart();
    assertThat(field("id")).isEqualTo(numbers(101, 103));

    // These come first, and push the stored rows out of the next batch.
    shop.execute(INSERT + Shop.values(1, 100, "#"));
    shop.mend();
    sources.run("renamed", "table", marking().in(shop.pool));
    shop.awaitNone(WAITING);
    assertThat(stored()).hasSize(103);

    shop.execute("UPDATE orders SET status = 'NEW' WHERE id = 102");
    shop.awaitNone(WAITING);
    assertThat(field("id")).hasSize(104).endsWith("102");
  }

  @Test
  void aRowChangedAfterItWasReadIsSentAgainAndNotLost() throws SQLException {
    shop.execute("INSERT INTO orders (id, note) VALUES (1, 'old')");
    shop.hook =
        sql -> {
          if (sql.contains("state = state") && !bodies().isEmpty()) {
            shop.mend();
            shop.execute("UPDATE orders SET note = 'new'");
          }
        };
    poll(TableSource.of("orders").delete());
    shop.awaitNone("orders");
    assertThat(field("note")).containsExactly("old", "new");
  }

  @Test
  void aNodeThatPausedAfterStoringDoesNotMarkARowThatWasResetMeanwhile() throws SQLException {
    shop.execute(INSERT + " VALUES (1)");
    shop.hook =
        sql -> {
          if (sql.contains("state = state") && !bodies().isEmpty()) {
            shop.mend();
            try (Sources other = new Sources(onward)) {
              other.run("orders", "table", marking().in(shop.pool));
              shop.awaitNone(WAITING);
            }
            shop.execute("UPDATE orders SET status = 'NEW'");
          }
        };
    poll(marking());
    eventually(() -> assertThat(field("id")).containsExactly("1", "1"));
  }

  @Test
  void aChangedRowKeepsItsPlaceBehindTheVersionThatACrashedNodeStored() throws SQLException {
    shop.execute("INSERT INTO orders (id, note) VALUES (1, 'old')");
    AtomicInteger crashes = shop.breakRetiring();
    poll(marking());
    eventually(() -> assertThat(crashes).hasPositiveValue());
    restart();

    shop.execute(
        "UPDATE orders SET note = 'new'", "INSERT INTO orders (id, note) VALUES (2, 'next')");
    shop.mend();
    poll(marking());
    shop.awaitNone(WAITING);
    assertThat(field("note")).containsExactly("old", "new", "next");
    assertThat(parked()).isEmpty();
  }

  @Test
  void aNodeThatPausedBeforeStoringCannotPutAnOldVersionAfterANewOne() throws SQLException {
    shop.execute("INSERT INTO orders (id, note) VALUES (1, 'old')");
    AtomicBoolean claimed = new AtomicBoolean();
    AtomicBoolean overtaken = new AtomicBoolean();
    shop.hook = sql -> claimed.compareAndSet(false, sql.contains("SET state = ?"));
    shop.afterCommit =
        () -> {
          if (claimed.get() && !overtaken.get()) {
            shop.execute("UPDATE orders SET note = 'new'");
            try (Sources other = new Sources(onward)) {
              other.run("orders", "table", marking().in(shop.pool));
              shop.awaitNone(WAITING);
            }
            shop.execute("INSERT INTO orders (id, note) VALUES (2, 'next')");
            overtaken.set(true);
          }
        };
    poll(marking());
    eventually(() -> assertThat(field("note")).contains("next"));
    assertThat(field("note")).containsExactly("new", "next");
    assertThat(parked()).isEmpty();
  }

  @Test
  void aNodeThatStartsSlowlyKeepsTheClaimsOfOneThatOvertookIt() throws SQLException {
    shop.execute(INSERT + Shop.values(1, 3, "#"));
    AtomicInteger statements = new AtomicInteger();
    shop.hook =
        sql -> {
          // The first one finds that the table is missing. The second follows its making.
          if (sql.contains("onward_poll") && statements.incrementAndGet() == 2) {
            AtomicInteger crashes = shop.breakRetiring();
            try (Sources other = new Sources(onward)) {
              other.run("orders", "table", marking().in(shop.hooked()));
              eventually(() -> assertThat(crashes).hasPositiveValue());
            }
            shop.mend();
          }
        };
    poll(marking());
    shop.awaitNone(WAITING);
    assertThat(field("id")).isEqualTo(numbers(1, 3));
  }

  @Test
  void severalNodesStoreEachRowOnceAndInOrder() throws SQLException {
    try (Onward second = startNode();
        Sources others = new Sources(second)) {
      poll(marking());
      others.run("orders", "table", marking().in(shop.pool));
      for (int n = 0; n < 600; n += 50) {
        shop.execute(INSERT + Shop.values(n + 1, n + 50, "#"));
      }
      shop.awaitNone(WAITING);
    }
    assertThat(field("id")).isEqualTo(numbers(1, 600));
  }

  @Test
  void severalNodesKeepTheOrderOfRowsThatChangeWhileTheyWait() throws SQLException {
    List<String> last = new ArrayList<>();
    try (Onward second = startNode();
        Sources others = new Sources(second);
        Connection application = shop.pool.getConnection()) {
      poll(marking());
      others.run("orders", "table", marking().in(shop.pool));
      String change = "UPDATE orders SET note = ? WHERE status = 'NEW' AND id = ";
      for (int id = 1_000; id < 1_100; id++) {
        Database.update(
            application, "INSERT INTO orders (id, note) VALUES (" + id + ", ?)", id + ".0");
        int version = 0;
        while (version < 9
            && Database.update(application, change + id, id + "." + (version + 1)) == 1) {
          version++;
        }
        last.add(id + "." + version);
      }
      shop.awaitNone(WAITING);
    }
    assertThat(field("note")).isSorted().doesNotHaveDuplicates().containsAll(last);
    assertThat(parked()).isEmpty();
  }

  @Test
  void aCompositeKeyFindsItsRowsAndOddNamesStayNames() throws SQLException {
    String quote = kind() == Shop.Kind.MARIADB || kind() == Shop.Kind.MYSQL_DRIVER ? "`" : "\"";
    UnaryOperator<String> quoted = name -> quote + name.replace(quote, quote + quote) + quote;
    String table = "Line \"`; DROP TABLE orders; --";
    String mark = "done? %s 'x'";
    shop.execute(
        "CREATE TABLE %s (%s VARCHAR(9), n INT, %s INT DEFAULT 0, PRIMARY KEY (%2$s, n))"
            .formatted(quoted.apply(table), quoted.apply("order"), quoted.apply(mark)),
        "INSERT INTO "
            + quoted.apply(table)
            + Shop.values(1, 120, "'a''b', #, 0")
            + ", ('z', 1, 1)");
    poll(TableSource.of(table).topic("line").mark(mark, 0, 1).columns("N"));
    shop.awaitNone(quoted.apply(table) + " WHERE " + quoted.apply(mark) + " = 0");

    assertThat(field("n")).isEqualTo(numbers(1, 120));
    assertThat(bodies().get(0)).isEqualToIgnoringCase("{\"n\":1}");
    assertThat(stored().get(0).key()).contains("a'b/1");
    assertThat(shop.column("SELECT id FROM orders")).isEmpty();
  }

  @Test
  void aDefinitionSetsTheOrderTheKeyAndATimeAsTheMark() throws SQLException {
    shop.execute(
        "ALTER TABLE orders ADD sent_at TIMESTAMP NULL",
        "INSERT INTO orders (id, status, note) VALUES (1, 'b', 'c7'), (2, 'a', NULL), (10, 'b', 'c7'), (9, 'b', '')");
    sources.put(
        "orders",
        Map.of(
            "type",
            "table",
            "url",
            shop.url,
            "table",
            "Orders",
            "topic",
            "order.placed",
            "mark",
            Map.of("column", "sent_at"),
            "orderBy",
            "status",
            "keyColumn",
            "note"));
    shop.awaitNone("orders WHERE sent_at IS NULL");

    assertThat(field("id")).containsExactly("2", "1", "9", "10");
    assertThat(stored().get(0).key()).isEmpty();
    assertThat(stored().get(1).key()).contains("c7");
    assertThat(stored()).extracting(StoredMessage::topic).containsOnly("order.placed");
  }

  @Test
  void aColumnAddedWhilePollingIsInTheNextMessage() throws SQLException {
    poll(TableSource.of("orders").delete());
    shop.execute(INSERT + " VALUES (1)");
    shop.awaitNone("orders");
    shop.execute(
        "ALTER TABLE orders ADD total INT", "INSERT INTO orders (id, total) VALUES (2, 5)");
    shop.awaitNone("orders");
    assertThat(field("total")).containsExactly("", "5");
  }

  @Test
  void rowsThatCannotBeDeletedAreStoredOnceAndHoldUpNoOthers() throws SQLException {
    shop.execute(
        "CREATE TABLE pins (id INT, FOREIGN KEY (id) REFERENCES orders (id))",
        INSERT + Shop.values(1, 100, "#"),
        "INSERT INTO pins" + Shop.values(1, 34, "#"));
    poll(TableSource.of("orders").delete());
    shop.awaitNone("orders WHERE id > 34");
    shop.execute("DELETE FROM pins");
    shop.awaitNone("orders");
    assertThat(field("id")).isEqualTo(numbers(1, 100));
  }

  @Test
  void aTableOrColumnThatCannotBePolledIsReportedWithTheRemedy() throws SQLException {
    shop.execute("CREATE TABLE heap (id INT)", INSERT + " VALUES (1)");
    sources.run("a", "table", TableSource.of("heap").delete().in(shop.pool));
    sources.run("b", "table", TableSource.of("orders;--").delete().in(shop.pool));
    sources.run("c", "table", marking().columns("id, note").in(shop.pool));
    awaitError("a", "has no primary key");
    awaitError("b", "there is no table \"orders;--\"");
    awaitError("c", "there is no column \"id, note\"");
    assertThat(stored()).isEmpty();
  }

  /** What needs two writers at once. */
  abstract static class Concurrent extends TableSuite {
    @Test
    void aLateCommitIsNeitherSkippedNorWaitedFor() throws SQLException {
      try (Connection slow = shop.begin(INSERT + " VALUES (2)")) {
        shop.execute(INSERT + " VALUES (1), (3)");
        poll(TableSource.of("orders").delete());
        shop.awaitNone("orders");
        slow.commit();
      }
      shop.awaitNone("orders");
      assertThat(field("id")).containsExactly("1", "3", "2");
    }
  }

  /** What needs SKIP LOCKED and time zones. */
  abstract static class Skipping extends Concurrent {
    @Test
    void aNodeInAnotherTimeZoneRecognisesTheRowsOfOneThatCrashed() throws SQLException {
      List<String> expected = typedRows();
      AtomicInteger crashes = shop.breakRetiring();
      poll(TableSource.of("typed").delete());
      eventually(() -> assertThat(crashes).hasPositiveValue());
      try (HikariDataSource abroad = new HikariDataSource()) {
        abroad.setJdbcUrl(shop.url);
        abroad.setMaximumPoolSize(1);
        abroad.setConnectionInitSql(
            kind() == Shop.Kind.POSTGRESQL
                ? "SET TIME ZONE 'Asia/Kathmandu'"
                : "SET time_zone = '+05:45'");
        sources.run("abroad", "table", TableSource.of("typed").delete().in(abroad));
        shop.awaitNone("typed");
      }
      assertThat(bodies()).isEqualTo(expected);
    }

    @Test
    void rowsThatTheApplicationHasLockedHoldUpNoOthers() throws SQLException {
      shop.execute(INSERT + Shop.values(1, 100, "#"));
      try (Connection holder = shop.begin("SELECT id FROM orders WHERE id = 1 FOR UPDATE")) {
        poll(marking());
        shop.awaitNone(WAITING + " AND id > 1");
        holder.commit();
      }
      shop.awaitNone(WAITING);
      assertThat(field("id")).isEqualTo(numbers(1, 100));
    }
  }
}
