package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.ManualOnward;
import dev.onward.Parked;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SQLite rolls a whole transaction back on some errors, and then commits each later statement. */
class SqliteRollbackTest extends OnOneStore {
  SqliteRollbackTest() {
    super(TestDatabase.Kind.SQLITE);
  }

  @BeforeEach
  void createConflictingRow() {
    database.execute("CREATE TABLE customers (n integer UNIQUE ON CONFLICT ROLLBACK)");
    database.execute("INSERT INTO customers VALUES (1)");
  }

  @Test
  void aHandlerThatCatchesTheErrorCommitsNothing() {
    ManualOnward node =
        manual(
            on("order")
                .transactional()
                .handle(
                    Integer.class,
                    (n, delivery) -> {
                      Connection driverConnection =
                          delivery.connection().unwrap(org.sqlite.SQLiteConnection.class);
                      record(driverConnection, 1);
                      catchConflict(driverConnection);
                      record(driverConnection, 2);
                    }));
    node.publish(number("order", 1));
    drain(node);

    assertThat(effects()).isEmpty();
    assertThat(parked(node))
        .singleElement()
        .extracting(Parked::error)
        .asString()
        .contains("rolled back");
  }

  @Test
  void inTransactionPublishesNothing() {
    ManualOnward node = manual(recording("order"));

    assertThatThrownBy(() ->
            node.inTransaction(transaction -> {
              record(transaction.connection(), 1);
              catchConflict(transaction.connection());
              transaction.publish(number("order", 2));
            }))
        .hasMessageContaining("rolled back");
    node.inTransaction(transaction -> transaction.publish(number("order", 3)));
    drain(node);

    assertThat(effects()).containsExactly(3);
  }

  @Test
  void aPublishOnTheCallersConnectionIsRefused() throws SQLException {
    ManualOnward node = manual(recording("order"));

    try (Connection connection = DriverManager.getConnection(database.url())) {
      connection.setAutoCommit(false);
      record(connection, 1);
      catchConflict(connection);
      assertThatThrownBy(() -> node.publish(connection, number("order", 2)))
          .hasMessageContaining("rolled back");
      assertThatThrownBy(() ->
              node.inbox("hook")
                  .once(connection, "id", transaction -> record(transaction.connection(), 3)))
          .hasMessageContaining("rolled back");
      assertThatThrownBy(connection::commit).hasMessageContaining("no transaction is active");
    }
    drain(node);

    assertThat(effects()).isEmpty();
  }

  private static void catchConflict(Connection connection) {
    assertThatThrownBy(() -> execute(connection, "INSERT INTO customers VALUES (1)"))
        .hasMessageContaining("UNIQUE");
  }
}
