package dev.onward.spring;

import static java.util.Objects.requireNonNull;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * An XA pool as the engine needs it. The engine commits its own work, also on a caller's thread, so
 * that thread's global transaction is suspended until the connection is closed. Some pools enlist a
 * connection only when it is used, so suspending it just to take one would not do.
 */
final class UnenlistedDataSource extends DelegatingDataSource {
  private final TransactionManager manager;

  UnenlistedDataSource(DataSource pool, JtaTransactionManager spring) {
    super(pool);
    manager = GlobalTransactions.getJakartaManager(spring);
  }

  /** Refuses a pool on which a message would not commit and roll back with a global transaction. */
  static void checkEnlistment(DataSource pool, JtaTransactionManager spring) {
    if (!enlists(new JdbcTemplate(pool), spring)) {
      throw new InvalidException(
          "Onward's DataSource does not take part in the JtaTransactionManager's transactions, so"
              + " a message could not commit with one; set onward.data-source to an XA pool on"
              + " PostgreSQL that is tied to that manager");
    }
  }

  /** A pool that does not enlist is in autocommit, or else never sees the manager's commit. */
  private static boolean enlists(JdbcTemplate jdbc, JtaTransactionManager spring) {
    ConnectionCallback<Boolean> unfit =
        connection ->
            connection.getAutoCommit()
                || !connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
    TransactionTemplate trial = new TransactionTemplate(spring);
    trial.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    Optional<Long> id =
        trial.execute(status ->
            jdbc.execute(unfit)
                ? Optional.empty()
                : Optional.ofNullable(jdbc.queryForObject("SELECT txid_current()", Long.class)));
    return id.isPresent()
        && "committed".equals(jdbc.queryForObject("SELECT txid_status(?)", String.class, id.get()));
  }

  @Override
  public Connection getConnection() throws SQLException {
    Transaction suspended = suspend();
    if (suspended == null) {
      return super.getConnection();
    }
    try {
      return resumingOnClose(super.getConnection(), suspended);
    } catch (SQLException | RuntimeException | Error e) {
      resume(suspended);
      throw e;
    }
  }

  private Connection resumingOnClose(Connection connection, Transaction suspended) {
    AtomicBoolean closed = new AtomicBoolean();
    return (Connection)
        Proxy.newProxyInstance(
            UnenlistedDataSource.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (self, method, arguments) -> {
              try {
                return method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              } finally {
                if (method.getName().equals("close") && !closed.getAndSet(true)) {
                  resume(suspended);
                }
              }
            });
  }

  private @Nullable Transaction suspend() throws SQLException {
    try {
      return manager.suspend();
    } catch (SystemException e) {
      throw new SQLException("the global transaction could not be suspended", e);
    }
  }

  /** Unchecked, because the engine passes over an SQLException from closing a connection. */
  private void resume(Transaction suspended) {
    try {
      manager.resume(suspended);
    } catch (InvalidTransactionException | SystemException e) {
      throw new OnwardException(
          "the global transaction could not be resumed; roll it back and begin another", e);
    }
  }
}
