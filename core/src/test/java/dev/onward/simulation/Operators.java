package dev.onward.simulation;

import dev.onward.Onward;
import dev.onward.ParkedFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Operators' actions on subscriptions, messages and parked deliveries. */
final class Operators {
  private static final int MAX_CREATED_SUBSCRIPTIONS = 4;

  private final Simulation world;
  private final Dice dice;
  private final List<Plan> createdPlans = new ArrayList<>();

  private enum Action {
    PAUSE,
    RESUME,
    RETRY_ALL,
    RETRY_ONE,
    DISCARD,
    CHANGE,
    REPLAY
  }

  Operators(Simulation world) {
    this.world = world;
    dice = world.dice;
  }

  /** The plans of the subscriptions that operators have created, including lost ones. */
  List<Plan> getCreatedPlans() {
    return createdPlans;
  }

  void createSubscription(Host host) {
    if (createdPlans.size() < MAX_CREATED_SUBSCRIPTIONS) {
      Plan plan = Plan.drawWithoutHandler("created" + createdPlans.size(), dice);
      createdPlans.add(plan);
      world.note(host + " creates " + plan);
      putSubscription(host, plan);
    }
  }

  void operate(Host host) {
    Onward onward = host.onward;
    Account account = dice.oneOf(List.copyOf(world.books.accounts()));
    Plan plan = account.plan;
    ParkedFilter parked = ParkedFilter.ALL.subscription(plan.name());
    Action action = dice.percent(12) ? Action.RESUME : dice.oneOf(List.of(Action.values()));
    world.note(host + " is told to " + action + " " + plan.name());
    switch (action) {
      case PAUSE -> onward.subscriptions().pause(plan.name());
      case RESUME -> onward.subscriptions().resume(plan.name());
      case RETRY_ALL -> onward.parked().retryAll(parked, dice.percent(50), count -> {});
      case RETRY_ONE ->
          onward
              .parked()
              .search(parked, 1, null)
              .items()
              .forEach(one -> onward.parked().retry(one.id()));
      case DISCARD -> {
        world.books.discardedSubscriptions.add(plan.name());
        onward.parked().discardAll(parked, count -> {});
      }
      case CHANGE -> putSubscription(host, plan);
      case REPLAY -> replayMessages(host, account);
    }
  }

  /** Cancels a recent message: directly, or in a transaction that commits or rolls back. */
  void cancelMessage(Host host) {
    List<String> ids = world.clients.getPublishedIds();
    if (ids.isEmpty()) {
      return;
    }
    String id = ids.get(Math.max(0, ids.size() - dice.between(1, 8)));
    TransactionMode mode = TransactionMode.draw(world, host);
    world.note(host + " cancels " + world.clients.getBody(id) + ", " + mode);
    if (mode != TransactionMode.ROLLBACK) {
      world.books.cancelled.add(id);
    }
    List<Account> accounts = List.copyOf(world.books.accounts());
    List<Runnable> checks =
        accounts.stream().map(account -> account.commands.prepareCancel(id)).toList();
    mode.call(host, () -> host.onward.messages().cancel(id));
    for (int index = 0; index < accounts.size(); index++) {
      mode.runWhenApplied(world, accounts.get(index), checks.get(index));
    }
  }

  private void replayMessages(Host host, Account account) {
    Instant since = Instant.ofEpochMilli(world.now - dice.oneOf(List.of(300, 3_000)));
    account.commands.runReplay(
        world.books.getHead(),
        () -> {
          host.onward.subscriptions().replay(account.plan.name(), since, null, dice.percent(50));
          world.books.check();
        });
  }

  private void putSubscription(Host host, Plan plan) {
    Duration firstWait = Duration.ofMillis(dice.between(1, 900));
    host.onward.subscriptions().put(new Targets(world, host).subscription(plan, firstWait));
  }
}
