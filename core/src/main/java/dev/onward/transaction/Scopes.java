package dev.onward.transaction;

import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.OnwardException;
import dev.onward.Published;
import dev.onward.Transactions;
import dev.onward.UnavailableException;
import dev.onward.model.OutboxRecord;
import dev.onward.store.Database;
import dev.onward.store.OutboxTable;
import dev.onward.store.Sql;
import dev.onward.store.SqliteRollbackGuard;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Knows each thread's transaction, and runs work in it or in a new one. */
public final class Scopes {
  private static final String READ_ONLY_TRANSACTION = "25006";
  private static final String UNDEFINED_TABLE = "42P01";

  final Database database;
  private final Transactions transactions;
  private final BiFunction<Transactions.Scope, List<Message>, List<Published>> publisher;

  /** A caller's own transaction, while Onward runs code inside it. */
  @SuppressWarnings("ThreadLocalUsage") // Each node has transactions of its own.
  private final ThreadLocal<@Nullable CallerScope> lent = new ThreadLocal<>();

  /** What runs in a transaction. */
  public interface Work<T> {
    T run(OpenTransaction transaction) throws Exception;
  }

  public Scopes(
      Database database,
      Transactions transactions,
      BiFunction<Transactions.Scope, List<Message>, List<Published>> publisher) {
    this.database = database;
    this.transactions = transactions;
    this.publisher = publisher;
  }

  public Optional<Transactions.Scope> current() {
    CallerScope caller = lent.get();
    return caller != null ? Optional.of(caller) : transactions.current();
  }

  /** The transaction that is open on this connection. */
  public Transactions.Scope of(Connection connection) throws SQLException {
    Connection raw = GuardedConnection.unwrap(connection);
    Transactions.Scope current = current().orElse(null);
    return current != null && raw.equals(findConnection(current)) ? current : CallerScope.of(raw);
  }

  /** Runs the work in the thread's transaction, or in a new one if it has none. */
  public <T> T joinOrBegin(Work<T> work) throws Exception {
    Transactions.Scope current = current().orElse(null);
    return current == null ? inNew(work) : join(current, work);
  }

  /** Runs the work in this transaction, which a failure dooms. */
  public <T> T join(Transactions.Scope scope, Work<T> work) throws Exception {
    if (database.hasOneWriter() && !(scope instanceof JdbcTransactions.Open)) {
      SqliteRollbackGuard.checkTransactionIsOpen(scope.connection());
    }
    if (scope instanceof CallerScope caller) {
      return joinCaller(caller, work);
    }
    try {
      return run(scope, !(scope instanceof JdbcTransactions.Open), work);
    } catch (Exception | Error e) {
      scope.setRollbackOnly();
      throw e;
    }
  }

  /** Sets the thread's transaction aside, and runs the work in a new one. */
  public <T> T inNew(Work<T> work) throws Exception {
    if (database.hasOneWriter() && current().isPresent()) {
      throw secondWriter("a new transaction");
    }
    return lending(
        null,
        () -> transactions.inNew(() -> run(transactions.current().orElseThrow(), true, work)));
  }

  /** Writes records to the outbox in this transaction, by its commit at the latest. */
  public void write(Transactions.Scope scope, List<OutboxRecord> records) throws SQLException {
    if (scope instanceof JdbcTransactions.Open open) {
      open.last.add(records);
    } else {
      Connection connection = scope.connection();
      Sql sql = database.on(connection);
      database.checkCallerTransaction(sql, connection);
      OutboxTable.insertRecords(sql, records);
      try {
        sql.flush();
      } catch (SQLException e) {
        // With a connection that is not marked read-only, the same state means a standby server.
        if (READ_ONLY_TRANSACTION.equals(e.getSQLState()) && connection.isReadOnly()) {
          throw new InvalidException(
              "the transaction is read-only, so this call cannot write in it; make the call in a"
                  + " read-write transaction");
        }
        throw e;
      }
    }
  }

  /**
   * Runs queries on the connection of the thread's transaction, or on one snapshot if it has none.
   */
  public <T> T read(Database.Work<T> work) {
    try {
      Connection connection = findReadConnection();
      return connection == null ? database.read(work) : readOnCallerConnection(connection, work);
    } catch (SQLException e) {
      throw database.translate(e);
    }
  }

  /** A routing data source may have put the caller's transaction on a tenant's database. */
  private <T> T readOnCallerConnection(Connection connection, Database.Work<T> work) {
    try {
      return database.readOn(connection, work);
    } catch (UnavailableException e) {
      if (e.getCause() instanceof SQLException cause
          && (Database.isOtherStore(cause) || UNDEFINED_TABLE.equals(cause.getSQLState()))) {
        return database.read(work);
      }
      throw e;
    }
  }

  private @Nullable Connection findReadConnection() throws SQLException {
    Transactions.Scope scope = current().orElse(null);
    if (scope instanceof JdbcTransactions.Open open) {
      open.last.flush();
    }
    return scope == null ? null : findConnection(scope);
  }

  private static @Nullable Connection findConnection(Transactions.Scope scope) throws SQLException {
    try {
      return scope.connection();
    } catch (OnwardException _) {
      // The transaction is on another database, or can no longer be joined.
      return null;
    }
  }

  /** Refuses a write that can neither commit with the thread's transaction nor wait for its end. */
  public void refuseInTransaction() {
    if (current().isPresent()) {
      throw new InvalidException(
          "this call cannot commit or roll back with the calling thread's transaction, so it is refused inside one;"
              + " make it before the transaction or after its commit");
    }
  }

  /** Whether the scope will tell truly if what is published in it now has committed. */
  public static boolean reportsFate(Transactions.Scope scope) {
    return scope instanceof JdbcTransactions.Open open
        ? !open.last.hasSavepoint()
        : !(scope instanceof CallerScope);
  }

  public static InvalidException secondWriter(String what) {
    return new InvalidException(
        what
            + " cannot run inside another transaction on SQLite, which has one writer; do it outside the"
            + " transaction, or use PostgreSQL");
  }

  /** Runs the call, and throws what it throws, a checked exception as the cause of another. */
  public static <T> T unchecked(Callable<T> call) {
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OnwardException("interrupted", e);
    } catch (Exception e) {
      throw new OnwardException(e.toString(), e);
    }
  }

  List<Published> publish(Transactions.Scope scope, List<Message> messages) {
    return publisher.apply(scope, messages);
  }

  /** A caller's transaction cannot be doomed, so a failure undoes its own part. */
  private <T> T joinCaller(CallerScope caller, Work<T> work) throws Exception {
    Savepoint savepoint = caller.connection().setSavepoint();
    try {
      T result = lending(caller, () -> run(caller, true, work));
      caller.connection().releaseSavepoint(savepoint);
      return result;
    } catch (Exception | Error e) {
      try {
        caller.connection().rollback(savepoint);
      } catch (SQLException broken) {
        e.addSuppressed(broken);
      }
      throw e;
    }
  }

  private <T> T lending(@Nullable CallerScope scope, Callable<T> call) throws Exception {
    CallerScope outer = lent.get();
    lent.set(scope);
    try {
      return call.call();
    } finally {
      lent.set(outer);
    }
  }

  /** {@code outermost} is false where an enclosing call is known to guard the transaction. */
  private <T> T run(Transactions.Scope scope, boolean outermost, Work<T> work) throws Exception {
    OpenTransaction transaction = new OpenTransaction(this, scope, outermost);
    try {
      T result = work.run(transaction);
      transaction.checkAlive();
      return result;
    } catch (Exception e) {
      throw transaction.explain(e);
    } finally {
      transaction.end();
    }
  }
}
