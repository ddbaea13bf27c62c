package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.Outcome;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.UnavailableException;
import dev.onward.model.Batch;
import dev.onward.model.Lease;
import dev.onward.model.Positions;
import dev.onward.model.Progress;
import dev.onward.model.Task;
import dev.onward.model.Times;
import dev.onward.model.Tries;
import dev.onward.model.Verdict;
import dev.onward.shared.Context;
import dev.onward.store.MetaTable;
import dev.onward.work.Finished;
import dev.onward.work.Item;
import dev.onward.work.RunQueue;
import dev.onward.work.StartPermits;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One subscription's part of one transaction: settle what has finished, sweep, and lease up to this
 * node's free capacity. Nothing starts, and nothing is forgotten, until it has committed.
 */
final class Round {
  /** How long to leave a subscription whose work could not be taken, in milliseconds. */
  private static final long BACK_OFF = 20;

  /** How long to wait for other nodes' slots, if no change to them is noticed sooner. */
  private static final long NO_SLOTS = 1_000;

  private static final long ROUND_BYTES = 16 << 20;
  private static final long LEAST_BYTES = 256 << 10;

  private final Dispatcher dispatcher;
  private final Context context;
  private final Lane lane;
  private final Ledger ledger;
  private final Set<Long> transactionLaneIds;
  private final Progress progress;
  private final Subscription policy;
  private final Lease lease;
  private final long now;

  private final List<Item> items = new ArrayList<>();
  private List<Pullers.Puller> pullers = List.of();
  private boolean backlogRemains;
  private long notBefore;
  private int slots;
  private StartPermits.Grant grant = StartPermits.Grant.UNLIMITED;

  /** Whether the store has an earlier state of the lease than this node committed. */
  private final boolean leaseRolledBack;

  /** {@code transactionLaneIds} are the lanes that have a round in the same transaction. */
  Round(Dispatcher dispatcher, Lane lane, Ledger ledger, Set<Long> transactionLaneIds) {
    this.transactionLaneIds = transactionLaneIds;
    this.dispatcher = dispatcher;
    this.lane = lane;
    this.ledger = ledger;
    context = ledger.context;
    progress = ledger.progress;
    policy = ledger.definition.subscription();
    now = ledger.now;
    Lease stored = progress.leases.get(lane.token);
    leaseRolledBack = stored != null && stored.round < lane.committedRound;
    lane.unsure |= stored == null || stored.altered;
    lease = stored == null ? new Lease(lane.token, new Positions()) : stored;
    progress.leases.put(lane.token, lease);
  }

  void run(List<Batch> fresh) throws SQLException {
    lane.sweepAt.set(Times.NEVER);
    lane.readyAt.set(Times.NEVER);
    BacklogReader backlog =
        new BacklogReader(ledger, lane, dispatcher.cache, lane.backlog.getAndSet(false), fresh);
    Sweeper sweeper = new Sweeper(ledger);
    settle(sweeper);
    sweep(sweeper);
    if (progress.breaker.isOpen() && !lane.breakerOpen) {
      lane.queue.withdraw();
    }
    pullers = lane.pullers.claim(ledger.definition.name());
    lease.solitary &= lease.positions.size() > 0;
    lease.unordered &= lease.positions.size() > 0;
    ledger.flush();
    take(backlog);
    lease.unordered |= !policy.ordered() && !items.isEmpty();
    backlogRemains = backlog.remains();

    int calls = policy.ordered() ? lane.queue.held() + items.size() : lease.positions.size();
    slots = policy.isPull() ? 0 : Math.min(slots, calls);
    lease.slots = lane.queue.restrict(slots);
    lease.renewedAt = now;
    lease.altered = false;
    lease.solitary &= lease.positions.size() > 0;
    lane.solitary = lease.solitary;
    if (lease.positions.size() == 0 && lease.slots == 0 && lease.keys.isEmpty()) {
      progress.leases.remove(lane.token);
    }
    if (progress.leases.isEmpty() && !backlogRemains && progress.readyAt > now) {
      progress.breaker.recovered();
    }
  }

  /** Starts what was leased. Returns whether the round changed anything. */
  boolean committed() {
    dispatcher.weigh(lane, policy.isPull() ? List.of() : items, lane.unsettled);
    lane.unsettled = List.of();
    lane.unsure = false;
    lane.committedRound = lane.rounds;
    lane.breakerOpen = progress.breaker.isOpen();
    lane.version = progress.version;
    lane.notBefore = notBefore;
    if (backlogRemains) {
      lane.backlog.set(true);
    }
    lane.queue.reported();
    lane.queue.add(policy.isPull() ? List.of() : items, grant, slots, now + Lease.TRUSTED_FOR);
    if (policy.isPull()) {
      lane.pullers.serve(pullers, items, context.now());
    } else {
      // Polls from before the target was changed end empty.
      lane.pullers.serve(pullers, List.of(), Times.NEVER);
    }
    lane.expect(progress, dispatcher.startedAt);
    if (!lane.expiring.isEmpty()) {
      lane.sweepBy(0);
    }
    // Leases that have lapsed are left alone for a moment after an outage.
    if (now < dispatcher.recoversFrom() && lane.sweepAt.get() <= now && progress.deadlineAt > now) {
      lane.sweepAt.set(now + 10 * BACK_OFF);
    }
    return ledger.committed(lane);
  }

