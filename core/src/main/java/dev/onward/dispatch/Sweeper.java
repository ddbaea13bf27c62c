package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Subscription;
import dev.onward.model.Batch;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Lease;
import dev.onward.model.Progress;
import dev.onward.model.Task;
import dev.onward.model.Times;
import dev.onward.model.Tries;
import dev.onward.store.BacklogTable;
import dev.onward.store.PendingTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What any node does for any subscription: recovers lapsed leases, and ends what is overdue. */
final class Sweeper {
  /**
   * A message is parked when a lease has lapsed on it this many times in a row, the last ones
   * alone.
   */
  private static final int CRASHED_AFTER = Picker.ALONE_AFTER + 2;

  private static final int ROWS = 2_000;
  private static final long BYTES = 8 << 20;
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

  private final Ledger ledger;
  private final Progress progress;
  private final Definition definition;

  Sweeper(Ledger ledger) {
    this.ledger = ledger;
    progress = ledger.progress;
    definition = ledger.definition;
  }

  /** Takes over another node's lease. Its attempts are unknown, so none is spent. */
  void recover(Lease lease) throws SQLException {
    LOG.info(
        "Taking over {} deliveries of {} from a node that stopped renewing them",
        lease.positions.size(),
        definition.subscription());
    ledger.sql.evictLease(lease.token);
    List<Task> tasks = ledger.leasedAt(lease.positions.stream().boxed().toList());
    progress.leases.remove(lease.token);
    ledger.touch(lease.keys);
    Map<String, Integer> places = new HashMap<>();
    for (Task task : withoutCommitted(tasks)) {
      String key = definition.orderOf(task.entry());
      boolean mayHaveRun = key == null || places.merge(key, 1, Integer::sum) <= longestRun();
      // Only a handler runs code that a message could kill the process with.
      Task counted = definition.isJava() && mayHaveRun ? task.with(task.tries().crashed()) : task;
      if (lease.solitary && counted.tries().crashes() >= CRASHED_AFTER) {
        ledger.park(
            counted,
            Parked.Reason.CRASHED,
            "the process died or froze each time that it ran this message");
      } else {
        ledger.handBack(counted);
      }
    }
  }

  /** How many of one key's deliveries a call can hold. A node without the handler cannot tell. */
  private int longestRun() {
    Subscription.Code code = ledger.context.catalog().code(definition);
    return code == null ? Integer.MAX_VALUE : requireNonNull(code.handler()).maxBatch();
  }

  /** Settles the tasks whose handler's transaction has committed, and returns the others. */
  List<Task> withoutCommitted(List<Task> tasks) throws SQLException {
    Map<Long, Outcome> committed = ledger.committedOutcomes(tasks);
    List<Task> others = new ArrayList<>();
    for (Task task : tasks) {
      Outcome outcome = committed.get(task.position());
      if (outcome == null) {
        others.add(task);
      } else {
        ledger.attempted(task, outcome, Tries.attempt(outcome, ledger.now, ledger.now));
      }
    }
    return others;
  }

  /** Fails the attempts whose answer is overdue, and parks the pending rows that have expired. */
  void sweepPending() throws SQLException {
    if (progress.deadlineAt > ledger.now) {
      return;
    }
    ledger.flush();
    long id = definition.id();
    List<Task> overdue =
        PendingTable.due(
            ledger.sql,
            id,
            PendingTable.Clock.DEADLINE,
            progress.deadlineAt,
            ledger.now,
            ROWS,
            BYTES);
    overdue.sort(Comparator.comparingLong(Task::position));
    for (Task task : overdue) {
      if (task.awaitsAnswer()) {
        ledger.answered(task, Outcome.retry("it was not settled within its ackTimeout"));
      } else {
        ledger.handBack(task);
      }
    }
    ledger.flush();
    progress.deadlineAt =
        PendingTable.next(ledger.sql, id, PendingTable.Clock.DEADLINE, progress.deadlineAt);
  }

  /** Parks what has expired in these backlog rows, though no consumer has reached it. */
  void sweepBacklog(List<Long> ends, ChunkCache cache) throws SQLException {
    long bytes = 0;
    for (Batch batch : BacklogTable.byEnd(ledger.sql, definition.id(), ends)) {
      long next = Times.NEVER;
      long[] positions = batch.positionsFrom(progress.cursor);
      if (positions.length > 0 && (bytes += batch.weight()) > BYTES / 8 && bytes > batch.weight()) {
        continue;
      }
      for (long position : positions) {
        Entry entry =
            requireNonNull(cache.load(ledger.sql, List.of(batch)).get(batch.end())).at(position);
        long expiresAt = definition.expiry(entry, entry.due());
        if (expiresAt <= ledger.now) {
          ledger.expire(ledger.takeOutOfTurn(batch, position, entry));
        } else {
          next = Math.min(next, expiresAt);
        }
      }
      BacklogTable.update(ledger.sql, batch, next);
    }
  }
}
