package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Message;
import dev.onward.Retry;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class SqliteTest {
  @Nested
  class Outboxes extends OutboxSuite {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.SQLITE;
    }

    @Test
    void whatCannotBeWrittenSafelyIsRefusedBeforeAnyRowIs() throws SQLException {
      try (Connection connection = shop.pool.getConnection()) {
        assertThatThrownBy(() -> Outbox.publish(connection, Message.to("a")))
            .hasMessageContaining("setAutoCommit(false)");
        connection.setAutoCommit(false);
        List<Message> batch = List.of(Message.to("a"), Message.to("a").replyFrom("billing"));
        assertThatThrownBy(() -> Outbox.publish(connection, batch))
            .hasMessageContaining("replyFrom");
        connection.commit();
      }
      assertThat(shop.column("SELECT seq FROM onward_outbox")).isEmpty();
    }

    @Test
    void aMistypedPathIsReportedAndMakesNoFile() {
      Path typo = folder.resolve("shopp.db");
      sources.put("shop", Map.of("type", "outbox", "url", "jdbc:sqlite:" + typo));
      awaitError("shop", "open");
      assertThat(typo).doesNotExist();
    }
  }

  @Nested
  class Tables extends TableSuite {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.SQLITE;
    }

    @Test
    void keysThatDifferOnlyInTypeAreDifferentRows() throws SQLException {
      shop.execute(
          "CREATE TABLE twins (k PRIMARY KEY, note)",
          "INSERT INTO twins VALUES (1, 'number'), ('1', 'text')");
      poll(TableSource.of("twins").delete());
      shop.awaitNone("twins");
      assertThat(field("note")).containsExactly("number", "text");
    }

    @Override
    List<String> typedRows() throws SQLException {
      shop.execute(
          "CREATE TABLE IF NOT EXISTS typed (k PRIMARY KEY, n INTEGER, r REAL, d TEXT, t TIMESTAMP, b BLOB)",
          """
          INSERT INTO typed VALUES (NULL, 'word', 1e999, NULL, 1700000000, x''),
            (0.1, 9223372036854775807, 0.30000000000000004, '1.10', '2024-03-31 02:30:00', x'00ff'),
            (x'00', NULL, NULL, '"😀', NULL, NULL)
          """);
      return List.of(
          "{\"k\":null,\"n\":\"word\",\"r\":\"Infinity\",\"d\":null,\"t\":1700000000,\"b\":\"\"}",
          "{\"k\":0.1,\"n\":9223372036854775807,\"r\":0.30000000000000004,\"d\":\"1.10\",\"t\":\"2024-03-31 02:30:00\",\"b\":\"AP8=\"}",
          "{\"k\":\"AA==\",\"n\":null,\"r\":null,\"d\":\"\\\"😀\",\"t\":null,\"b\":null}");
    }

    @Test
    void aRowThatItsKeyCannotFindAgainIsStoredOnce() throws SQLException {
      shop.execute(
          "CREATE TABLE odd (k TEXT PRIMARY KEY)",
          "INSERT INTO odd VALUES (CAST(x'41ff' AS TEXT))");
      poll(TableSource.of("odd").delete());
      for (String key : List.of("b", "c", "d")) {
        shop.execute("INSERT INTO odd VALUES ('" + key + "')");
        shop.awaitNone("odd WHERE k >= 'b'");
      }
      assertThat(stored()).hasSize(4);
    }

    @Test
    void aTriggerThatUndoesTheMarkIsReportedAndMakesNoDuplicates() throws SQLException {
      shop.execute(
          "CREATE TRIGGER undo AFTER UPDATE ON orders BEGIN UPDATE orders SET status = 'NEW'; END",
          INSERT + " VALUES (1)");
      poll(marking());
      awaitError("orders", "still waits");
      shop.execute("DROP TRIGGER undo");
      shop.awaitNone(WAITING);
      assertThat(stored()).hasSize(1);
    }

    @Test
    void anInlineSourceOnAPoolOutsideTheTransactionTakesNoRow() throws SQLException {
      shop.execute(INSERT + " VALUES (1)");
      poll(marking().inline(Retry.DEFAULT));
      awaitError("orders", "takes no part in Onward's transactions");
      assertThat(shop.column("SELECT status FROM orders")).containsExactly("NEW");
    }
  }

  @Nested
  class Inline extends InlineSuite {
    @Override
    Shop.Kind kind() {
      return Shop.Kind.SQLITE;
    }

    @Test
    void aDefinitionWithoutAUrlPollsOnwardsOwnDatabase() throws SQLException {
      shop.execute("INSERT INTO orders VALUES (1, 'c', 0)");
      sources.put("orders", Map.of("type", "table", "table", "orders", "delete", true));
      awaitInvoices(List.of("1"));
      shop.awaitNone("orders");
    }
  }
}
