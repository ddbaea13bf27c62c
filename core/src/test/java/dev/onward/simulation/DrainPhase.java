package dev.onward.simulation;

import dev.onward.ManualOnward;
import dev.onward.ParkedFilter;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The end of a run: the faults stop, and each delivery must finish. */
final class DrainPhase {
  /** The breaker's longest wait and a lapsed lease; less than the minute between full surveys. */
  private static final long MAX_STALL_MILLIS = 50_000;

  private static final int MAX_ITERATIONS = 4_000;
  private static final long MIN_STEP_MILLIS = 10;
  private static final long MAX_STEP_MILLIS = 1_500;

  private final Simulation world;
  private final Books books;

  DrainPhase(Simulation world) {
    this.world = world;
    books = world.books;
  }

  void run() {
    world.stopFaults();
    if (world.refusedValues.refusesAnyRounds()) {
      runUntil("the refused subscription is not isolated and reported", this::isRefusalIsolated);
      world.refusedValues.allowRounds();
    }
    runUntil(
        "it does not drain",
        () -> books.isOutboxEmpty() && books.accounts().stream().allMatch(Account::isDrained));
    world.store.database.read(sql -> {
      for (Account account : books.accounts()) {
        account.checkEnd(sql);
      }
      return true;
    });
  }

  /** Whether the other subscriptions have drained, and health names the one that cannot. */
  private boolean isRefusalIsolated() {
    return books.accounts().stream()
        .allMatch(account ->
            account.isDrained()
                // Parked deliveries cannot be retried, and may leave a round nothing to write.
                || (isRefused(account) && (!account.parked.isEmpty() || isReported(account))));
  }

  private boolean isReported(Account account) {
    return world.getHosts().stream()
        .flatMap(host -> host.onward.operations().health().problems().stream())
        .anyMatch(problem ->
            problem.contains('"' + account.plan.name() + '"') && problem.contains("suspended"));
  }

  private boolean isRefused(Account account) {
    return world.refusedValues.refusesRounds(account.plan.name());
  }

  private void runUntil(String failureMessage, BooleanSupplier condition) {
    for (Account account : List.copyOf(books.accounts())) {
      Host host = world.getHosts().getFirst();
      world.act(host, () -> host.onward.subscriptions().resume(account.plan.name()));
    }
    long stallStart = Math.max(world.now, world.failovers.getDetectionDeadline());
    long stepMillis = MIN_STEP_MILLIS;
    for (int iteration = 0;
        !books.publishes.findUnstored().isEmpty() || !condition.getAsBoolean();
        iteration++) {
      int attemptCount = world.attempts.count();
      world.getHosts().forEach(host -> world.act(host, () -> runHost(host)));
      world.fillCluster();
      boolean retried = retryParked();
      boolean attempted = world.attempts.count() > attemptCount;
      stallStart = attempted ? Math.max(stallStart, world.now) : stallStart;
      stepMillis =
          attempted || retried ? MIN_STEP_MILLIS : Math.min(MAX_STEP_MILLIS, stepMillis * 3);
      world.now = Math.min(world.now + stepMillis, findNextPermitTime());
      world.require(
          world.now - stallStart < MAX_STALL_MILLIS && iteration < MAX_ITERATIONS,
          () ->
              failureMessage
                  + ": "
                  + books.accounts()
                  + ", unstored="
                  + books.publishes.findUnstored());
    }
  }

  private void runHost(Host host) {
    world.clients.pull(host);
    if (host.onward.step()) {
      books.check();
      host.onward.step();
    }
    while (!host.dead && !host.tasks.isEmpty()) {
      world.dice.removeOne(host.tasks).run();
    }
    while (!host.dead && world.clients.settle(host)) {
      books.check();
    }
  }

  private boolean retryParked() {
    Host host = world.getHosts().getFirst();
    List<Account> accounts =
        books.accounts().stream()
            .filter(account -> !account.parked.isEmpty() && !isRefused(account))
            .toList();
    for (Account account : accounts) {
      ParkedFilter filter = ParkedFilter.ALL.subscription(account.plan.name());
      world.act(host, () -> host.onward.parked().retryAll(filter, false, count -> {}));
    }
    return !accounts.isEmpty();
  }

  /** A permit expires, so the clock must not pass the timer of a node that holds one. */
  private long findNextPermitTime() {
    return world.getHosts().stream()
        .filter(this::holdsPermit)
        .map(host -> host.onward)
        .map(ManualOnward::nextDue)
        .mapToLong(due ->
            Math.max(
                world.now + MIN_STEP_MILLIS, due.map(Instant::toEpochMilli).orElse(Long.MAX_VALUE)))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private boolean holdsPermit(Host host) {
    return books.accounts().stream()
        .filter(account -> account.plan.rate() > 0 && !isRefused(account))
        .flatMap(account -> account.progress.leases.values().stream())
        .anyMatch(host::owns);
  }
}
