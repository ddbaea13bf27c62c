package dev.onward.jta;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import dev.onward.Transactions;
import dev.onward.UnavailableException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes publishes and transactional handlers take part in the global (XA) transactions of the
 * application's transaction manager, which also does all recovery.
 */
public final class JtaTransactions implements Transactions {
  private final TransactionManager manager;
  private final DataSource enlisting;
  private final Map<Transaction, Global> joined = new ConcurrentHashMap<>();

  /**
   * Joins this manager's transactions.
   *
   * @param enlisting a pool on Onward's database whose connections enlist in the calling thread's
   *     transaction, as an application server's and Agroal's do
   */
  public JtaTransactions(TransactionManager manager, DataSource enlisting) {
    this.manager = manager;
    this.enlisting = enlisting;
  }

  @Override
  public Optional<Scope> current() {
    try {
      Transaction transaction = manager.getTransaction();
      // A committed one is still the thread's during its callbacks. One that rolled back counts,
      // since its owner may not know of the time-out yet, and must not publish outside it.
      if (transaction == null || transaction.getStatus() == Status.STATUS_COMMITTED) {
        return Optional.empty();
      }
      Global known = joined.get(transaction);
      return Optional.of(known != null ? known : new Global(transaction));
    } catch (SystemException e) {
      throw failed(e);
    }
  }

  @Override
  public <T> T inNew(Callable<T> work) throws Exception {
    Transaction outer = manager.suspend();
    try {
      manager.begin();
      T result;
      try {
        result = work.call();
      } catch (Exception | Error e) {
        rollBack(e);
        throw e;
      }
      manager.commit();
      return result;
    } finally {
      if (outer != null) {
        manager.resume(outer);
      }
    }
  }

  private void rollBack(Throwable cause) {
    try {
      manager.rollback();
    } catch (SystemException | RuntimeException e) {
      cause.addSuppressed(e);
    }
  }

  private static UnavailableException failed(SystemException e) {
    return new UnavailableException("the transaction manager failed: " + e, e);
  }

  /** One global transaction. A time-out ends it on one of the manager's threads. */
  private final class Global implements Scope, Synchronization {
    private static final Logger LOG = LoggerFactory.getLogger(JtaTransactions.class);

    private final Transaction transaction;
    private final Queue<Consumer<Boolean>> actions = new ConcurrentLinkedQueue<>();
    private @Nullable Connection connection;

    Global(Transaction transaction) {
      this.transaction = transaction;
    }

    @Override
    public Connection connection() throws SQLException {
      join();
      // A framework that shares the handle may have closed it. The branch stays enlisted.
      if (connection == null || connection.isClosed()) {
        connection = open();
      }
      return connection;
    }

    private Connection open() throws SQLException {
      Connection opened = enlisting.getConnection();
      actions.add(committed -> close(opened));
      if (opened.getAutoCommit()) {
        throw new InvalidException(
            "the DataSource given to JtaTransactions did not enlist its connection in the global"
                + " transaction; give an XA pool that is tied to the transaction manager");
      }
      return opened;
    }

    @Override
    public void afterCompletion(Consumer<Boolean> action) {
      join();
      actions.add(action);
    }

    private void join() {
      try {
        if (joined.putIfAbsent(transaction, this) == null) {
          transaction.registerSynchronization(this);
        }
      } catch (RollbackException | IllegalStateException e) {
        joined.remove(transaction);
        throw new OnwardException(
            "the global transaction has timed out, ended or been marked for rollback, so nothing"
                + " more can join it; roll it back and begin another",
            e);
      } catch (SystemException e) {
        joined.remove(transaction);
        throw failed(e);
      }
    }

    @Override
    public void setRollbackOnly() {
      try {
        if (transaction.getStatus() == Status.STATUS_ACTIVE) {
          transaction.setRollbackOnly();
        }
      } catch (SystemException e) {
        throw failed(e);
      }
    }

    /** Keeps the other resources from committing without Onward's aborted branch. */
    @Override
    public void beforeCompletion() {
      try {
        if (connection != null && Transactions.isAborted(connection())) {
          LOG.warn(
              "A caught SQL error has aborted the branch on Onward's database, so the global"
                  + " transaction is rolled back; to recover from an SQL error, use a new"
                  + " transaction");
          setRollbackOnly();
        }
      } catch (SQLException e) {
        LOG.warn("The connection to Onward's database failed before the global commit", e);
        setRollbackOnly();
      }
    }

    @Override
    public void afterCompletion(int status) {
      joined.remove(transaction);
      actions.forEach(action -> action.accept(status == Status.STATUS_COMMITTED));
    }

    private static void close(Connection connection) {
      try {
        connection.close();
      } catch (SQLException e) {
        LOG.warn("A connection could not be returned to its XA pool", e);
      }
    }
  }
}
