package dev.onward.node;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A user's executor that never runs a task on the thread that submits it, as a full pool with a
 * caller-runs policy does. That thread is the engine's, so such a task goes to {@code fallback}.
 */
record AsynchronousExecutor(Executor delegate, Executor fallback) implements Executor {
  @Override
  public void execute(Runnable task) {
    AtomicReference<@Nullable Thread> submitter = new AtomicReference<>(Thread.currentThread());
    delegate.execute(() -> {
      if (Thread.currentThread().equals(submitter.get())) {
        fallback.execute(task);
      } else {
        task.run();
      }
    });
    submitter.set(null);
  }
}
