package dev.onward.bridges.table;

import static dev.onward.bridges.table.Shop.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Parked;
import dev.onward.StoredMessage;
import dev.onward.bridges.Sources;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an outbox does in every database. */
abstract class OutboxSuite extends ShopSuite {
  static final String INSERT = "INSERT INTO onward_outbox (topic, body)";

  @BeforeEach
  void createOutbox() throws SQLException {
    shop.execute(ddl());
  }

  private String ddl() {
    return switch (kind()) {
      case POSTGRESQL -> OutboxSchema.POSTGRESQL.ddl();
      case SQLITE -> OutboxSchema.SQLITE.ddl();
      default -> OutboxSchema.MYSQL.ddl();
    };
  }

  void drain() {
    sources.run("shop", "outbox", Outbox.source(shop.hooked(), QUICK));
  }

  @Test
  void aMessageCommitsOrRollsBackWithItsWriterAndArrivesWhole() throws SQLException {
    byte[] binary = {0, -1, '\\', 39, -128};
    Message full =
        Message.to("order.placed")
            .bytes(binary)
            .contentType("application/x-order")
            .key("c7")
            .header("note", "€ \"\0\" 😀")
            .ttl(Duration.ofHours(1))
            .replyTo("order.answer");
    try (Connection connection = shop.begin()) {
      Outbox.publish(connection, Message.to("order.placed").text("undone"));
      connection.rollback();
      Outbox.publish(
          connection,
          List.of(
              full, Message.to("a").text("\\n 😀"), Message.to("a").text("a\0b"), Message.to("a")));
      connection.commit();
    }
    drain();
    shop.awaitNone("onward_outbox");

    StoredMessage first = stored().get(0);
    assertThat(first.body()).isEqualTo(binary);
    assertThat(first.contentType()).contains("application/x-order");
    assertThat(first.key()).contains("c7");
    assertThat(first.headers()).isEqualTo(full.headers());
    assertThat(bodies().subList(1, bodies().size())).containsExactly("\\n 😀", "a\0b", "");
  }

  @Test
  void aCrashBetweenStoringAndDeletingMakesNoDuplicateEvenUnderANewName() throws SQLException {
    shop.execute(INSERT + Shop.values(1, 5, "'a', '#'"));
    AtomicInteger crashes = shop.breakRetiring();
    drain();
    eventually(() -> assertThat(crashes).hasPositiveValue());
    restart();
    assertThat(bodies()).isEqualTo(numbers(1, 5));

    shop.execute(INSERT + Shop.values(6, 7, "'a', '#'"));
    sources.put("renamed", Map.of("type", "outbox", "url", shop.url));
    shop.awaitNone("onward_outbox");
    assertThat(bodies()).isEqualTo(numbers(1, 7));
  }

  @Test
  void aTableMadeAgainBetweenStoringAndDeletingKeepsItsNewRows() throws SQLException {
    shop.execute(INSERT + Shop.values(1, 2, "'a', '#'"));
    shop.hook =
        sql -> {
          if (Shop.retires(sql)) {
            shop.mend();
            shop.execute("DROP TABLE onward_outbox", ddl(), INSERT + Shop.values(1, 2, "'a', '#'"));
          }
        };
    drain();
    eventually(() -> assertThat(bodies()).containsExactly("1", "2", "1", "2"));
    shop.awaitNone("onward_outbox");
  }

  @Test
  void severalNodesStoreEachRowOnceAndInOrder() throws SQLException {
    try (Onward second = startNode();
        Sources others = new Sources(second)) {
      drain();
      others.run("shop", "outbox", Outbox.source(shop.pool, QUICK));
      for (int n = 0; n < 600; n += 50) {
        shop.execute(INSERT + Shop.values(n + 1, n + 50, "'a', '#'"));
      }
      shop.awaitNone("onward_outbox");
    }
    assertThat(bodies()).isEqualTo(numbers(1, 600));
  }

  @Test
  void malformedRowsAreParkedWithTheirColumnsAndTheRestGoOn() throws SQLException {
    shop.execute(
        """
        INSERT INTO onward_outbox (topic, body, delay, headers, idempotency_key) VALUES
          ('a', 'first', NULL, '{"Region": "eu"}', 'k'),
          ('a b', 'topic', NULL, NULL, NULL),
          ('a', 'delay', '5', NULL, NULL),
          ('a', 'headers', NULL, '{region', NULL),
          ('a', 'first', NULL, NULL, 'k'),
          ('a', 'conflict', NULL, NULL, 'k'),
          ('a', 'LARGE', NULL, NULL, NULL),
          ('a', 'last', NULL, NULL, NULL)
        """
            .replace("LARGE", "x".repeat(50_001)));
    drain();
    shop.awaitNone("onward_outbox");

    assertThat(bodies()).containsExactly("first", "last");
    assertThat(stored().get(0).headers()).containsEntry("region", "eu");
    assertThat(parked()).extracting(Parked::reason).containsOnly(Parked.Reason.INVALID);
    assertThat(parked())
        .extracting(row -> new String(row.message().body(), UTF_8))
        .containsExactlyInAnyOrder("topic", "delay", "headers", "conflict", "x".repeat(50_001));
    assertThat(parked())
        .anySatisfy(row -> {
          assertThat(row.error()).contains("delay", "unit");
          assertThat(row.message().headers()).containsEntry("outbox.delay", "5");
        });
  }

  @Test
  void delayAsAnIntervalAndTimeWithACompactOffsetAreAccepted() throws SQLException {
    String oneHour =
        switch (kind()) {
          case POSTGRESQL -> "interval '1 hour'";
          case SQLITE -> "time(3600, 'unixepoch')";
          default -> "SEC_TO_TIME(3600)";
        };
    shop.execute(
        "INSERT INTO onward_outbox (topic, body, delay) VALUES ('a', 'interval', " + oneHour + ")",
        "INSERT INTO onward_outbox (topic, body, deliver_at) VALUES ('a', 'offset', '2099-01-02T03:04:05+0000')");

    drain();

    shop.awaitNone("onward_outbox");
    assertThat(parked()).extracting(Parked::error).isEmpty();
    assertThat(bodies()).containsExactly("interval", "offset");
  }

  @Test
  void aMissingTableIsReportedWithTheRemedyUntilItIsMade() throws SQLException {
    shop.execute("DROP TABLE onward_outbox");
    drain();
    awaitError("shop", "make it with the DDL");

    shop.execute(ddl(), INSERT + Shop.values(1, 1, "'a', '#'"));
    eventually(() -> assertThat(bodies()).containsExactly("1"));
  }

  /** What needs two writers at once. */
  abstract static class Concurrent extends OutboxSuite {
    @Test
    void aLateCommitIsNeitherSkippedNorWaitedFor() throws SQLException {
      shop.execute(INSERT + " VALUES ('a', 'before')");
      try (Connection slow = shop.begin(INSERT + " VALUES ('a', 'late')")) {
        shop.execute(INSERT + " VALUES ('a', 'after')");
        drain();
        shop.awaitNone("onward_outbox");
        slow.commit();
      }
      shop.awaitNone("onward_outbox");
      assertThat(bodies()).containsExactly("before", "after", "late");
    }
  }
}
