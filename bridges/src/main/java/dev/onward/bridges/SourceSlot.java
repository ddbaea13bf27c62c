package dev.onward.bridges;

import dev.onward.InvalidException;
import dev.onward.Onward;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** One source on this node: keeps its thread in line with its definition and its turn. */
final class SourceSlot {
  /** How to run a source. */
  record Plan(Source.Opener opener, boolean oneNodeAtATime) {}

  private final String name;
  private final Onward onward;
  private final SourceHealth health;
  private final Turn turn;
  private volatile @Nullable ObjectNode definition;
  private volatile @Nullable Plan plan;
  private @Nullable Plan started;
  private @Nullable SourceThread thread;

  SourceSlot(String name, Onward onward) {
    this.name = name;
    this.onward = onward;
    health = new SourceHealth(name);
    turn = new Turn(onward.registry("source-turns"), name, System::nanoTime);
  }

  /** Sets what to run. If the planner throws, this node cannot run it, and reports why. */
  void define(ObjectNode wanted, Supplier<Plan> planner) {
    if (wanted.equals(definition)) {
      return;
    }
    definition = wanted;
    health.defined(wanted);
    try {
      plan = planner.get();
    } catch (InvalidException e) {
      plan = null;
      health.failed(e);
    }
  }

  /** Removes the definition. The slot runs {@code cleanupPlan} in its place, if there is one. */
  void undefine(@Nullable Plan cleanupPlan) {
    definition = null;
    plan = cleanupPlan;
  }

  boolean isUnused() {
    return definition == null && plan == null;
  }

  boolean defined() {
    return definition != null;
  }

  SourceStatus status() {
    return health.status(SourceState.getLastGap(onward, name));
  }

  /** Starts or stops the thread, without waiting for it. Returns whether one is still there. */
  synchronized boolean step() {
    Plan wanted = plan;
    try {
      boolean run = wanted != null && (!wanted.oneNodeAtATime() || turn.take());
      if (thread != null && (!run || thread.stopping() || !Objects.equals(wanted, started))) {
        thread = thread.stop() ? null : thread;
      }
      if (thread == null) {
        if (wanted == null) {
          turn.release();
        } else if (run) {
          started = wanted;
          health.enter(SourceStatus.State.STARTING);
          thread = new SourceThread(new Intake(name, onward, health), health, wanted.opener());
        } else {
          health.enter(SourceStatus.State.STANDBY);
        }
      }
    } catch (RuntimeException e) {
      health.failed(e);
    }
    return thread != null;
  }

  /** Waits for a thread that was told to stop, and gives up the turn if it did. */
  synchronized void finish(Duration limit) throws InterruptedException {
    if (thread != null) {
      thread.join(limit);
    }
    step();
  }
}
