package dev.onward.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs seeds, and reports one that fails with its trace and the way to run it again. */
final class Seeds {
  /** Chooses the seeds in place of a test's own, as in {@code 17} or {@code 1-20000}. */
  static final String PROPERTY = "onward.seeds";

  private static final int MOST_FAILURES = 5;

  private Seeds() {}

  static void run(TestDatabase.Kind kind, long first, long last) throws Exception {
    String[] range = System.getProperty(PROPERTY, first + "-" + last).split("-", -1);
    List<AssertionError> failures = new ArrayList<>();
    for (long seed = Long.parseLong(range[0]);
        seed <= Long.parseLong(range[range.length - 1]) && failures.size() < MOST_FAILURES;
        seed++) {
      try {
        trace(kind, seed);
      } catch (AssertionError e) {
        failures.add(e);
      }
    }
    assertThat(failures).isEmpty();
  }

  /**
   * Runs one seed, and returns all that happened. An error in the engine's log fails it too, as
   * does a report of lost commits without a failover.
   */
  static List<String> trace(TestDatabase.Kind kind, long seed) throws Exception {
    PrintStream err = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    try (Store store = new Store(kind)) {
      Simulation simulation = new Simulation(seed, store);
      FutureTask<Void> run = new FutureTask<>(simulation::run, null);
      System.setErr(new PrintStream(log, true, UTF_8));
      new Uninterruptible(run).start();
      try {
        run.get(5, TimeUnit.MINUTES);
        assertThat(log.toString(UTF_8)).doesNotContain("[simulation] ERROR");
        if (simulation.failovers.getEpoch() == 0) {
          assertThat(log.toString(UTF_8)).doesNotContain("lost commits");
        }
      } catch (ExecutionException | TimeoutException | AssertionError e) {
        List.copyOf(simulation.trace).forEach(System.out::println);
        Throwable cause = e instanceof ExecutionException ? e.getCause() : e;
        throw new AssertionError(
            "seed "
                + seed
                + " on "
                + kind
                + " (replay it with -D"
                + PROPERTY
                + "="
                + seed
                + "): "
                + cause,
            cause);
      }
      return simulation.trace;
    } finally {
      System.setErr(err);
    }
  }

  /** It plays every worker, so an interrupt that is meant for one must not hit the others. */
  private static final class Uninterruptible extends Thread {
    Uninterruptible(Runnable run) {
      super(run, "simulation");
      setDaemon(true);
    }

    @Override
    public void interrupt() {}
  }
}
