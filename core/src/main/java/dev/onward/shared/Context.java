package dev.onward.shared;

import dev.onward.Extension;
import dev.onward.model.Composer;
import dev.onward.model.Receipts;
import dev.onward.store.Database;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What every step function is given.
 *
 * @param executor where attempts run
 * @param backgroundExecutor where the node's own blocking tasks run, which a full pool of the
 *     user's must not stop
 * @param signals how to wake the rest of the node after a commit
 */
public record Context(
    Settings settings,
    Database database,
    Catalog catalog,
    NodeClock clock,
    RandomGenerator random,
    Composer composer,
    Receipts receipts,
    Executor executor,
    Executor backgroundExecutor,
    NodeProblems problems,
    FailureLog failureLog,
    Signals signals) {

  /** The most that one kind of buffer may hold: publishes that wait, or deliveries in flight. */
  public static final long MEMORY_SHARE =
      Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 8);

  private static final Logger LOG = LoggerFactory.getLogger(Context.class);

  public long now() {
    return clock.now();
  }

  /** Runs a task on a background thread or, once the node has closed, here. */
  public void runInBackground(Runnable action) {
    try {
      backgroundExecutor.execute(action);
    } catch (RejectedExecutionException e) {
      action.run();
    }
  }

  /** Tells each extension, none of which may break the engine. */
  public void tell(Consumer<Extension> event) {
    for (Extension extension : settings.extensions()) {
      try {
        event.accept(extension);
      } catch (RuntimeException | Error e) {
        LOG.warn("Extension {} failed", extension.getClass().getName(), e);
      }
    }
  }
}
