package dev.onward.bridges.table;

import dev.onward.InvalidException;
import dev.onward.Onward;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;
import javax.sql.DataSource;

/** Another database, reached inside Onward's own global transactions. */
final class Enlisted implements Database {
  private final Onward onward;
  private final DataSource pool;

  Enlisted(Onward onward, DataSource pool) {
    this.onward = onward;
    this.pool = pool;
  }

  @Override
  public <T> T transaction(Work<T> work) {
    return onward.callInTransaction(transaction -> {
      try (Connection connection = pool.getConnection()) {
        return work.run(connection);
      }
    });
  }

  /**
   * Shows by trial that the pool's writes roll back and commit with Onward's transaction. If they
   * did not, rows would be lost or handled again and again.
   */
  void prove(Database local, Ledger ledger) throws SQLException {
    String undone = Ledger.token();
    String kept = Ledger.token();
    String state = Failure.none().format();
    try {
      transaction(connection -> {
        ledger.put(connection, undone, state);
        throw new CancellationException();
      });
    } catch (CancellationException expected) {
      transaction(connection -> ledger.put(connection, kept, state));
    }
    boolean survivedRollback = local.transaction(connection -> ledger.remove(connection, undone));
    boolean survivedCommit = local.transaction(connection -> ledger.remove(connection, kept));
    if (survivedRollback || !survivedCommit) {
      throw new InvalidException(
          "the table's DataSource takes no part in Onward's transactions; give the node"
              + " JtaTransactions and this source an XA pool, or use inOwnDatabase()");
    }
  }
}
