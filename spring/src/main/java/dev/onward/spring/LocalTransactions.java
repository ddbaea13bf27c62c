package dev.onward.spring;

import dev.onward.Transactions;
import java.sql.Connection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Finds the thread's JDBC or JPA transaction. Spring's thread-local flags cannot: they also report
 * a transaction that has committed, and one that another manager began inside it.
 */
final class LocalTransactions implements ThreadTransactions, TransactionExecutionListener {
  static final TransactionDefinition MANDATORY =
      new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_MANDATORY);

  private final PlatformTransactionManager manager;
  private final DataSource dataSource;
  private final SqliteWriteLock sqliteWriteLock;

  /** By connection holder, which stays bound to the thread until after the last callback. */
  private final Map<Object, LocalScope> scopes = Collections.synchronizedMap(new WeakHashMap<>());

  private LocalTransactions(PlatformTransactionManager manager, DataSource dataSource) {
    this.manager = manager;
    this.dataSource = dataSource;
    sqliteWriteLock = new SqliteWriteLock(dataSource);
  }

  static LocalTransactions observe(PlatformTransactionManager manager, DataSource dataSource) {
    LocalTransactions transactions = new LocalTransactions(manager, dataSource);
    if (manager instanceof ConfigurableTransactionManager configurable) {
      configurable.addListener(transactions);
    }
    return transactions;
  }

  @Override
  public Optional<Transactions.Scope> findScope() {
    Object holder = TransactionSynchronizationManager.getResource(dataSource);
    LocalScope scope = holder == null ? null : scopes.get(holder);
    if (scope != null) {
      return scope.isActive() ? Optional.of(scope) : Optional.empty();
    }
    // Another manager of the same DataSource began it, or it is older than this listener.
    Optional<Transactions.Scope> unobserved = ForeignScope.find();
    return unobserved.isPresent() && holder != null && canParticipate()
        ? Optional.of(registerScope(holder))
        : unobserved;
  }

  /**
   * In a completion callback the thread still holds its connection, so a new JDBC transaction takes
   * that one. A JPA transaction cannot without sharing the earlier persistence context.
   */
  @Override
  public <T> T runWithIdleConnection(Callable<T> newTransaction) throws Exception {
    Object holder = TransactionSynchronizationManager.getResource(dataSource);
    LocalScope scope = holder == null ? null : scopes.get(holder);
    if (!(manager instanceof DataSourceTransactionManager)
        || scope == null
        || !scope.isConnectionReusable()) {
      return newTransaction.call();
    }
    Connection connection = scope.connection();
    // What earlier callbacks wrote must not roll back with the new transaction.
    connection.commit();
    Object completedHolder = TransactionSynchronizationManager.unbindResource(dataSource);
    TransactionSynchronizationManager.bindResource(dataSource, new ConnectionHolder(connection));
    try {
      return newTransaction.call();
    } finally {
      TransactionSynchronizationManager.unbindResource(dataSource);
      TransactionSynchronizationManager.bindResource(dataSource, completedHolder);
    }
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    Object holder = TransactionSynchronizationManager.getResource(dataSource);
    if (failure == null && transaction.isNewTransaction() && holder != null) {
      registerScope(holder);
    }
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    LocalScope scope = scopes.get(TransactionSynchronizationManager.getResource(dataSource));
    if (scope != null && transaction.isNewTransaction()) {
      scope.beginCommit();
    }
  }

  private LocalScope registerScope(Object holder) {
    LocalScope scope = new LocalScope(manager, dataSource, sqliteWriteLock);
    TransactionSynchronizationManager.registerSynchronization(scope.synchronization);
    scopes.put(holder, scope);
    return scope;
  }

  private boolean canParticipate() {
    try {
      // For a participant, commit only ends its participation.
      manager.commit(manager.getTransaction(MANDATORY));
      return true;
    } catch (IllegalTransactionStateException _) {
      return false;
    }
  }
}
