package dev.onward.dispatch;

import dev.onward.Attempt;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.model.Batch;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Lease;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Progress;
import dev.onward.model.Rejection;
import dev.onward.model.Task;
import dev.onward.model.Times;
import dev.onward.model.Verdict;
import dev.onward.shared.Context;
import dev.onward.shared.Events;
import dev.onward.store.LogTable;
import dev.onward.store.MarkerTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.PendingTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import dev.onward.work.HandlerCourier;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Every change to one subscription's deliveries in one transaction, under that one's lock. It keeps
 * the invariant: an unfinished delivery is in the backlog, in a lease, pending or parked, and is
 * counted once.
 */
public final class Ledger {
  public final Definition definition;
  public final Progress progress;
  public final Sql sql;
  final Context context;
  final long now;

  private final byte[] opened;
  private final boolean wasOpen;

  private final DeliveryWriteBuffer writes;
  private final List<Entry> published = new ArrayList<>();
  private final Set<String> touched = new LinkedHashSet<>();
  private final Tally tally = new Tally();

  /** Whether a handler's transaction may have left markers. */
  final boolean marks;

  private boolean changed;
  private boolean outboxHasCommands;

  Ledger(
      Context context,
      Sql sql,
      Definition definition,
      Progress progress,
      boolean screened,
      long now) {
    this.context = context;
    writes = new DeliveryWriteBuffer(context, sql, definition, screened, now);
    this.sql = sql;
    this.definition = definition;
    this.progress = progress;
    this.now = now;
    opened = progress.encode();
    wasOpen = progress.breaker.isOpen();

    Subscription.Code code = context.catalog().code(definition);
    marks = definition.isJava() && (code == null || HandlerCourier.isTransactional(code));
    if (!definition.subscription().breaker()) {
      progress.breaker.close();
    }
  }

  /**
   * Locks the subscriptions, and opens a ledger for each that still exists.
   *
   * @param screened whether to write each row under a savepoint, after the database refused one
   */
  public static Map<Long, Ledger> open(
      Context context, Sql sql, Collection<Long> ids, boolean screened) throws SQLException {
    ProgressTable.Locked locked = ProgressTable.lock(sql, ids);
    context.catalog().refresh(sql, locked.subscriptions());
    long now = context.now();
    Map<Long, Ledger> ledgers = new TreeMap<>();
    locked
        .progress()
        .forEach((id, progress) -> {
          Definition definition = context.catalog().byId(id);
          if (definition != null) {
            Ledger ledger = new Ledger(context, sql, definition, progress, screened, now);
            ledger.outboxHasCommands = locked.outboxHasCommands();
            ledgers.put(id, ledger);
          }
        });
    return ledgers;
  }

  /** Writes everything that the ledgers hold. Like statements go together, so that they batch. */
  public static void close(Collection<Ledger> ledgers) throws SQLException {
    for (Ledger ledger : ledgers) {
      ledger.flush();
      if (ledger.progress.breaker.isOpen() != ledger.wasOpen) {
        Events.breaker(ledger.context, ledger.definition, ledger.progress, ledger.now)
            .ifPresent(ledger.published::add);
      }
      ledger.changed = !Arrays.equals(ledger.opened, ledger.progress.encode());
    }
    List<Ledger> changed = ledgers.stream().filter(ledger -> ledger.changed).toList();
    changed.forEach(ledger -> OutboxTable.insert(ledger.sql, ledger.published));
    for (Ledger ledger : changed) {
      ledger.writes.saveHistory(ledger.progress.version);
    }
    for (Ledger ledger : changed) {
      ledger.writes.saveProgress(ledger.progress);
    }
  }

  /** Logs and signals, now that it has committed. Returns whether it changed anything. */
  boolean committed(Lane lane) {
    if (!published.isEmpty()) {
      context.signals().append();
    }
    tally.errors.forEach(
        error -> context.failureLog().record(definition.subscription(), error, null, now));
    lane.log.report(definition, progress, wasOpen, tally, now);
    return changed;
  }

  /** Puts a task in this node's lease. */
  Task lease(Task task, Lease lease) {
    progress.move(task.state(), State.RUNNING);
    lease.positions.add(task.position());
    if (task.stored()) {
      writes.leased.add(task.position());
    }
    return task.asLeased();
  }

