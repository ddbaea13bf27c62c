package dev.onward.engine;

import dev.onward.shared.Alarm;
import dev.onward.shared.NodeClock;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that runs one step function whenever it is due. */
public final class Loop {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

  private final Thread thread;
  private final Alarm alarm;
  private volatile boolean stopped;

  public Loop(String name, NodeClock clock, Alarm alarm, LongSupplier dueAt, Runnable step) {
    this.alarm = alarm;
    thread = new Thread(() -> run(clock, dueAt, step), "onward-" + name);
    // The engine's thread keeps the JVM alive until the node is closed, as a server's would.
    thread.setDaemon(!name.equals("engine"));
  }

  public void start() {
    thread.start();
  }

  public boolean isCurrent() {
    return Thread.currentThread().equals(thread);
  }

  /** Lets its step finish, and waits for that. */
  public void stop() {
    stopped = true;
    alarm.ringBy(0);
    try {
      if (!isCurrent()) {
        thread.join(Duration.ofSeconds(40).toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run(NodeClock clock, LongSupplier dueAt, Runnable step) {
    while (!stopped) {
      try {
        if (dueAt.getAsLong() <= clock.now()) {
          step.run();
        } else {
          alarm.sleep(clock, () -> stopped ? 0 : dueAt.getAsLong());
        }
      } catch (RuntimeException | Error e) {
        LOG.error("A step of {} failed", thread.getName(), e);
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
      }
    }
  }
}
