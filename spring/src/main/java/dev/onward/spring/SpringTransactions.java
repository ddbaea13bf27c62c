package dev.onward.spring;

import dev.onward.InvalidException;
import dev.onward.Transactions;
import java.util.Optional;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** Makes publishes and handlers take part in Spring's transactions: JDBC, JPA or JTA. */
public final class SpringTransactions implements Transactions {
  private static final TransactionDefinition NEW =
      new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

  private final PlatformTransactionManager manager;
  private final ThreadTransactions threadTransactions;

  /**
   * Joins the transactions of this manager, which must be that of this data source on Onward's
   * database. Under JTA it is an XA pool, and the builder needs another that does not enlist.
   */
  public SpringTransactions(PlatformTransactionManager manager, DataSource dataSource) {
    this.manager = manager;
    if (manager instanceof JtaTransactionManager jta) {
      threadTransactions = new GlobalTransactions(jta, dataSource);
    } else if (manager instanceof AbstractPlatformTransactionManager configurable
        && configurable.getTransactionSynchronization()
            == AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER) {
      throw new InvalidException(
          "the transaction manager has transactionSynchronization=SYNCHRONIZATION_NEVER, so a"
              + " publish cannot join its transactions; use the default, SYNCHRONIZATION_ALWAYS");
    } else {
      threadTransactions = LocalTransactions.observe(manager, dataSource);
    }
  }

  @Override
  public Optional<Scope> current() {
    return threadTransactions.findScope();
  }

  @Override
  public <T> T inNew(Callable<T> work) throws Exception {
    return threadTransactions.runWithIdleConnection(() -> runInNewTransaction(work));
  }

  private <T> T runInNewTransaction(Callable<T> work) throws Exception {
    TransactionStatus status = manager.getTransaction(NEW);
    T result;
    try {
      result = work.call();
    } catch (Exception | Error e) {
      try {
        manager.rollback(status);
      } catch (RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
    manager.commit(status);
    return result;
  }
}