  /** Records an attempt, and applies the policy to its outcome. Returns the task as counted. */
  public Task attempted(Task task, Outcome outcome, Attempt attempt) {
    Subscription policy = definition.subscription();
    Outcome.Kind kind = Verdict.rejects(policy, outcome) ? Outcome.Kind.PARK : outcome.kind();
    boolean spends = !policy.breaker() || progress.breaker.record(kind, task.position(), now);
    Attempt judged =
        new Attempt(attempt.at(), attempt.duration(), kind, attempt.status(), attempt.detail());
    Task counted = task.with(task.tries().plus(judged));
    decide(counted, outcome, spends);
    return counted;
  }

  /** Applies the answer to an attempt that was deferred. */
  public void answered(Task task, Outcome outcome) {
    decide(
        outcome.kind() == Outcome.Kind.DEFERRED
            ? task
            : task.with(task.tries().answered(outcome, now)),
        outcome,
        true);
  }

  /** Puts back a task that was not run, or whose run is unknown. */
  public void handBack(Task task) {
    if (progress.isCancelRequested(task.position())) {
      cancel(task);
    } else if (task.expiresAt(definition) <= now) {
      expire(task);
    } else {
      State state =
          task.tries().attempts() > 0
              ? State.RETRYING
              : task.due() > now ? State.SCHEDULED : State.WAITING;
      rest(task, state, task.due());
    }
  }

  /**
   * Gives a task a pending row. One with a key is held until {@link #flush} finds it first in line.
   */
  void rest(Task task, State state, long due) {
    progress.move(task.state(), state);
    boolean awaits = state == State.AWAITING || state == State.RUNNING;
    progress.extendedUntil.remove(task.position());
    long readyAt = awaits || touch(task) ? Times.NEVER : due;
    long deadlineAt = awaits ? due : task.expiresAt(definition);
    progress.readyAt = Math.min(progress.readyAt, readyAt);
    progress.deadlineAt = Math.min(progress.deadlineAt, deadlineAt);
    writes.resting.add(new PendingTable.Row(task, state, due, readyAt, deadlineAt));
  }

  void expire(Task task) {
    park(
        task,
        Parked.Reason.EXPIRED,
        "its time to live ended"
            + task.tries()
                .lastError()
                .map(error -> "; the last attempt said: " + error)
                .orElse(""));
  }

  void park(Task task, Parked.Reason reason, String error) {
    leave(task, State.PARKED);
    Rejection rejection = Rejection.of(task, reason, error);
    writes.parked.add(rejection);
    tally.parked(rejection);
    fail(task, reason.name().toLowerCase(Locale.ROOT), error);
  }

  public void cancel(Task task) {
    end(task, State.CANCELLED);
    fail(task, "cancelled", "it was cancelled");
  }

  /** Ends a delivery for good. */
  public void end(Task task, State state) {
    leave(task, state);
    writes.addHistory(task, state);
    unmark(task);
  }

  /** Takes a backlog position ahead of its turn. The caller saves the batch. */
  public Task takeOutOfTurn(Batch batch, long position, Entry entry) {
    batch.offsets().clear((int) (position - batch.start()));
    progress.taken++;
    return Task.fresh(position, entry);
  }

  /** The tasks at these positions of a lease. */
  public List<Task> leasedAt(List<Long> positions) throws SQLException {
    Map<Long, Task> tasks = new TreeMap<>();
    PendingTable.at(sql, definition.id(), positions, Long.MAX_VALUE)
        .forEach(task -> tasks.put(task.position(), task));
    LogTable.at(sql, positions.stream().filter(position -> !tasks.containsKey(position)).toList())
        .forEach((position, entry) -> tasks.put(position, Task.fresh(position, entry).asLeased()));
    return List.copyOf(tasks.values());
  }

  /** The outcomes that handlers' transactions have committed for any of these tasks. */
  Map<Long, Outcome> committedOutcomes(List<Task> tasks) throws SQLException {
    return marks
        ? MarkerTable.outcomes(sql, definition.id(), tasks.stream().map(Task::position).toList())
        : Map.of();
  }

  /** The cancels of these tasks' messages that have committed, and are still in the outbox. */
  Map<UUID, OutboxRecord.Cancel> findUnappliedCancels(List<Task> tasks) throws SQLException {
    return !outboxHasCommands || tasks.isEmpty()
        ? Map.of()
        : OutboxTable.findCommands(sql, tasks.stream().map(task -> task.entry().uuid()).toList())
            .stream()
            .filter(OutboxRecord.Cancel.class::isInstance)
            .map(OutboxRecord.Cancel.class::cast)
            .collect(
                Collectors.toMap(
                    OutboxRecord.Cancel::messageId, cancel -> cancel, (first, _) -> first));
  }

