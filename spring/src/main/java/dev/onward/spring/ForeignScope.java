package dev.onward.spring;

import dev.onward.InvalidException;
import dev.onward.Transactions;
import java.sql.Connection;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A transaction that another database's manager began. No write of Onward's can join it. */
final class ForeignScope implements Transactions.Scope {
  private ForeignScope() {}

  /** The thread's transaction, given that it has none on Onward's database. */
  static Optional<Transactions.Scope> find() {
    return TransactionSynchronizationManager.isActualTransactionActive()
            && TransactionSynchronizationManager.isSynchronizationActive()
        ? Optional.of(new ForeignScope())
        : Optional.empty();
  }

  @Override
  public Connection connection() {
    throw createRefusal();
  }

  @Override
  public void afterCompletion(Consumer<Boolean> action) {
    throw createRefusal();
  }

  @Override
  public void setRollbackOnly() {
    throw createRefusal();
  }

  private static InvalidException createRefusal() {
    return new InvalidException(
        "this thread's transaction is not on Onward's database, so this call cannot commit with"
            + " it; set onward.data-source and onward.transaction-manager, make the call outside"
            + " the transaction, or use publishAsync");
  }
}
