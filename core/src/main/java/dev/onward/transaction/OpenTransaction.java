package dev.onward.transaction;

import dev.onward.Message;
import dev.onward.Published;
import dev.onward.Transaction;
import dev.onward.Transactions;
import dev.onward.store.Sql;
import dev.onward.store.SqliteRollbackGuard;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A transaction as one piece of a user's code sees it. */
public final class OpenTransaction implements Transaction {
  private final Scopes scopes;
  private final Transactions.Scope scope;
  private final Connection raw;
  private final @Nullable SqliteRollbackGuard rollbackGuard;
  private @Nullable GuardedConnection guard;
  private boolean ended;
  private boolean alive;

  OpenTransaction(Scopes scopes, Transactions.Scope scope, boolean outermost) throws SQLException {
    this.scopes = scopes;
    this.scope = scope;
    raw = scope.connection();
    rollbackGuard =
        outermost && scopes.database.hasOneWriter()
            ? new SqliteRollbackGuard(raw, !(scope instanceof CallerScope))
            : null;
  }

  @Override
  public Connection connection() {
    checkOpen();
    if (guard == null) {
      guard = new GuardedConnection(raw, last());
    }
    return guard.proxy;
  }

  @Override
  public List<Published> publish(List<Message> messages) {
    checkOpen();
    return scopes.publish(scope, messages);
  }

  /** The engine's own statements in this transaction. */
  public Sql sql() {
    return scopes.database.on(raw);
  }

  public Transactions.Scope scope() {
    return scope;
  }

  /** Ends it from another thread, if it is a plain JDBC transaction. */
  public void abort() {
    if (scope instanceof JdbcTransactions.Open open) {
      if (rollbackGuard != null) {
        rollbackGuard.interruptStatement();
      }
      closeRollbackGuard();
      open.abort();
    }
  }

  /** Sends the outbox rows that would otherwise go with the commit. */
  public void flush() throws SQLException {
    LastWrites last = last();
    if (last != null) {
      last.flush();
    }
  }

  /** Says that a statement has succeeded since the user's code last ran. */
  public void seenAlive() {
    alive = true;
  }

  /**
   * After an SQL error that was caught, PostgreSQL answers a commit by rolling back, and a
   * transaction manager reports success. Onward's own commits and savepoints notice by themselves.
   */
  void checkAlive() throws SQLException {
    if (rollbackGuard != null) {
      rollbackGuard.checkNotRolledBack();
    }
    boolean managed = !(scope instanceof JdbcTransactions.Open || scope instanceof CallerScope);
    if (managed && !alive && !scopes.database.hasOneWriter()) {
      try (Statement statement = raw.createStatement()) {
        statement.execute("SELECT 1");
      }
    }
  }

  private @Nullable LastWrites last() {
    return scope instanceof JdbcTransactions.Open open ? open.last : null;
  }

  /** The failure of the user's code, or its cause if the guard provoked it. */
  Exception explain(Exception failure) {
    return rollbackGuard == null ? failure : rollbackGuard.explain(failure);
  }

  private void closeRollbackGuard() {
    if (rollbackGuard != null) {
      rollbackGuard.close();
    }
  }

  void end() {
    ended = true;
    closeRollbackGuard();
    if (guard != null) {
      guard.expire();
    }
  }

  private void checkOpen() {
    if (ended) {
      throw new IllegalStateException(
          "the transaction has ended; use it only in the call that was given it");
    }
  }
}