  /** Asks that the task's key be looked at again, and returns whether it has one to keep. */
  boolean touch(Task task) {
    String key = definition.orderOf(task.entry());
    if (key != null) {
      touched.add(key);
    }
    return key != null;
  }

  void touch(Collection<String> keys) {
    touched.addAll(keys);
  }

  boolean isLeased(String key) {
    return isLeasedBesides(null, key);
  }

  boolean isLeasedBesides(@Nullable Lease own, String key) {
    for (Lease lease : progress.leases.values()) {
      if (!lease.equals(own) && lease.keys.contains(key)) {
        return true;
      }
    }
    return false;
  }

  /** The first position of this key that a pending or parked delivery holds it at. */
  long holder(PendingTable.Front front) {
    return definition.subscription().parkedHoldsKey()
        ? Math.min(front.pending(), front.parked())
        : front.pending();
  }

  /** Whether the database refused this delivery's pending row, so that it was parked instead. */
  boolean wasRefused(Task task) {
    return writes.wasRefused(task);
  }

  /** Sends the changes so far, so that a query sees them, and frees the keys that can go on. */
  public void flush() throws SQLException {
    long id = definition.id();
    published.addAll(
        writes.flush((task, reason) ->
            park(
                task,
                Parked.Reason.REJECTED,
                "the database refused to store it for a later attempt: " + reason)));

    touched.removeIf(this::isLeased);
    if (!touched.isEmpty() && progress.resting() > 0) {
      List<Long> firsts =
          PendingTable.fronts(sql, id, touched).values().stream()
              .filter(front -> front.pending() < Times.NEVER && front.pending() == holder(front))
              .map(PendingTable.Front::pending)
              .toList();
      progress.readyAt = Math.min(progress.readyAt, PendingTable.release(sql, id, firsts));
    }
    touched.clear();
  }

  /**
   * Makes every held row ready, after the rule that held them was lifted. A round holds any again.
   */
  public void releaseAll() throws SQLException {
    for (List<Long> some = PendingTable.positionsFrom(sql, definition.id(), 0);
        !some.isEmpty();
        some = PendingTable.positionsFrom(sql, definition.id(), some.get(some.size() - 1) + 1)) {
      progress.readyAt =
          Math.min(progress.readyAt, PendingTable.release(sql, definition.id(), some));
    }
  }

  private void decide(Task given, Outcome outcome, boolean spends) {
    Task task = given;
    if (Verdict.failed(outcome)) {
      task = spends ? task.with(task.tries().spendOne()) : task;
      progress.failedAttempts++;
      progress.consecutiveFailures++;
      progress.lastError = task.tries().lastError().orElse(null);
      if (progress.isCancelRequested(task.position())) {
        cancel(task);
        return;
      }
    }
    switch (Verdict.of(definition, task, outcome, spends, now, context.random())) {
      case Verdict.Await(long until) -> {
        Long extendedUntil = progress.extendedUntil.get(task.position());
        unmark(task);
        rest(
            task,
            definition.subscription().isPull() ? State.RUNNING : State.AWAITING,
            extendedUntil == null
                ? until
                : outcome.after().isPresent() ? Math.max(until, extendedUntil) : extendedUntil);
      }
      case Verdict.TryAgain(long at) -> {
        tally.failed(outcome);
        rest(task, State.RETRYING, at);
      }
      case Verdict.GiveUp giveUp ->
          giveUp(task, giveUp, outcome.detail().orElse("the target gave no reason"));
      case Verdict.Delivered _ -> {
        progress.consecutiveFailures = 0;
        end(task, State.DELIVERED);
        context
            .composer()
            .reply(task.entry(), definition.name(), outcome, now)
            .ifPresent(published::add);
      }
    }
  }

  private void giveUp(Task task, Verdict.GiveUp verdict, String error) {
    if (verdict.drop()) {
      end(task, State.DROPPED);
      progress.lastDroppedAt = now;
      tally.dropped(task.entry());
      fail(task, "exhausted", error);
    } else if (verdict.reason() == Parked.Reason.EXPIRED) {
      expire(task);
    } else {
      park(task, verdict.reason(), error);
    }
  }

  private void leave(Task task, State state) {
    progress.clearRequests(task.position());
    progress.move(task.state(), state);
    touch(task);
    if (task.stored()) {
      writes.ended.add(task.position());
    }
  }

  private void unmark(Task task) {
    if (marks) {
      writes.unmarked.add(task.position());
    }
  }

  private void fail(Task task, String reason, String error) {
    context
        .composer()
        .failure(task.entry(), definition.name(), reason, error, now)
        .ifPresent(published::add);
  }
}
