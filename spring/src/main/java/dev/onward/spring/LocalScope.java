package dev.onward.spring;

import dev.onward.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.PriorityOrdered;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** One JDBC or JPA transaction of Spring's. Used only by the transaction's thread. */
final class LocalScope implements Transactions.Scope {
  private static final Logger LOG = LoggerFactory.getLogger(LocalScope.class);
  private static final boolean JPA_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.orm.jpa.EntityManagerHolder", LocalScope.class.getClassLoader());

  final TransactionSynchronization synchronization = new Synchronization();

  private final PlatformTransactionManager manager;
  private final DataSource dataSource;
  private final SqliteWriteLock sqliteWriteLock;
  private final List<Consumer<Boolean>> actions = new ArrayList<>();
  private final boolean defaultConnectionSettings =
      !TransactionSynchronizationManager.isCurrentTransactionReadOnly()
          && TransactionSynchronizationManager.getCurrentTransactionIsolationLevel() == null;
  private Phase phase = Phase.ACTIVE;

  private enum Phase {
    ACTIVE,
    COMMITTING,
    COMPLETED,
    OUTCOME_UNKNOWN
  }

  LocalScope(
      PlatformTransactionManager manager, DataSource dataSource, SqliteWriteLock sqliteWriteLock) {
    this.manager = manager;
    this.dataSource = dataSource;
    this.sqliteWriteLock = sqliteWriteLock;
  }

  /** Whether a statement executed now would be part of this transaction. */
  boolean isActive() {
    return switch (phase) {
      case ACTIVE -> true;
      case COMMITTING -> JPA_PRESENT && isEntityTransactionActive();
      case COMPLETED, OUTCOME_UNKNOWN -> false;
    };
  }

  /** Whether another transaction can run on this one's connection. */
  boolean isConnectionReusable() {
    return phase == Phase.COMPLETED && defaultConnectionSettings;
  }

  void beginCommit() {
    phase = Phase.COMMITTING;
  }

  @Override
  public Connection connection() throws SQLException {
    return DataSourceUtils.doGetConnection(dataSource);
  }

  @Override
  public void afterCompletion(Consumer<Boolean> action) {
    actions.add(action);
  }

  @Override
  public void setRollbackOnly() {
    TransactionStatus status = manager.getTransaction(LocalTransactions.MANDATORY);
    status.setRollbackOnly();
    manager.commit(status);
  }

  /** A JPA commit runs application callbacks both before and after the database's commit. */
  private boolean isEntityTransactionActive() {
    return manager instanceof ResourceTransactionManager resourceManager
        && TransactionSynchronizationManager.getResource(resourceManager.getResourceFactory())
            instanceof EntityManagerHolder holder
        && holder.getEntityManager().getTransaction().isActive();
  }

  /** Runs before the application's synchronizations, so that they see the current phase. */
  private final class Synchronization implements TransactionSynchronization, PriorityOrdered {
    private final Map<Object, Integer> actionCountBySavepoint = new HashMap<>();
    private final List<Consumer<Boolean>> rolledBackActions = new ArrayList<>();
    private boolean aborted;

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
      actionCountBySavepoint.put(savepoint, actions.size());
    }

    @Override
    public void savepointRollback(Object savepoint) {
      List<Consumer<Boolean>> laterActions =
          actions.subList(actionCountBySavepoint.getOrDefault(savepoint, 0), actions.size());
      rolledBackActions.addAll(laterActions);
      laterActions.clear();
    }

    @Override
    public void beforeCompletion() {
      try {
        aborted = !actions.isEmpty() && Transactions.isAborted(connection());
      } catch (SQLException e) {
        LOG.debug("The connection failed before the transaction completed", e);
        aborted = true;
      }
    }

    @Override
    public void afterCommit() {
      phase = Phase.COMPLETED;
      sqliteWriteLock.release();
    }

    @Override
    public void afterCompletion(int status) {
      phase = status == STATUS_UNKNOWN ? Phase.OUTCOME_UNKNOWN : Phase.COMPLETED;
      if (status == STATUS_ROLLED_BACK) {
        sqliteWriteLock.release();
      }
      if (status == STATUS_COMMITTED && aborted) {
        LOG.warn(
            "Transaction {} reported a commit, but PostgreSQL rolled it back with its messages"
                + " because of a caught SQL error; run such a statement with PROPAGATION_NESTED",
            TransactionSynchronizationManager.getCurrentTransactionName());
      }
      rolledBackActions.forEach(action -> action.accept(false));
      actions.forEach(action -> action.accept(status == STATUS_COMMITTED && !aborted));
      rolledBackActions.clear();
      actions.clear();
    }
  }
}
