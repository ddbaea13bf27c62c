package dev.onward.bridges.table;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The few places where the databases' SQL differs. */
enum Dialect {
  POSTGRESQL("TEXT"),
  /** MariaDB too. */
  MYSQL("LONGTEXT"),
  SQLITE("TEXT"),
  OTHER("CLOB");

  /** The type of a column of long text. */
  final String longText;

  Dialect(String longText) {
    this.longText = longText;
  }

  static Dialect of(Connection connection) throws SQLException {
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MariaDB", "MySQL" -> MYSQL;
      case "SQLite" -> SQLITE;
      default -> OTHER;
    };
  }

  /** The end of a query that takes this many rows. Elsewhere JDBC's own limit does the work. */
  String limit(int rows) {
    return this == OTHER ? "" : " LIMIT " + rows;
  }

  /** The end of a query that locks its rows. SQLite's writer holds the whole database. */
  String locking() {
    return switch (this) {
      case POSTGRESQL, MYSQL -> " FOR UPDATE SKIP LOCKED";
      case SQLITE -> "";
      case OTHER -> " FOR UPDATE";
    };
  }

  /** Follows a table's name where rows are found by key. A scan would wait on others' rows. */
  String byKey() {
    return this == MYSQL ? " FORCE INDEX (PRIMARY)" : "";
  }

  /**
   * Whether a DELETE must name one key, or join its keys. Given a list, MariaDB may scan the table
   * whatever the hint, and then waits for every row that another transaction is inserting.
   */
  boolean mayScanForList() {
    return this == MYSQL;
  }

  /** A DELETE of the rows with these numbers as their keys, ending in its condition. */
  String deleteNumbered(String table, String key, List<Long> numbers) {
    String list = numbers.stream().map(String::valueOf).collect(Collectors.joining(","));
    return mayScanForList()
        ? "DELETE %1$s FROM JSON_TABLE('[%3$s]', '$[*]' COLUMNS (n BIGINT PATH '$')) AS onward_keys STRAIGHT_JOIN %1$s%4$s WHERE %1$s.%2$s = onward_keys.n"
            .formatted(table, key, list, byKey())
        : "DELETE FROM %s WHERE %s IN (%s)".formatted(table, key, list);
  }

  /** Sums a batch of statements on one row each. A driver that sends it in bulk gives no counts. */
  static int rowsChanged(int[] counts) {
    return IntStream.of(counts).map(count -> count == Statement.SUCCESS_NO_INFO ? 1 : count).sum();
  }

  /** Prepares a statement whose parameters the database reads in their columns' own types. */
  PreparedStatement prepare(Connection connection, String sql, List<Object> values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    bind(statement, values);
    return statement;
  }

  void bind(PreparedStatement statement, List<Object> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      if (this == POSTGRESQL) {
        statement.setObject(i + 1, values.get(i).toString(), Types.OTHER);
      } else {
        statement.setObject(i + 1, values.get(i));
      }
    }
  }

  /**
   * Whether a constraint, a trigger or a data error refused a row, so that other rows may still
   * work.
   */
  boolean refusedRow(Exception failure) {
    Throwable cause = failure instanceof SQLException ? failure : failure.getCause();
    if (!(cause instanceof SQLException e)) {
      return false;
    }
    int sqliteConstraint = 19;
    return this == SQLITE
        ? e.getErrorCode() == sqliteConstraint
        : String.valueOf(e.getSQLState()).matches("(09|21|22|23|27|2F|38|39|44|45|P0).*");
  }

  /**
   * Runs a read in UTC, so that every node gets the same text for a value, and then gives triggers
   * and handlers their own zone back. Only PostgreSQL has values that no expression frees of it.
   */
  <T> T inUtc(Connection connection, Database.Work<T> read) throws SQLException {
    if (this != POSTGRESQL) {
      return read.run(connection);
    }
    String zone = swapZone(connection, "UTC");
    T result = read.run(connection);
    swapZone(connection, zone);
    return result;
  }

  private String swapZone(Connection connection, String zone) throws SQLException {
    String sql = "SELECT current_setting('TimeZone'), set_config('TimeZone', ?, true)";
    try (PreparedStatement swap = prepare(connection, sql, List.of(zone));
        ResultSet before = swap.executeQuery()) {
      before.next();
      return before.getString(1);
    }
  }

  /** Bounds the wait for a server that falls silent, where the driver is known to allow it. */
  int swapTimeout(Connection connection, int millis) throws SQLException {
    if (this == SQLITE || this == OTHER) {
      return 0;
    }
    int before = connection.getNetworkTimeout();
    connection.setNetworkTimeout(Runnable::run, millis);
    return before;
  }

  /** Sets up one transaction, and leaves the connection as it was for the next. */
  void begin(Connection connection) throws SQLException {
    String isolation = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";
    if (this == MYSQL) {
      Database.execute(connection, isolation);
    } else if (this == POSTGRESQL) {
      // A frozen node must not keep its locks.
      Database.execute(
          connection,
          isolation
              + "; SET LOCAL idle_in_transaction_session_timeout = '30s'"
              + "; SET LOCAL lock_timeout = '30s'");
    }
  }
}