  /** Its polls fail in an outage, and otherwise wait for the round to be run again alone. */
  void failed(RuntimeException failure) {
    if (failure instanceof UnavailableException || lane.isolated) {
      lane.pullers.fail(pullers, failure);
    } else {
      lane.pullers.serve(pullers, List.of(), context.now());
    }
  }

  /**
   * Settles what the lease still holds. An outcome for anything else is stale, and changes nothing.
   */
  private void settle(Sweeper sweeper) throws SQLException {
    if (lease.round == lane.unsettledRound && !lane.unsettled.isEmpty()) {
      // That commit took effect after all, and may have leased the same positions again.
      lane.unsettled.forEach(finished -> finished.item().disown());
    }
    if (lease.altered) {
      progress.cancelRequested.stream()
          .filter(lease.positions::contains)
          .forEach(position -> lane.queue.isWaiting(position, true));
    }
    RunQueue.Report report = lane.queue.report();
    lane.unsettled =
        lane.unsettled.isEmpty()
            ? report.finished()
            : Stream.concat(lane.unsettled.stream(), report.finished().stream()).toList();
    // A commit can end during the query, so those that must have a marker are listed before it.
    List<Item> committedItems =
        lane.unsettled.stream().map(Finished::item).filter(Item::isCommitted).toList();
    Map<Long, Outcome> committed = readMarkers();
    if (leaseRolledBack || lacksMarker(committedItems, committed)) {
      // The items may come from later states of these deliveries, or from other messages.
      context.problems().reportLostCommits();
      lane.queue.getUnreportedItems().forEach(Item::disown);
      lane.unsettled.forEach(finished -> finished.item().disown());
      lane.unsure = true;
    }
    lane.unsettledRound = lease.round = ++lane.rounds;

    ledger.touch(lease.keys);
    lease.keys = report.keys();
    List<Finished> current = new ArrayList<>(lane.unsettled.size());

    for (Finished finished : lane.unsettled) {
      Task task = finished.item().task;
      if (finished.item().isOrphan() || !lease.positions.remove(task.position())) {
        ledger.touch(task);
        // The lease keeps the position if the cancel that disowned the item did not commit.
        lane.unsure |= lease.positions.contains(task.position());
        if (finished.item().order != null && finished.freesKey()) {
          // A callback came first, and may have failed what the queue takes for a success.
          lane.queue.withdraw(finished.item().order);
        }
        continue;
      }
      current.add(finished);
    }

    // The breaker counts failures in a row, so outcomes are applied in the order that they came.

    for (Finished finished : current) {
      Task task = finished.item().task;
      Outcome marked =
          committed.isEmpty() || isSuccess(finished) ? null : committed.get(task.position());
      if (marked != null) {
        ledger.attempted(task, marked, Tries.attempt(marked, now, now));
      } else if (finished.outcome() == null) {
        ledger.handBack(task);
      } else {
        ledger.attempted(task, finished.outcome(), requireNonNull(finished.attempt()));
      }
    }
    if (lane.unsure) {
      reconcile(lane.queue.getUnreportedItems(), sweeper);
    }
  }

  /** The markers of the results that claim a commit, and of those that may have missed one. */
  private Map<Long, Outcome> readMarkers() throws SQLException {
    return ledger.committedOutcomes(
        lane.unsettled.stream()
            .filter(finished -> finished.item().isCommitted() || !isSuccess(finished))
            .map(finished -> finished.item().task)
            .toList());
  }

  /** Whether the store has lost a handler's transaction that this node saw commit. */
  private boolean lacksMarker(List<Item> committedItems, Map<Long, Outcome> markers) {
    return ledger.marks
        && committedItems.stream()
            .anyMatch(item ->
                !item.isOrphan()
                    && lease.positions.contains(item.task.position())
                    && !markers.containsKey(item.task.position()));
  }

  private static boolean isSuccess(Finished finished) {
    return finished.outcome() != null && !Verdict.failed(finished.outcome());
  }

  /** Disowns the items that the lease has lost, and hands back the positions that have no item. */
  private void reconcile(List<Item> held, Sweeper sweeper) throws SQLException {
    Positions known = new Positions();
    for (Item item : held) {
      if (!item.isOrphan() && lease.positions.contains(item.task.position())) {
        known.add(item.task.position());
      } else {
        item.disown();
      }
    }
    List<Long> unknown =
        lease.positions.stream().filter(position -> !known.contains(position)).boxed().toList();
    if (!unknown.isEmpty()) {

      List<Task> tasks = ledger.leasedAt(unknown);
      unknown.forEach(lease.positions::remove);

      sweeper.withoutCommitted(tasks).forEach(ledger::handBack);
    }
  }

