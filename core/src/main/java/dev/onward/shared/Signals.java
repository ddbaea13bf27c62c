package dev.onward.shared;

import java.util.concurrent.atomic.AtomicBoolean;

/** The wake-ups within one node. Each is a hint; polling is the guarantee. */
public final class Signals {
  /** Wakes the thread that appends and dispatches. */
  public final Alarm engine = new Alarm();

  /** Wakes the thread that starts paced attempts and ends overdue ones. */
  public final Alarm timer = new Alarm();

  /** Wakes the thread that polls. */
  public final Alarm watcher = new Alarm();

  private final AtomicBoolean append = new AtomicBoolean();
  private volatile long expectedAt;

  /** Says that the outbox has committed rows, or that a group's deadline has passed. */
  public void append() {
    if (!append.get()) {
      append.set(true);
      engine.ringBy(0);
    }
  }

  public boolean appendWanted() {
    return append.get();
  }

  public boolean takeAppend() {
    return append.get() && append.getAndSet(false);
  }

  /** Says that the outbox has rows whose commit this node will not see. */
  public void expectOutbox(long now) {
    expectedAt = now;
    watcher.ringBy(now + 2);
  }

  /** When rows were last expected. */
  public long expectedAt() {
    return expectedAt;
  }
}
