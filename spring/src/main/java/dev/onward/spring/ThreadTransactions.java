package dev.onward.spring;

import dev.onward.Transactions;
import java.util.Optional;
import java.util.concurrent.Callable;

/** The part of {@link SpringTransactions} that differs between local and JTA managers. */
sealed interface ThreadTransactions permits LocalTransactions, GlobalTransactions {
  /** The calling thread's active transaction, on any database. */
  Optional<Transactions.Scope> findScope();

  /** Runs {@code newTransaction}, on a connection that the thread already holds if one is idle. */
  default <T> T runWithIdleConnection(Callable<T> newTransaction) throws Exception {
    return newTransaction.call();
  }
}
