package dev.onward.store;

import dev.onward.OnwardException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteCommitListener;
import org.sqlite.SQLiteConnection;

/**
 * Keeps a user's transaction atomic on SQLite. After {@code ON CONFLICT ROLLBACK}, {@code
 * RAISE(ROLLBACK)} or a full disk, SQLite ends the transaction unknown to its driver, and commits
 * each later statement on its own. From that rollback until {@link #close}, the guard aborts every
 * statement on the connection, whichever reference to it the user's code holds.
 */
public final class SqliteRollbackGuard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteRollbackGuard.class);
  private static final int SQLITE_INTERRUPT = 9;
  private static final String ROLLED_BACK =
      "SQLite rolled back the whole transaction after an SQL error, as for ON CONFLICT ROLLBACK, so nothing more can"
          + " commit in it; do not catch that error";

  private final SQLiteConnection connection;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final boolean reopen;
  private volatile boolean rolledBack;

  private final SQLiteCommitListener listener =
      new SQLiteCommitListener() {
        @Override
        public void onCommit() {}

        @Override
        public void onRollback() {
          rolledBack = true;
          abortStatements();
        }
      };

  /**
   * Guards the transaction that is open on the connection.
   *
   * @param reopen whether to leave an empty transaction after a rollback, for an owner that is sure
   *     to roll back. Without one, the owner's commit fails
   */
  public SqliteRollbackGuard(Connection connection, boolean reopen) throws SQLException {
    this.reopen = reopen;
    this.connection = connection.unwrap(SQLiteConnection.class);
    this.connection.addCommitListener(listener);
  }

  /** Throws if SQLite has ended the transaction. Its owner's commit then fails too. */
  public static void checkTransactionIsOpen(Connection connection) throws SQLException {
    if (tryBegin(connection)) {
      try (Statement statement = connection.createStatement()) {
        statement.execute("ROLLBACK");
      }
      throw new OnwardException(ROLLED_BACK);
    }
  }

  /** Stops the statement that is running on another thread, which would block the rollback. */
  public void interruptStatement() {
    try {
      if (!closed.get() && !connection.isClosed()) {
        connection.getDatabase().interrupt();
      }
    } catch (SQLException e) {
      LOG.debug("The connection closed before its statement was interrupted", e);
    }
  }

  public void checkNotRolledBack() {
    if (rolledBack) {
      throw new OnwardException(ROLLED_BACK);
    }
  }

  /** Replaces the failure of a statement that this guard aborted with one that names the cause. */
  public Exception explain(Exception failure) {
    boolean aborted =
        rolledBack
            && Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(32)
                .anyMatch(cause ->
                    cause instanceof SQLException sql && sql.getErrorCode() == SQLITE_INTERRUPT);
    return aborted ? new OnwardException(ROLLED_BACK, failure) : failure;
  }

  @Override
  public void close() {
    try {
      if (!closed.getAndSet(true) && !connection.isClosed()) {
        connection.removeCommitListener(listener);
        if (rolledBack) {
          ProgressHandler.clearHandler(connection);
        }
        if (rolledBack && reopen) {
          tryBegin(connection);
        }
      }
    } catch (SQLException e) {
      LOG.debug("The connection closed before its guard", e);
    }
  }

  private void abortStatements() {
    try {
      if (!connection.isClosed()) {
        ProgressHandler.setHandler(
            connection,
            1,
            new ProgressHandler() {
              @Override
              protected int progress() {
                return 1;
              }
            });
      }
    } catch (SQLException e) {
      LOG.warn("Statements after a rollback cannot be aborted", e);
    }
  }

  /** Returns false if a transaction is open. The driver has no other way to ask. */
  private static boolean tryBegin(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("BEGIN");
      return true;
    } catch (SQLException e) {
      if (!String.valueOf(e.getMessage()).contains("within a transaction")) {
        throw e;
      }
      return false;
    }
  }
}
