package dev.onward.simulation;

import dev.onward.UnavailableException;
import java.util.function.Supplier;

/** Whether an API call runs in the caller's transaction, and how that transaction ends. */
enum TransactionMode {
  NONE,
  COMMIT,
  ROLLBACK;

  static TransactionMode draw(Simulation world, Host host) {
    return !world.strikes(Fault.CALL_IN_TRANSACTION, host)
        ? NONE
        : world.dice.percent(40) ? ROLLBACK : COMMIT;
  }

  /** Returns the result of {@code call}. {@code ROLLBACK} throws {@link UnavailableException}. */
  <T> T call(Host host, Supplier<T> call) {
    return this == NONE
        ? call.get()
        : host.onward.callInTransaction(_ -> {
          T result = call.get();
          if (this == ROLLBACK) {
            throw new UnavailableException("the caller rolls back");
          }
          return result;
        });
  }

  /** Runs {@code check} when the command of a call that has returned must have been applied. */
  void runWhenApplied(Simulation world, Account account, Runnable check) {
    world.books.check();
    if (this == NONE) {
      check.run();
    } else {
      account.commands.runAfterOutbox(check);
    }
  }
}
