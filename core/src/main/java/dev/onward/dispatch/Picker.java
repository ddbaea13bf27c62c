package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.Outcome;
import dev.onward.State;
import dev.onward.model.Definition;
import dev.onward.model.Lease;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Progress;
import dev.onward.model.Task;
import dev.onward.model.Times;
import dev.onward.model.Tries;
import dev.onward.store.ActionTable;
import dev.onward.store.PendingTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what one round takes, sharing its budget between pending rows and the backlog. This is
 * where order per key is kept: a delivery is taken only if every earlier one of its key is settled,
 * or is ahead of it in this node's own lease.
 */
final class Picker {
  /** After this many lapsed leases in a row, a message runs alone. */
  static final int ALONE_AFTER = 2;

  /** The most deliveries that one round moves from the backlog to rows of their own. */
  private static final int MOST_SET_ASIDE = 2_048;

  /** How long a busy key may stop the reading of the backlog, before its messages are set aside. */
  private static final long PATIENCE = 100;

  /** A read that takes this many is flowing, whatever stopped it. */
  private static final int FLOWING = 256;

  private final Ledger ledger;
  private final Definition definition;
  private final Progress progress;
  private final Lease lease;
  private final Budget budget;
  private final BacklogReader backlog;
  private final boolean mayRunAlone;
  private final boolean pull;
  private final long now;

  /** Keys that gained a pending row in this round. */
  private final Set<String> held = new HashSet<>();

  /** Messages that must not start, because their cancel has committed and is yet to be applied. */
  private final Map<UUID, OutboxRecord.Cancel> unappliedCancels = new HashMap<>();

  final List<Task> picked = new ArrayList<>();
  private int setAside;

  /**
   * Retries may be all that keeps the workers busy, and must not hide the keys that could succeed.
   */
  private boolean tookRetry;

  private boolean metBusyKey;
  private boolean stopped;

  Picker(Ledger ledger, Lease lease, Budget budget, BacklogReader backlog, boolean mayRunAlone) {
    this.ledger = ledger;
    this.lease = lease;
    this.budget = budget;
    this.backlog = backlog;
    this.mayRunAlone = mayRunAlone;
    definition = ledger.definition;
    progress = ledger.progress;
    pull = definition.subscription().isPull();
    now = ledger.now;
  }

  /** Whether it moved anything, so that another round may move more. */
  boolean advanced() {
    return (!picked.isEmpty() || setAside > 0) && !stopped;
  }

  void pick() throws SQLException {
    if (progress.breaker.isOpen()) {
      probe();
      return;
    }
    // With a budget of one, the two take turns.
    fromPending(
        backlog.remains()
            ? (budget.size() + (int) (progress.taken + progress.failedAttempts & 1)) / 2
            : budget.size());
    fromBacklog();
    fromPending(budget.size());
  }

  /**
   * Probes take turns at the newest, the oldest and a retry, so bad messages cannot hide good ones.
   */
  private void probe() throws SQLException {
    int turn = progress.breaker.probes() % 3;
    if (turn == 0 && !definition.subscription().ordered() && backlog.remains()) {
      probeNewest();
    } else if (turn == 2) {
      fromPending(1);
    }
    fromBacklog();
    fromPending(budget.size());
    if (!picked.isEmpty()) {
      progress.breaker.probed(now);
    }
  }

  /** Out of its turn, it no longer keeps its chunk from being pruned, so it gets a row first. */
  private void probeNewest() throws SQLException {
    Task task = backlog.takeNewest().orElse(null);
    if (task != null) {
      ledger.rest(task, State.WAITING, task.due());
      ledger.flush();
      unappliedCancels.putAll(ledger.findUnappliedCancels(List.of(task)));
      if (!ledger.wasRefused(task)) {
        offer(
            new Task(
                task.position(),
                task.entry(),
                true,
                State.WAITING,
                false,
                task.due(),
                task.tries()),
            Map.of());
      }
    }
  }

