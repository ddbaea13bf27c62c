package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Parked;
import dev.onward.fixtures.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

class OneWriterTest extends OnOneStore {
  OneWriterTest() {
    super(TestDatabase.Kind.SQLITE);
  }

  @Test
  void aNewTransactionRunsOnThePublishersThreadIfItHasNone() {
    Chain chain = new Chain(database);
    ManualOnward onward =
        manual(chain.in(Mode.INLINE_NEW_TRANSACTION, Mode.INLINE_JOINED, Mode.INLINE_JOINED));
    chain.failing = "c";
    assertThatThrownBy(() -> onward.publish(Message.to("a"))).hasMessage("c failed");
    assertThat(chain.copies()).isEmpty();
    chain.failing = "";
    onward.publish(Message.to("a"));
    assertThat(chain.copies()).containsExactly("a", "b", "c");
    assertThat(chain.threads.values()).containsOnly(Thread.currentThread());
  }

  @Test
  void aCallersImmediateTransactionsCanReadAndThenWriteBesideTheEngine() throws SQLException {
    String url = database.url();
    SQLiteDataSource dataSource = new SQLiteDataSource();
    dataSource.setUrl(url);
    dataSource.setTransactionMode("IMMEDIATE");
    dataSource.setBusyTimeout(10_000);
    Onward onward = start(dataSource, recording("a"));
    for (int n = 0; n < 40; n++) {
      try (Connection connection = dataSource.getConnection()) {
        connection.setAutoCommit(false);
        execute(connection, "SELECT count(*) FROM effects");
        onward.publish(connection, number("a", n));
        connection.commit();
      }
    }
    eventually(() -> assertThat(effects()).hasSize(40));
  }

  @Test
  void aTransactionOnAFileStoreGivesItsGeneratedKeys(@TempDir Path folder) {
    try (Onward onward = Onward.builder(folder.resolve("shop.db")).start()) {
      onward.inTransaction(transaction -> {
        execute(transaction.connection(), "CREATE TABLE orders (id integer PRIMARY KEY)");
        try (PreparedStatement insert =
            transaction
                .connection()
                .prepareStatement(
                    "INSERT INTO orders VALUES (7)", Statement.RETURN_GENERATED_KEYS)) {
          insert.executeUpdate();
          ResultSet keys = insert.getGeneratedKeys();
          assertThat(keys.next()).isTrue();
          assertThat(keys.getLong(1)).isEqualTo(7);
        }
      });
    }
  }

  @Test
  void aNewTransactionInsideAnotherIsRefused() throws SQLException {
    Onward onward = start(recording("a").mode(Mode.INLINE_NEW_TRANSACTION));
    assertRefused(() -> onward.inTransaction(transaction -> transaction.publish(number("a", 1))));
    try (Connection connection = begin()) {
      assertRefused(() -> onward.publish(connection, number("a", 2)));
      connection.commit();
    }
    onward.publish(number("a", 3));
    assertThat(effects()).containsExactly(3);
    assertThat(onward.operations().health().published()).isOne();
  }

  @Test
  void aTimeoutInterruptsAQueryThatHoldsTheWriteLock() {
    Onward onward =
        start(
            on("a")
                .transactional()
                .timeout(Duration.ofMillis(100))
                .handle(
                    Integer.class,
                    (n, delivery) ->
                        execute(
                            delivery.connection(),
                            "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c WHERE x < 10000000000) SELECT COUNT(*) FROM c")));

    onward.publish(number("a", 1));

    eventually(() ->
        assertThat(parked(onward))
            .singleElement()
            .extracting(Parked::error)
            .asString()
            .contains("timed out"));
  }

  private static void assertRefused(Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("SQLite, which has one writer");
  }
}
