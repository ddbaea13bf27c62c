package dev.onward.transaction;

import dev.onward.OnwardException;
import dev.onward.Transactions;
import dev.onward.UnavailableException;
import dev.onward.store.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Plain JDBC transactions, one to a thread, for a node that was given no transaction manager. */
public final class JdbcTransactions implements Transactions {
  private final Database database;

  @SuppressWarnings("ThreadLocalUsage") // Each node has transactions of its own.
  private final ThreadLocal<@Nullable Open> current = new ThreadLocal<>();

  public JdbcTransactions(Database database) {
    this.database = database;
  }

  static final class Open implements Scope, AutoCloseable {
    final LastWrites last;
    private final Database.Borrowed borrowed;
    private final List<Consumer<Boolean>> actions = new ArrayList<>();
    private boolean rollbackOnly;

    Open(Database database, Database.Borrowed borrowed) {
      this.borrowed = borrowed;
      last = new LastWrites(database, borrowed);
    }

    @Override
    public Connection connection() {
      return borrowed.connection();
    }

    @Override
    public void afterCompletion(Consumer<Boolean> action) {
      actions.add(action);
    }

    @Override
    public void setRollbackOnly() {
      rollbackOnly = true;
    }

    void abort() {
      borrowed.abort();
    }

    @Override
    public void close() throws SQLException {
      last.discard();
      borrowed.close();
    }
  }

  @Override
  public Optional<Scope> current() {
    return Optional.ofNullable(current.get());
  }

  @Override
  public <T> T inNew(Callable<T> work) throws Exception {
    Open outer = current.get();
    Open open = new Open(database, borrow());
    boolean committed = false;
    try (open) {
      current.set(open);
      T result = work.call();
      if (open.rollbackOnly) {
        throw new OnwardException(
            "the transaction was rolled back, because work that had joined it failed");
      }
      commit(open.last);
      committed = true;
      return result;
    } finally {
      current.set(outer);
      for (Consumer<Boolean> action : open.actions) {
        action.accept(committed);
      }
    }
  }

  private void commit(LastWrites last) throws SQLException {
    try {
      last.commit();
    } catch (SQLException e) {
      if (!database.isOutage(e)) {
        throw e;
      }
      throw Database.isRefusal(e)
          ? Database.unavailable(e)
          : new UnavailableException(
              Database.unavailable(e).getMessage() + "; the transaction may have committed", e);
    }
  }

  private Database.Borrowed borrow() {
    try {
      return database.borrow();
    } catch (SQLException e) {
      throw Database.unavailable(e);
    }
  }
}
