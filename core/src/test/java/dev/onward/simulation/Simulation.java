package dev.onward.simulation;

import dev.onward.InvalidException;
import dev.onward.NotFoundException;
import dev.onward.OnwardException;
import dev.onward.Outcome;
import dev.onward.UnavailableException;
import dev.onward.model.Lease;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One run: real nodes on a real store, moved by one thread in an order that the seed decides. A
 * slow or frozen call stays on the stack while the rest of the world takes steps above it.
 */
final class Simulation {
  static final long START = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
  private static final int STEPS = 160;
  private static final int DEEPEST = 3;

  final Dice dice;
  final Store store;
  final List<Plan> plans;
  final Books books;
  final Attempts attempts = new Attempts(this);
  final Clients clients;
  final Operators operators;
  final Failovers failovers = new Failovers(this);
  final RefusedValues refusedValues;
  final List<String> trace = new ArrayList<>();
  final long mostSkew;
  long now = START;
  int effects;

  private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
  private final List<Host> hosts = new ArrayList<>();
  private final List<Host> everyHost = new ArrayList<>();
  private final Duration retention;
  private final int size;
  private long outageUntil;
  private int steps;
  private int depth;
  private AssertionError failure;

  Simulation(long seed, Store store) throws SQLException {
    this.store = store;
    dice = new Dice(seed);
    plans =
        IntStream.range(0, dice.between(1, 2)).mapToObj(i -> Plan.draw("sub" + i, dice)).toList();
    books = new Books(this);
    clients = new Clients(this);
    operators = new Operators(this);
    refusedValues = new RefusedValues(this);
    size = dice.between(1, 3) + (dice.percent(50) ? 1 : 0);
    retention = dice.percent(30) ? Duration.ofSeconds(3) : Duration.ofDays(7);
    mostSkew = dice.oneOf(List.of(0, 0, 0, 50, 400, 4_000));
  }

  void run() {
    try {
      fillCluster();
      Stream.of(Fault.values()).filter(fault -> dice.percent(60)).forEach(faults::add);
      note(plans + " " + faults + " skew " + mostSkew + " retention " + retention);
      while (steps < STEPS) {
        step();
      }
      new DrainPhase(this).run();
    } finally {
      everyHost.forEach(Host::halt);
    }
  }

  /** Whether this fault happens here. */
  boolean strikes(Fault fault, Host host) {
    boolean strikes = failure == null && faults.contains(fault) && dice.percent(fault.percent);
    if (strikes) {
      note(fault + " on " + host);
    }
    return strikes;
  }

  /** What the target says to an attempt. */
  Outcome outcome(Host host) {
    if (now < outageUntil) {
      return Outcome.unavailable("down");
    }
    if (!faults.contains(Fault.FAILED_ATTEMPT) || !dice.percent(Fault.FAILED_ATTEMPT.percent)) {
      return Outcome.done();
    }
    String error =
        strikes(Fault.REFUSED_ERROR_TEXT, host) ? RefusedValues.ERROR_MARKER : "declined";
    return dice.oneOf(
        List.of(
            Outcome.retry(error),
            Outcome.retry(error).after(Duration.ofMillis(700)),
            Outcome.unavailable(error),
            Outcome.park(error)));
  }

  boolean canNestSteps() {
    return depth < DEEPEST && steps < STEPS;
  }

  List<Host> getHosts() {
    return List.copyOf(hosts);
  }

  void stopFaults() {
    note("faults stop");
    faults.clear();
    outageUntil = 0;
    hosts.forEach(Host::heal);
    fillCluster();
  }

  /** Lets the world go on, for at least so long, before the calling code does. */
  void meanwhile(String why, long millis) {
    if (canNestSteps()) {
      books.check();
      note(why + " {");
      depth++;
      now += millis;
      for (int left = dice.between(2, 30); left > 0; left--) {
        step();
      }
      depth--;
      note("}");
    }
  }

  /** The engine catches what a handler throws, so the first failure is kept to be thrown again. */
  void require(boolean holds, Supplier<String> otherwise) {
    if (!holds && failure == null) {
      failure = new AssertionError(otherwise.get());
    }
    if (failure != null) {
      throw failure;
    }
  }

  void note(String event) {
    if (failure == null) {
      trace.add((now - START) + " " + event);
    }
  }

  Host owner(Lease lease) {
    return everyHost.stream().filter(host -> host.owns(lease)).findAny().orElseThrow();
  }

  private void step() {
    steps++;
    List<Host> awake = hosts.stream().filter(Host::isAwake).toList();
    int roll = dice.between(0, 99);
    if (roll < 14 || (awake.isEmpty() && roll < 70)) {
      now += dice.between(1, dice.oneOf(List.of(5, 30, 30, 150, 150, 1_200, 4_000)));
    } else if (roll < 17 || awake.isEmpty()) {
      fillCluster();
    } else {
      Host host = dice.oneOf(awake);
      act(
          host,
          () -> {
            if (strikes(Fault.FAILOVER, host)) {
              failovers.advance(host);
            } else if (roll < 26) {
              clients.publish(host);
            } else if (roll < 29 && strikes(Fault.OPERATOR, host)) {
              operators.operate(host);
            } else if (roll < 31 && strikes(Fault.OPERATOR, host)) {
              operators.cancelMessage(host);
            } else if (roll < 35) {
              afflict(host);
            } else if (roll < 41) {
              clients.pull(host);
              host.onward.step();
            } else if (roll >= 50 || !clients.settle(host)) {
              work(host);
            }
          });
    }
  }

  private void work(Host host) {
    if (host.tasks.isEmpty() || dice.percent(25)) {
      host.onward.step();
    } else {
      dice.removeOne(host.tasks).run();
    }
  }

  private void afflict(Host host) {
    Fault fault =
        dice.oneOf(
            List.of(
                Fault.CRASH,
                Fault.SHUTDOWN,
                Fault.PAUSE,
                Fault.SKEW,
                Fault.OUTAGE,
                Fault.REFUSED_ROUND));
    if (strikes(fault, host)) {
      switch (fault) {
        case CRASH -> host.dead = true;
        case PAUSE -> host.pausedUntil = now + dice.between(100, 15_000);
        case SKEW -> host.skew = dice.between((int) -mostSkew, (int) mostSkew);
        case OUTAGE -> outageUntil = now + dice.between(100, 8_000);
        case REFUSED_ROUND -> refusedValues.toggleRounds();
        default -> {
          host.closing = true;
          host.onward.close();
          host.dead = true;
        }
      }
    }
  }

  void fillCluster() {
    hosts.removeIf(host -> host.dead);
    while (hosts.size() < size) {
      Host host = new Host(this, "node" + everyHost.size());
      hosts.add(host);
      everyHost.add(host);
      note(host + " starts");
      act(host, () -> host.start(retention));
      host.dead |= host.onward == null;
    }
  }

  /** Runs one action, which a fault may cut short, and then the checks. */
  void act(Host host, Runnable action) {
    try {
      action.run();
    } catch (UnavailableException | NotFoundException e) {
      note(host + ": " + e.getMessage());
    } catch (InvalidException e) {
      require(refusedValues.refusesAnyRounds(), e::toString);
      note(host + ": the call is refused");
    } catch (OnwardException e) {
      require(
          e.getCause() instanceof SQLException cause && "08006".equals(cause.getSQLState()),
          e::toString);
    }
    if (host.dead) {
      host.halt();
    }
    books.check();
    attempts.retireLapsed();
    require(true, () -> "");
  }
}