  private void fromPending(int count) throws SQLException {
    if (count == 0 || progress.readyAt > now) {
      return;
    }
    ledger.flush();
    List<Task> due =
        PendingTable.due(
            ledger.sql,
            definition.id(),
            PendingTable.Clock.READY,
            progress.readyAt,
            now,
            count,
            budget.bytes);
    due.sort(Comparator.comparingLong(Task::position));
    Map<String, PendingTable.Front> fronts = fronts(due);
    unappliedCancels.putAll(ledger.findUnappliedCancels(due));
    List<String> keys = new ArrayList<>();
    for (Task task : isolate(due)) {
      String key = definition.orderOf(task.entry());
      if (isCancelled(task)) {
        applyCancel(task);
      } else if (task.expiresAt(definition) <= now) {
        setAside(() -> ledger.expire(task));
      } else if (key != null
          && (ledger.isLeased(key)
              || held.contains(key)
              || holder(fronts, key) != task.position())) {
        setAside(() -> ledger.handBack(task));
      } else if (key != null && backlog.hasBefore(task.position())) {
        ledger.rest(task, requireNonNull(task.state()), now + PATIENCE);
      } else if (budget.size() > 0) {
        take(task, key, false);
        if (key != null && task.tries().crashes() == 0) {
          keys.add(key);
        }
      }
    }
    if (lease.solitary) {
      budget.allowance = 0;
    }
    ledger.flush();
    follow(keys, fronts, count - due.size());
    progress.readyAt =
        PendingTable.next(ledger.sql, definition.id(), PendingTable.Clock.READY, progress.readyAt);
  }

  /** After a lapsed lease, takes no more than can start; after several, takes one message alone. */
  private List<Task> isolate(List<Task> due) {
    Task suspect =
        due.stream().max(Comparator.comparingInt(task -> task.tries().crashes())).orElse(null);
    if (pull || suspect == null || suspect.tries().crashes() == 0) {
      return due;
    }
    budget.room = Math.min(budget.room, budget.idle);
    if (suspect.tries().crashes() < ALONE_AFTER) {
      return due;
    }
    if (mayRunAlone && lease.positions.size() == 0) {
      lease.solitary = true;
      return List.of(suspect);
    }
    budget.allowance = 0;
    return List.of();
  }

  /** Takes the held rows behind keys whose first row it has just taken. */
  private void follow(List<String> keys, Map<String, PendingTable.Front> fronts, int count)
      throws SQLException {
    int each =
        keys.isEmpty() || pull || progress.resting() == 0
            ? 0
            : Math.min(count, Math.min(budget.room, budget.size())) / keys.size();
    if (each <= 0) {
      return;
    }
    Set<String> open = new HashSet<>(keys);
    List<Task> followers =
        PendingTable.at(
            ledger.sql,
            definition.id(),
            PendingTable.leading(ledger.sql, definition.id(), keys, each),
            budget.bytes);
    unappliedCancels.putAll(ledger.findUnappliedCancels(followers));
    for (Task task : followers) {
      String key = requireNonNull(task.entry().orderingKey());
      long parked =
          ledger.holder(
              new PendingTable.Front(Times.NEVER, requireNonNull(fronts.get(key)).parked()));
      boolean plain =
          !task.awaitsAnswer()
              && !isCancelled(task)
              && task.due() <= now
              && task.expiresAt(definition) > now
              && task.tries().crashes() == 0;
      if (open.contains(key)
          && plain
          && task.position() < Math.min(parked, progress.cursor)
          && budget.canQueue()) {
        take(task, key, true);
      } else {
        open.remove(key);
      }
    }
    ledger.flush();
  }

