package dev.onward.server.api;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** Threads for the calls that block. Work that would wait long for one is refused instead. */
final class Workers implements AutoCloseable {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private final ThreadPoolExecutor pool;

  Workers(String name, int threads, int queue) {
    AtomicInteger count = new AtomicInteger();
    pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(queue),
            task -> {
              Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
  }

  /** An action that runs the route on one of these threads. */
  Route.Action blocking(Function<Call, Reply> route) {
    return call -> supply(() -> route.apply(call));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each stage's outcome is passed to the result.
  <T> CompletableFuture<T> supply(Supplier<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    Runnable task =
        () -> {
          if (turn.complete(true)) {
            result.completeAsync(work, Runnable::run);
          }
        };
    try {
      pool.execute(task);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(Problem.overloaded());
    }
    turn.completeOnTimeout(false, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)
        .thenAccept(started -> {
          if (!started) {
            pool.remove(task);
            result.completeExceptionally(Problem.overloaded());
          }
        });
    return result;
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
