package dev.onward.bridges.table;

import dev.onward.Onward;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;

/** Runs transactions on the database that a source reads. */
interface Database extends AutoCloseable {
  /** Commits if the work returns, and rolls back if it throws. */
  <T> T transaction(Work<T> work) throws SQLException;

  @Override
  default void close() {}

  /** What runs in a transaction. */
  @FunctionalInterface
  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  /** Onward's own database. */
  static Database of(Onward onward) {
    return new Database() {
      @Override
      public <T> T transaction(Work<T> work) {
        return onward.callInTransaction(transaction -> work.run(transaction.connection()));
      }
    };
  }

  /** A database whose connections are borrowed, one for each transaction. */
  static Database of(DataSource dataSource) {
    return new Database() {
      @Override
      public <T> T transaction(Work<T> work) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
          return run(connection, work);
        }
      }
    };
  }

  /** A database on one connection, which is closed with it. */
  static Database of(Connection connection) {
    return new Database() {
      @Override
      public <T> T transaction(Work<T> work) throws SQLException {
        return run(connection, work);
      }

      @Override
      public void close() {
        try {
          connection.close();
        } catch (SQLException e) {
          LoggerFactory.getLogger(Database.class).debug("a connection did not close cleanly", e);
        }
      }
    };
  }

  // The resource is there to roll back, with its own failure suppressed by the first one.
  private static <T> T run(Connection connection, Work<T> work) throws SQLException {
    interface Ending extends AutoCloseable {
      @Override
      void close() throws SQLException;
    }
    boolean autoCommit = connection.getAutoCommit();
    Dialect dialect = Dialect.of(connection);
    int timeout = dialect.swapTimeout(connection, 60_000);
    AtomicBoolean committed = new AtomicBoolean();

    connection.setAutoCommit(false);
    try (Ending _ =
        () -> {
          if (!committed.get()) {
            connection.rollback();
          }
          connection.setAutoCommit(autoCommit);
          dialect.swapTimeout(connection, timeout);
        }) {
      dialect.begin(connection);
      T result = work.run(connection);
      connection.commit();
      committed.set(true);
      return result;
    }
  }

  /** Runs a statement with parameters, and returns how many rows it changed. */
  static int update(Connection connection, String sql, String... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      return statement.executeUpdate();
    }
  }

  /** Runs a statement whose result is of no interest. */
  static boolean execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }
}
