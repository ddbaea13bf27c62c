package dev.onward.spring;

import dev.onward.InvalidException;
import dev.onward.Transactions;
import dev.onward.jta.JtaTransactions;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the thread's JTA transaction, whether Spring or a {@code UserTransaction} began it. */
final class GlobalTransactions implements ThreadTransactions {
  /** Tells the callbacks of a completed JTA transaction from another manager's transaction. */
  private static final TransactionSynchronization JTA_MARKER = new TransactionSynchronization() {};

  private final JtaTransactions jta;

  GlobalTransactions(JtaTransactionManager manager, DataSource xaPool) {
    DataSource threadBound =
        new DelegatingDataSource(xaPool) {
          // Shares the connection with JdbcTemplate, so that both use one XA branch.
          @Override
          public Connection getConnection() throws SQLException {
            return DataSourceUtils.doGetConnection(xaPool);
          }
        };
    jta = new JtaTransactions(getJakartaManager(manager), threadBound);
    manager.addListener(
        new TransactionExecutionListener() {
          @Override
          public void beforeCommit(TransactionExecution transaction) {
            if (TransactionSynchronizationManager.isSynchronizationActive()) {
              TransactionSynchronizationManager.registerSynchronization(JTA_MARKER);
            }
          }
        });
  }

  static TransactionManager getJakartaManager(JtaTransactionManager manager) {
    TransactionManager jakartaManager = manager.getTransactionManager();
    if (jakartaManager == null) {
      throw new InvalidException(
          "the JtaTransactionManager cannot suspend a transaction; give it a"
              + " jakarta.transaction.TransactionManager, and not only a UserTransaction");
    }
    return jakartaManager;
  }

  @Override
  public Optional<Transactions.Scope> findScope() {
    return jta.current().or(() -> ForeignScope.find().filter(_ -> !isAfterCommit()));
  }

  private static boolean isAfterCommit() {
    return TransactionSynchronizationManager.getSynchronizations().contains(JTA_MARKER);
  }
}
