package dev.onward.simulation;

import dev.onward.Delivery;
import dev.onward.Outcome;
import dev.onward.model.Entry;
import dev.onward.model.Lease;
import dev.onward.work.Item;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks each attempt, as it starts, against its time, its key's order and the limits. */
final class Attempts {
  final RateChecker rateChecker;

  private final Simulation world;

  /** The calls that count against their subscription's concurrency. */
  private final List<Call> running = new ArrayList<>();

  /** The calls that have not returned, whether or not they have timed out. */
  private final List<Call> unreturned = new ArrayList<>();

  private final IdentityHashMap<Delivery, Call> firstCalls = new IdentityHashMap<>();

  /** What targets have accepted. A failover does not roll this back. */
  private final Set<AcceptedDelivery> accepted = new HashSet<>();

  private int callCount;

  private record AcceptedDelivery(String subscription, long position, String messageId) {}

  /** One call to a target. */
  static final class Call {
    Host host;
    Account account;
    List<Long> positions;
    List<String> keys;
    long start;

    /** The call with the whole batch, of which this one may be a part. */
    Call first;

    /** The failover epoch in which it was leased, or -1 for any earlier than the current one. */
    int epoch;

    boolean timedOut;
    int handlerRunCount;
    long leaseRenewedAt;

    /** Whether its node renewed its lease so late that another node may have taken it over. */
    boolean leaseExpired;
  }

  Attempts(Simulation world) {
    this.world = world;
    rateChecker = new RateChecker(world);
  }

  static long position(Delivery delivery) {
    return ((Item) delivery).task.position();
  }

  int count() {
    return callCount;
  }

  Call start(Host host, List<Delivery> deliveries) {
    world.books.check();
    retireLapsed();
    String subscription = deliveries.getFirst().subscription();
    Call call = new Call();
    call.host = host;
    call.account = world.books.of(subscription);
    call.positions = deliveries.stream().map(Attempts::position).toList();
    call.keys = deliveries.stream().map(Delivery::key).flatMap(Optional::stream).toList();
    call.start = world.now;
    call.first = firstCalls.getOrDefault(deliveries.getFirst(), call);
    deliveries.forEach(delivery -> firstCalls.put(delivery, call.first));
    boolean isFirst = call.first.equals(call);
    call.epoch = isFirst ? findLeaseEpoch(call, subscription) : call.first.epoch;
    callCount++;
    world.note(
        host
            + " starts "
            + subscription
            + " "
            + call.positions
            + deliveries.stream().map(delivery -> delivery.key().orElse("-")).toList()
            + (isStale(call) ? ", leased before the failover" : ""));
    requireNotTimedOut(call);
    call.first.handlerRunCount = 0;
    if (isStale(call)) {
      return call;
    }
    world.require(call.account != null, () -> "the store has no subscription " + subscription);
    checkDeliveries(call, deliveries);
    checkKeysAreIdle(call);
    for (long position : isFirst ? call.positions : List.<Long>of()) {
      call.account.commands.checkStart(host, position);
      rateChecker.checkStart(call.account, host);
    }
    call.leaseExpired = !isLeased(call);
    unreturned.add(call);
    if (isLeased(call)) {
      running.add(call);
      long runningCount =
          running.stream().filter(other -> other.account.equals(call.account)).count();
      call.account.require(
          runningCount <= call.account.plan.concurrency(),
          () -> runningCount + " calls run at once");
    }
    retireLapsed();
    return call;
  }

  /** Whether it was leased before a failover, so that the store may have no record of that. */
  boolean isStale(Call call) {
    return call.epoch < world.failovers.getEpoch();
  }

  /** Records that the engine has ended the attempt. If its call still runs, that is a timeout. */
  void recordTimeout(Delivery delivery) {
    Call first = firstCalls.get(delivery);
    if (first != null) {
      first.timedOut = true;
    }
  }

