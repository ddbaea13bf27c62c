package dev.onward.simulation;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Extension;
import dev.onward.Handler;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.TargetType;
import dev.onward.UnavailableException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** One host's handlers and senders, which fail, dawdle and die as the dice say. */
final class Targets implements TargetType, Extension {
  /** Enough steps for a node to renew its lease while the shorter timeout passes. */
  private static final int TIMEOUT_STEP_COUNT = 4;

  private final Simulation world;
  private final Host host;

  Targets(Simulation world, Host host) {
    this.world = world;
    this.host = host;
  }

  Subscription subscription(Plan plan, Duration firstWait) {
    Subscription policy = plan.policy(firstWait);
    Subscription whole =
        switch (plan.kind()) {
          case PULL -> policy.target(Target.PULL);
          case SENDER -> policy.target(new Target(name(), JsonNodeFactory.instance.objectNode()));
          case SINGLE, BATCH, WHOLE_BATCH ->
              policy.handler(
                  new Handler(
                      String.class,
                      plan.kind() == Plan.Kind.SINGLE ? 1 : 4,
                      plan.maxWait(),
                      plan.kind() == Plan.Kind.WHOLE_BATCH,
                      (bodies, deliveries) -> handle(plan, deliveries)));
        };
    return plan.transactional() ? whole.transactional() : whole;
  }

  /** Time passes before a handler's transaction and after it, where a process holds no lock. */
  @Override
  public List<Outcome> handling(List<Delivery> deliveries, Callable<List<Outcome>> call)
      throws Exception {
    host.checkAlive();
    Attempts.Call attempt = world.attempts.start(host, deliveries);
    try {
      dawdle(attempt);
      List<Outcome> outcomes = call.call();
      for (int i = 0; i < outcomes.size(); i++) {
        world.attempts.answer(deliveries.get(i), outcomes.get(i));
      }
      dawdle(attempt);
      return outcomes;
    } finally {
      world.attempts.end(attempt);
    }
  }

  @Override
  public void attempted(Delivery delivery, Attempt attempt) {
    world.attempts.recordTimeout(delivery);
  }

  @Override
  public String name() {
    return "simulated";
  }

  @Override
  public ObjectNode prepare(ObjectNode given, ObjectNode stored) {
    return given;
  }

  @Override
  public ObjectNode mask(ObjectNode stored) {
    return stored;
  }

  @Override
  public Sender open(Subscription subscription, int maxBody) {
    return this::send;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Ending a call cannot fail.
  private CompletableFuture<Outcome> send(Delivery delivery) {
    Attempts.Call attempt = world.attempts.start(host, List.of(delivery));
    CompletableFuture<Outcome> response = new CompletableFuture<>();
    response.whenComplete((outcome, cancelled) -> world.attempts.end(attempt));
    boolean defers = world.dice.percent(20);
    if (defers) {
      world.clients.owe(delivery);
    }
    host.tasks.add(
        new Runnable() {
          @Override
          public void run() {
            if (world.strikes(Fault.SLOW_HANDLER, host)) {
              host.tasks.add(this);
              return;
            }
            if (defers && !response.isDone() && world.strikes(Fault.EARLY_EXTENSION, host)) {
              world.act(host, () -> world.clients.extendEarly(attempt, delivery));
            }
            Outcome outcome = defers ? Outcome.deferred() : world.outcome(host);
            world.attempts.answer(delivery, outcome);
            world.attempts.end(attempt);
            response.complete(outcome);
          }
        });
    return response;
  }

  private List<Outcome> handle(Plan plan, List<Delivery> deliveries) throws SQLException {
    world.attempts.checkHandlerStart(deliveries.getFirst());
    List<Outcome> outcomes = new ArrayList<>();
    for (Delivery delivery : deliveries) {
      if (world.books.of(plan.name()).isPoison(Attempts.position(delivery))) {
        world.note("poison kills " + host);
        host.dead = true;
        host.checkAlive();
      }
      if (plan.transactional()) {
        try (PreparedStatement insert =
            delivery
                .transaction()
                .connection()
                .prepareStatement("INSERT INTO effect VALUES (?, ?, ?, ?)")) {
          insert.setInt(1, ++world.effects);
          insert.setString(2, plan.name());
          insert.setLong(3, Attempts.position(delivery));
          insert.setBytes(4, delivery.body());
          insert.executeUpdate();
        }
      }
      Outcome outcome = world.outcome(host);
      if (outcome.kind() != Outcome.Kind.DONE
          && (plan.kind() == Plan.Kind.WHOLE_BATCH || world.dice.percent(20))) {
        throw outcome.kind() == Outcome.Kind.UNAVAILABLE
            ? new UnavailableException("down")
            : new IllegalStateException(outcome.detail().orElseThrow());
      }
      outcomes.add(outcome);
    }
    return outcomes;
  }

  private void dawdle(Attempts.Call call) {
    if (world.strikes(Fault.CRASH_IN_HANDLER, host)) {
      host.dead = true;
    } else if (world.strikes(Fault.FREEZE_IN_HANDLER, host)) {
      host.freeze();
    } else if (world.strikes(Fault.SLOW_HANDLER, host)) {
      world.meanwhile(host + " is slow", world.dice.oneOf(List.of(0, 0, 2_500)));
    } else if (world.canNestSteps() && world.strikes(Fault.HANDLER_TIMEOUT, host)) {
      blockUntilTimeout(call);
    }
    host.checkAlive();
  }

  /** Blocks past the timeout while its node runs, then wraps the interrupt or ignores it. */
  private void blockUntilTimeout(Attempts.Call call) {
    long durationMillis = call.account.plan.timeout().toMillis() + 2 * world.mostSkew;
    for (int step = 0; step < TIMEOUT_STEP_COUNT; step++) {
      world.now += Math.ceilDiv(durationMillis, TIMEOUT_STEP_COUNT);
      world.act(host, host.onward::step);
      host.checkAlive();
    }
    call.first.timedOut = true;
    world.meanwhile(host + " runs on after its timeout", 0);
    host.checkAlive();
    if (world.dice.percent(75)) {
      throw new IllegalStateException("the handler was interrupted", new InterruptedException());
    }
  }
}