  private void fromBacklog() throws SQLException {
    long before = progress.taken;
    while (!stopped && budget.size() > 0 && setAside < MOST_SET_ASIDE && backlog.remains()) {
      List<Task> window = backlog.peek(lookAhead(progress.taken - before));
      Map<String, PendingTable.Front> fronts = fronts(window);
      unappliedCancels.putAll(ledger.findUnappliedCancels(window));
      for (int i = 0; i < window.size() && budget.size() > 0 && offer(window.get(i), fronts); i++) {
        backlog.take(window.get(i));
      }
    }
    if (progress.taken - before - setAside >= FLOWING || (!metBusyKey && progress.taken > before)) {
      progress.blockedSince = 0;
    }
  }

  /** How far to read. Where each key costs a look-up, it starts near and grows. */
  private int lookAhead(long read) {
    int most = setAside > 0 ? Math.max(MOST_SET_ASIDE / 2, budget.size()) : budget.size();
    return keysMayBeHeld() ? (int) Math.min(most, FLOWING + 2 * read) : most;
  }

  /** Takes the backlog's next delivery or sets it aside. Returns false to leave it where it is. */
  private boolean offer(Task task, Map<String, PendingTable.Front> fronts) {
    if (isCancelled(task)) {
      applyCancel(task);
      return true;
    }
    String key = definition.orderOf(task.entry());
    boolean mine = key != null && lease.keys.contains(key);
    boolean waits = key != null && (held.contains(key) || holder(fronts, key) < task.position());
    // A node that lost its lease still holds the keys of what it has queued or is running.
    boolean busy =
        key != null && (ledger.isLeasedBesides(lease, key) || (mine && !budget.canQueue()));
    if (task.due() <= now && task.expiresAt(definition) > now && !waits) {
      if (!busy) {
        take(task, key, mine);
        return true;
      }
      metBusyKey = true;
      progress.blockedSince = progress.blockedSince == 0 ? now : progress.blockedSince;
      if (now - progress.blockedSince < PATIENCE) {
        stopped = true;
        return false;
      }
    }
    if (key != null) {
      // Rows are slow. With no worker idle, it makes fewer than it takes, and so gets clear of
      // them.
      if (!pull && budget.idle <= 0 && setAside > picked.size() / 4 && !tookRetry) {
        stopped = true;
        return false;
      }
      held.add(key);
    }
    setAside++;
    ledger.handBack(task);
    return true;
  }

  private void take(Task task, @Nullable String key, boolean queued) {
    budget.spend(task.entry(), queued);
    tookRetry |= task.tries().attempts() > 0;
    if (key != null) {
      (pull ? held : lease.keys).add(key);
    }
    Outcome handedOut = Outcome.deferred();
    picked.add(
        pull
            ? ledger.attempted(task, handedOut, Tries.attempt(handedOut, now, now))
            : ledger.lease(task, lease));
  }

  private boolean isCancelled(Task task) {
    return unappliedCancels.containsKey(task.entry().uuid());
  }

  /** The command may wait for another subscription, so this one applies its own part now. */
  private void applyCancel(Task task) {
    OutboxRecord.Cancel command = requireNonNull(unappliedCancels.get(task.entry().uuid()));
    setAside(() -> ledger.cancel(task));
    ActionTable.insert(
        ledger.sql,
        now,
        command.actor(),
        ActionTable.CANCEL,
        command.messageId() + ", for " + definition.name(),
        command.messageId(),
        null);
  }

  private void setAside(Runnable change) {
    setAside++;
    change.run();
  }

  private long holder(Map<String, PendingTable.Front> fronts, String key) {
    return ledger.holder(fronts.getOrDefault(key, PendingTable.Front.NONE));
  }

  private boolean keysMayBeHeld() {
    return definition.subscription().ordered()
        && progress.resting() + progress.count(State.PARKED) > 0;
  }

  private Map<String, PendingTable.Front> fronts(List<Task> tasks) throws SQLException {
    if (!keysMayBeHeld()) {
      return Map.of();
    }
    Set<String> keys = new LinkedHashSet<>();
    tasks.forEach(task -> task.entry().key().ifPresent(keys::add));
    ledger.flush();
    return keys.isEmpty() ? Map.of() : PendingTable.fronts(ledger.sql, definition.id(), keys);
  }
}