  /** The handler's first run belongs to the call itself, however late an extension makes it. */
  void checkHandlerStart(Delivery delivery) {
    Call first = firstCalls.get(delivery);
    if (first.handlerRunCount++ > 0) {
      requireNotTimedOut(first);
    }
  }

  private void requireNotTimedOut(Call call) {
    world.require(
        !call.first.timedOut,
        () -> "a handler call for " + call.positions + " starts from a call that timed out");
  }

  void answer(Delivery delivery, Outcome outcome) {
    world.note(
        delivery.subscription() + " " + position(delivery) + " is answered " + outcome.kind());
    if (outcome.kind() == Outcome.Kind.DONE) {
      accepted.add(
          new AcceptedDelivery(delivery.subscription(), position(delivery), delivery.id()));
    }
  }

  /** Whether the target has accepted the message that the store has at this position. */
  boolean isAccepted(Account account, long position) {
    return accepted.contains(
        new AcceptedDelivery(account.plan.name(), position, account.routed.get(position).id()));
  }

  void end(Call call) {
    running.remove(call);
    unreturned.remove(call);
  }

  /** A failover loses the record of the slots, keys and permits that are in use. */
  void resetLimits() {
    running.clear();
    unreturned.clear();
    rateChecker.reset();
  }

  /** No limit can bind a call that has outlived its lease or its time-out. */
  void retireLapsed() {
    running.removeIf(call ->
        call.host.dead
            || !isLeased(call)
            || world.now - call.first.start + 2 * world.mostSkew
                >= call.account.plan.timeout().toMillis());
    unreturned.removeIf(call -> call.host.dead);
    for (Call call : unreturned) {
      call.leaseExpired |= call.leaseRenewedAt > 0 && isOverdue(call.leaseRenewedAt);
      call.account.progress.leases.values().stream()
          .filter(call.host::owns)
          .forEach(lease -> call.leaseRenewedAt = lease.renewedAt);
      call.leaseExpired |= isOverdue(call.leaseRenewedAt);
    }
  }

  private boolean isOverdue(long leaseRenewedAt) {
    return world.now + world.mostSkew - leaseRenewedAt >= Lease.TRUSTED_FOR;
  }

  private int findLeaseEpoch(Call call, String subscription) {
    int epoch = call.host.lastCommitEpoch;
    for (long position : call.positions) {
      epoch = world.failovers.consumeStaleLease(call.host, subscription, position) ? -1 : epoch;
    }
    return epoch;
  }

  private void checkDeliveries(Call call, List<Delivery> deliveries) {
    Account account = call.account;
    for (int i = 0; i < deliveries.size(); i++) {
      long position = call.positions.get(i);
      Entry entry = account.routed.get(position);
      account.require(
          entry != null && Arrays.equals(entry.body(), deliveries.get(i).body()),
          () -> position + " has another's body");
      account.require(entry.due() <= world.now + world.mostSkew, () -> position + " is early");
      List<Long> ahead = call.positions.subList(0, i);
      for (long holder : account.holders(position)) {
        account.require(
            isAccepted(account, holder) || ahead.contains(holder),
            () -> position + " starts before " + holder + " of its key is settled");
      }
    }
  }

  /** Nothing fences a plain handler, so its key stays blocked until its call returns. */
  private void checkKeysAreIdle(Call call) {
    Plan plan = call.account.plan;
    if (!plan.ordered() || plan.transactional() || !plan.hasHandler()) {
      return;
    }
    for (Call other : unreturned) {
      call.account.require(
          !other.account.equals(call.account)
              || other.keys.stream().noneMatch(call.keys::contains)
              || (!other.host.equals(call.host) && (other.leaseExpired || !isLeased(call))),
          () ->
              "%s starts while the call of its key for %s runs on %s, timedOut=%s"
                  .formatted(call.positions, other.positions, other.host, other.first.timedOut));
    }
  }

  static boolean isLeased(Call call) {
    return call.positions.stream()
        .allMatch(position ->
            call.account.progress.leaseOf(position).filter(call.host::owns).isPresent());
  }
}
