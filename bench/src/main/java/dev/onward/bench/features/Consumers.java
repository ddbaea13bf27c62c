package dev.onward.bench.features;

import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Load;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;

/** Threads that repeat a step, such as a pull and its settlement, until the run ends. */
final class Consumers {
  /** The most deliveries that a step takes. */
  static final int BATCH = 500;

  /** How long a step waits for any. */
  static final Duration WAIT = Duration.ofMillis(200);

  private static final int THREADS = 2;

  private Consumers() {}

  static void start(Trial trial, Trial.Work step) {
    AtomicBoolean stopped = new AtomicBoolean();
    FutureTask<Boolean> all =
        new FutureTask<>(() -> {
          Load.inParallel(
              THREADS,
              thread -> {
                while (!stopped.get()) {
                  step.run();
                }
              });
          return true;
        });
    new Thread(all).start();
    AutoCloseable stop =
        () -> {
          stopped.set(true);
          all.get();
        };
    trial.closing(stop);
  }
}
