package dev.onward;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/**
 * Onward's view of a transaction manager, such as Spring's or a Jakarta Transactions one. Without
 * one, Onward runs plain JDBC transactions.
 */
public interface Transactions {
  /** The calling thread's transaction, if it has one. */
  Optional<Scope> current();

  /**
   * Sets the calling thread's transaction aside, and runs the work in a new one, which is {@link
   * #current} meanwhile. Commits if the work returns, and throws if that does not commit. Rolls
   * back and rethrows if the work throws.
   */
  <T> T inNew(Callable<T> work) throws Exception;

  /**
   * Whether an SQL error has aborted the transaction on {@code connection}. PostgreSQL executes the
   * commit of such a transaction as a rollback and reports no error, so an implementation checks
   * this before it reports a commit. With PostgreSQL's own driver it costs no round trip.
   */
  static boolean isAborted(Connection connection) throws SQLException {
    if (!connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
      return false;
    }
    try {
      Class<?> driverType = Class.forName("org.postgresql.core.BaseConnection");
      Object state =
          driverType.getMethod("getTransactionState").invoke(connection.unwrap(driverType));
      return String.valueOf(state).equals("FAILED");
    } catch (ReflectiveOperationException | SQLException _) {
      // Another driver, or a pool that does not unwrap: ask the server.
      try (Statement statement = connection.createStatement()) {
        statement.execute("SELECT 1");
        return false;
      } catch (SQLException _) {
        return true;
      }
    }
  }

  /** One transaction. */
  interface Scope {
    /** Its connection to Onward's database. Onward neither commits nor closes it. */
    Connection connection() throws SQLException;

    /** Runs the action when the transaction has ended, telling it whether it committed. */
    void afterCompletion(Consumer<Boolean> action);

    /** Makes sure that the transaction does not commit. */
    void setRollbackOnly();
  }
}