  private void sweep(Sweeper sweeper) throws SQLException {
    for (Lease other : List.copyOf(progress.leases.values())) {
      if (other.token != lane.token && hasLapsed(other)) {
        sweeper.recover(other);
      }
    }
    sweeper.sweepPending();
    List<Long> expiring = List.copyOf(lane.expiring);
    if (!expiring.isEmpty()) {
      expiring.forEach(lane.expiring::remove);
      sweeper.sweepBacklog(expiring, dispatcher.cache);
    }
  }

  private boolean hasLapsed(Lease other) throws SQLException {
    if (now < Math.max(other.lapsesAt(dispatcher.startedAt), dispatcher.recoversFrom())) {
      return false;
    }
    // Its node may have followed a jump of the database's clock that this one has yet to see.
    long asked = System.nanoTime();
    context.clock().follow(MetaTable.readClock(ledger.sql), asked);
    return context.now() >= dispatcher.recoversFrom();
  }

  private void take(BacklogReader backlog) throws SQLException {
    if (!dispatcher.takes(ledger.definition)) {
      lane.lowWater = -1;
      lane.width = 0;
      // A round that committed as the pause or close came may have queued more since.
      lane.queue.withdraw();
      return;
    }
    RateLimiter limiter =
        new RateLimiter(policy.rate().orElse(null), progress, lane.queue.findLastPermit(now), now);
    Budget budget = policy.isPull() ? pullBudget() : pushBudget();
    limiter.grant(lane.queue.countMissingPermits(slots, !lane.unsettled.isEmpty()));
    if (progress.breaker.isOpen()) {
      budget.allowance = now < progress.breaker.allowsAt() ? 0 : Math.min(1, budget.allowance);
    }
    // Once order is turned on, whatever was leased before may be of any key.
    if (policy.ordered()
        && progress.leases.values().stream()
            .anyMatch(each -> each.unordered && each.positions.size() > 0)) {
      budget.allowance = 0;
    }
    boolean full = budget.allowance <= 0;
    budget.allowance = Math.min(budget.allowance, limiter.countAvailable());

    boolean mayRunAlone = lane.queue.held() == 0 && !dispatcher.anySolitary(lane);
    Picker picker = new Picker(ledger, lease, budget, backlog, mayRunAlone);
    boolean asked = budget.size() > 0 && (backlog.remains() || progress.readyAt <= now);
    if (asked) {
      picker.pick();
    }
    if (lane.isolated) {
      ledger.flush();
    }
    for (Task task : picker.picked) {
      if (!ledger.wasRefused(task)) {
        items.add(new Item(task, ledger.definition, context.receipts(), now));
      }
    }
    limiter.grant(items.size());
    grant = policy.isPull() ? StartPermits.Grant.UNLIMITED : limiter.getGrant();
    boolean unmet = backlog.remains() || progress.readyAt <= now;
    boolean stuck = unmet && !picker.advanced() && (asked || budget.bytes <= 0);
    long wait =
        full && !progress.breaker.isOpen()
            ? NO_SLOTS
            : stuck || (full && now >= progress.breaker.allowsAt()) ? BACK_OFF : 0;
    notBefore =
        Math.max(
            wait == 0 ? 0 : now + wait,
            Math.max(limiter.getNextGrantTime(), progress.breaker.allowsAt()));
  }

  private Budget pullBudget() {
    lane.lowWater = 0;
    Budget budget = new Budget();
    budget.room = pullers.stream().mapToInt(puller -> puller.max).sum();
    budget.allowance = (int) (policy.concurrency() - progress.count(State.RUNNING));
    budget.bytes = ROUND_BYTES / 2;
    return budget;
  }

  private Budget pushBudget() {
    int others = progress.leases.values().stream().mapToInt(each -> each.slots).sum() - lease.slots;
    slots =
        Math.max(
            0,
            Math.min(
                progress.breaker.concurrency(policy.concurrency()) - others,
                dispatcher.workers.of(lane, transactionLaneIds)));
    int width = (int) Math.min(100_000, (long) slots * lane.maxBatch);
    int window = progress.breaker.isRecovering() ? width : lane.queue.window(width);
    lane.width = width;
    lane.lowWater = window / 2;

    Budget budget = new Budget();
    budget.room = window - lane.queue.held();
    budget.idle = width - lane.queue.active();
    budget.allowance = slots == 0 || lease.solitary ? 0 : Integer.MAX_VALUE;
    long freed =
        lane.unsettled.stream().mapToLong(finished -> finished.item().task.entry().weight()).sum();
    long mine = lane.weight - freed;
    long share =
        Math.min(Context.MEMORY_SHARE / 2 - mine, Context.MEMORY_SHARE - dispatcher.weight + freed);
    budget.bytes = Math.min(ROUND_BYTES, Math.max(share, LEAST_BYTES - mine));
    return budget;
  }
}
