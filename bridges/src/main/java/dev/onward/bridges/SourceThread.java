package dev.onward.bridges;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs one source until it is stopped, and connects it again whenever it fails. */
final class SourceThread {
  private static final Duration FIRST_WAIT = Duration.ofMillis(100);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private final Intake intake;
  private final SourceHealth health;
  private final Source.Opener opener;
  private final Thread thread;

  SourceThread(Intake intake, SourceHealth health, Source.Opener opener) {
    this.intake = intake;
    this.health = health;
    this.opener = opener;
    thread = new Thread(this::run, "onward-source-" + intake.name());
    thread.setDaemon(true);
    thread.start();
  }

  /** Asks it to stop after the batch in hand, and returns whether it has. */
  boolean stop() {
    intake.stop();
    return !thread.isAlive();
  }

  boolean stopping() {
    return !intake.running();
  }

  void join(Duration limit) throws InterruptedException {
    TimeUnit.NANOSECONDS.timedJoin(thread, limit.toNanos());
  }

  private void run() {
    Duration wait = FIRST_WAIT;
    while (intake.running()) {
      try (Source source = opener.open(intake)) {
        while (intake.running()) {
          source.step();
          if (intake.running()) {
            health.enter(SourceStatus.State.RUNNING);
          }
          wait = FIRST_WAIT;
        }
      } catch (Throwable failure) { // Even after an Error, a source must not die unseen.
        if (intake.running()) {
          health.failed(failure);
        }
      }
      intake.pause(wait);
      wait = Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
    }
  }
}
