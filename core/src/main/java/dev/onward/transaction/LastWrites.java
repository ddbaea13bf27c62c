package dev.onward.transaction;

import dev.onward.model.OutboxRecord;
import dev.onward.store.Database;
import dev.onward.store.OutboxTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A few outbox rows that wait to go with their transaction's commit, which saves a round trip.
 * {@link GuardedConnection} sends them before the user's code next reaches the database, so a
 * savepoint or a query finds them where they were published.
 */
final class LastWrites {
  private static final int MOST = 8;

  private final Database database;
  private final Database.Borrowed borrowed;
  private final List<OutboxRecord> waiting = new ArrayList<>();
  private boolean exposed;
  private boolean savepoint;

  /** Why rows were refused after their publishes had returned. The transaction must not commit. */
  private @Nullable SQLException failure;

  LastWrites(Database database, Database.Borrowed borrowed) {
    this.database = database;
    this.borrowed = borrowed;
  }

  synchronized void add(List<OutboxRecord> records) throws SQLException {
    if (exposed || waiting.size() + records.size() > MOST) {
      flush();
      insert(records).flush();
    } else {
      waiting.addAll(records);
    }
  }

  synchronized void flush() throws SQLException {
    try {
      if (!waiting.isEmpty()) {
        take().flush();
      }
    } catch (SQLException e) {
      failure = e;
      throw e;
    }
  }

  /** Says that the user's code can reach the connection unseen, so nothing may wait from now on. */
  synchronized void expose() {
    exposed = true;
  }

  /** Says that part of the transaction may be undone, and the rest commit. */
  synchronized void savepointSet() {
    savepoint = true;
  }

  synchronized boolean hasSavepoint() {
    return savepoint;
  }

  synchronized void commit() throws SQLException {
    if (failure != null) {
      throw failure;
    }
    borrowed.commit(take());
  }

  synchronized void discard() {
    waiting.clear();
  }

  private Sql take() {
    Sql sql = insert(waiting);
    waiting.clear();
    return sql;
  }

  private Sql insert(List<OutboxRecord> records) {
    Sql sql = database.on(borrowed.connection());
    OutboxTable.insertRecords(sql, records);
    return sql;
  }
}
