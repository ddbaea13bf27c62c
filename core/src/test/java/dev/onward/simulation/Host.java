package dev.onward.simulation;

import dev.onward.ManualOnward;
import dev.onward.OnwardBuilder;
import dev.onward.model.Lease;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/** One life of one process: a real node, with its clock, its workers' queue and its wire. */
final class Host implements Store.Wire {
  final String name;
  final List<Runnable> tasks = new ArrayList<>();
  ManualOnward onward;
  long skew;
  long pausedUntil;

  /** Whether it is stopped in the middle of a call that is still on the stack. */
  boolean frozen;

  boolean dead;
  boolean closing;

  /** Whether its next commit fails, as on a connection to a server that has stopped. */
  boolean connectionBroken;

  int connectionFailureCount;

  /** The failover epoch of its latest commit. */
  int lastCommitEpoch;

  private final Simulation world;
  private final Set<Long> tokens = new HashSet<>();

  /** Ends the handler that a process was running when it died. */
  static final class Death extends Error {
    private static final long serialVersionUID = 1;

    Death() {
      super("the process is dead", null, false, false);
    }
  }

  Host(Simulation world, String name) {
    this.world = world;
    this.name = name;
  }

  void start(Duration retention) {
    Dice own = new Dice(world.dice.any());
    Targets targets = new Targets(world, this);
    OnwardBuilder builder =
        world
            .store
            .builder(this)
            .clock(() -> Instant.ofEpochMilli(world.now + skew))
            .random(() -> {
              long drawn = own.any();
              tokens.add(drawn >>> 1);
              return drawn;
            })
            .executor(tasks::add)
            .workers(world.dice.oneOf(List.of(1, 2, 4, 64)))
            .retention(retention)
            .targetType(targets)
            .extension(targets);
    world.plans.forEach(
        plan -> builder.subscribe(targets.subscription(plan, Duration.ofMillis(100))));
    onward = builder.startManual();
  }

  boolean isAwake() {
    return onward != null && !dead && !frozen && pausedUntil <= world.now;
  }

  boolean owns(Lease lease) {
    return tokens.contains(lease.token);
  }

  void heal() {
    pausedUntil = 0;
    skew = 0;
    connectionBroken = false;
  }

  void halt() {
    dead = true;
    if (onward != null) {
      onward.halt();
    }
  }

  void checkAlive() {
    if (dead) {
      throw new Death();
    }
  }

  /** Stops where it is, while the rest of the world goes on. */
  void freeze() {
    frozen = true;
    world.meanwhile(this + " freezes", world.dice.oneOf(List.of(0, 3_500, 11_000)));
    frozen = false;
  }

  @Override
  public Object commit(Callable<Object> commit) throws Exception {
    if (dead || connectionBroken || world.strikes(Fault.COMMIT_REFUSED, this)) {
      connectionBroken = false;
      connectionFailureCount++;
      throw new SQLException("the connection broke before the commit", "08006");
    }
    Object result = commit.call();
    world.books.stale = true;
    lastCommitEpoch = world.failovers.getEpoch();
    if (world.strikes(Fault.CRASH_AT_COMMIT, this)) {
      dead = true;
    } else if (world.strikes(Fault.FREEZE_AT_COMMIT, this)) {
      long committedAt = world.now;
      freeze();
      if (world.now > committedAt) {
        world.attempts.rateChecker.recordSlowCommit();
      }
    }
    if (dead || world.strikes(Fault.COMMIT_UNANSWERED, this)) {
      connectionFailureCount++;
      throw new SQLException("the connection broke after the commit", "08006");
    }
    return result;
  }

  @Override
  public String toString() {
    return name;
  }
}
