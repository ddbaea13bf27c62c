package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.Limits;
import dev.onward.Outcome;
import dev.onward.Settlement;
import dev.onward.State;
import dev.onward.model.Definition;
import dev.onward.model.Ids;
import dev.onward.model.Lease;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Progress;
import dev.onward.model.Receipts;
import dev.onward.model.Task;
import dev.onward.model.Tries;
import dev.onward.shared.Context;
import dev.onward.store.LogTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.PendingTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies callbacks and pull consumers' settlements, under the subscription's lock. */
public final class SettlementProcessor {
  private static final long READ_BYTES = 8 << 20;

  private final Ledger ledger;
  private final long id;
  private final Set<Long> seen = new HashSet<>();
  private final Map<Long, Task> loaded = new HashMap<>();
  private final TreeSet<Long> unread = new TreeSet<>();

  /** What a settlement does to its delivery. */
  private enum Effect {
    /** Settles an attempt whose own response has yet to come. */
    SETTLE_LEASED,
    /** Sets the wait of an attempt that has yet to be deferred. */
    EXTEND_LEASED,
    /** Answers a recorded attempt. */
    ANSWER,
    /** Settles an attempt that a node sent and did not live to record. */
    SETTLE_UNRECORDED,
    NONE
  }

  /** What settlements would do, and the commands that do it after the caller's commit. */
  public record Preview(List<Settlement.Result> results, List<OutboxRecord> commands) {}

  public SettlementProcessor(Ledger ledger) {
    this.ledger = ledger;
    id = ledger.definition.id();
  }

  /** Judges the settlements by what a caller's transaction sees. It locks and changes nothing. */
  public static Preview preview(
      Context context, Sql sql, Definition definition, List<Settlement> settlements)
      throws SQLException {
    Progress progress = ProgressTable.read(sql, definition.id()).orElseGet(Progress::new);
    return new SettlementProcessor(
            new Ledger(context, sql, definition, progress, false, context.now()))
        .preview(settlements);
  }

  public List<Settlement.Result> apply(List<Settlement> settlements) throws SQLException {
    List<Receipts.@Nullable Receipt> receipts = resolveReceipts(settlements);
    List<Settlement.Result> results = new ArrayList<>();
    for (int i = 0; i < settlements.size(); i++) {
      Receipts.Receipt receipt = receipts.get(i);
      results.add(
          receipt == null
              ? Settlement.Result.UNKNOWN
              : apply(receipt, settlements.get(i).outcome()));
    }
    return results;
  }

  void apply(OutboxRecord.Settle command) throws SQLException {
    unread.add(command.receipt().position());
    apply(command.receipt(), command.outcome());
  }

  private Preview preview(List<Settlement> settlements) throws SQLException {
    List<Receipts.@Nullable Receipt> receipts = resolveReceipts(settlements);
    Preview preview = new Preview(new ArrayList<>(), new ArrayList<>());
    Set<Long> settledPositions = new HashSet<>();
    for (int i = 0; i < settlements.size(); i++) {
      Receipts.Receipt receipt = receipts.get(i);
      if (receipt == null) {
        preview.results().add(Settlement.Result.UNKNOWN);
        continue;
      }
      Outcome outcome = ledger.context.composer().encodeReply(settlements.get(i).outcome());
      Task task = findTask(receipt.position());
      boolean applies =
          task != null
              && judge(receipt, task, outcome) != Effect.NONE
              && !settledPositions.contains(receipt.position())
              && !isSettledInOutbox(task);
      if (applies && outcome.kind() != Outcome.Kind.DEFERRED) {
        settledPositions.add(receipt.position());
      }
      // A receipt proves its attempt, even one that began after the caller's snapshot.
      if (applies || settlements.get(i).receipt() != null) {
        preview
            .commands()
            .add(
                new OutboxRecord.Settle(
                    task == null ? null : task.entry().uuid(), receipt, outcome));
      }
      preview.results().add(applies ? Settlement.Result.APPLIED : Settlement.Result.STALE);
    }
    return preview;
  }

  private boolean isSettledInOutbox(Task task) throws SQLException {
    return OutboxTable.findCommands(ledger.sql, List.of(task.entry().uuid())).stream()
        .anyMatch(command ->
            command instanceof OutboxRecord.Settle(_, Receipts.Receipt receipt, Outcome outcome)
                && receipt.subscriptionId() == id
                && receipt.position() == task.position()
                && receipt.fits(task)
                && outcome.kind() != Outcome.Kind.DEFERRED);
  }

  private List<Receipts.@Nullable Receipt> resolveReceipts(List<Settlement> settlements)
      throws SQLException {
    List<Receipts.@Nullable Receipt> receipts = new ArrayList<>();
    for (Settlement settlement : settlements) {
      Receipts.Receipt receipt = receipt(settlement);
      receipts.add(receipt);
      if (receipt != null) {
        unread.add(receipt.position());
      }
    }
    return receipts;
  }

  private Settlement.Result apply(Receipts.Receipt receipt, Outcome outcome) throws SQLException {
    long position = receipt.position();
    if (seen.contains(position)) {
      // An earlier item may have changed it.
      ledger.flush();
    }
    Task task = findTask(position);
    if (task == null) {
      return Settlement.Result.STALE;
    }
    long now = ledger.now;
    switch (judge(receipt, task, outcome)) {
      case SETTLE_LEASED -> {
        // The response to its own request will find nothing to settle.
        Lease lease = ledger.progress.leaseOf(position).orElseThrow();
        lease.positions.remove(position);
        lease.altered = true;
        ledger.attempted(task, outcome, Tries.attempt(outcome, now, now));
      }
      case EXTEND_LEASED ->
          ledger.progress.extendedUntil.put(
              position,
              now
                  + outcome
                      .after()
                      .orElse(ledger.definition.subscription().ackTimeout())
                      .toMillis());
      case ANSWER -> ledger.answered(task, outcome);
      case SETTLE_UNRECORDED -> ledger.attempted(task, outcome, Tries.attempt(outcome, now, now));
      case NONE -> {
        return Settlement.Result.STALE;
      }
    }
    return Settlement.Result.APPLIED;
  }

  private @Nullable Task findTask(long position) throws SQLException {
    if (!seen.add(position)) {
      loaded.remove(position);
      unread.add(position);
    }
    return ledger.progress.leaseOf(position).isEmpty()
        ? pending(position)
        : ledger.leasedAt(List.of(position)).stream().findFirst().orElse(null);
  }

  private Effect judge(Receipts.Receipt receipt, Task task, Outcome outcome) {
    boolean ends = outcome.kind() == Outcome.Kind.DONE || outcome.kind() == Outcome.Kind.PARK;
    if (!receipt.fits(task)) {
      return Effect.NONE;
    }
    if (ledger.progress.leaseOf(task.position()).isPresent()) {
      return outcome.kind() == Outcome.Kind.DEFERRED ? Effect.EXTEND_LEASED : Effect.SETTLE_LEASED;
    }
    if (task.awaitsAnswer() || (ends && task.tries().attempts() > 0)) {
      return Effect.ANSWER;
    }
    return ends && !receipt.isOfAttempt() && task.state() == State.WAITING && hadLease(task)
        ? Effect.SETTLE_UNRECORDED
        : Effect.NONE;
  }

  /**
   * A request can have reached its target though the node that sent it died before recording it.
   */
  private boolean hadLease(Task task) {
    return !ledger.definition.subscription().isPull()
        && ledger.definition.orderOf(task.entry()) == null;
  }

  private @Nullable Task pending(long position) throws SQLException {
    while (unread.contains(position)) {
      List<Long> next = unread.tailSet(position).stream().limit(Limits.PAGE_ITEMS).toList();
      List<Task> tasks = PendingTable.at(ledger.sql, id, next, READ_BYTES);
      tasks.forEach(task -> loaded.put(task.position(), task));
      unread
          .subSet(
              position,
              true,
              tasks.isEmpty() ? next.get(next.size() - 1) : tasks.get(tasks.size() - 1).position(),
              true)
          .clear();
    }
    return loaded.remove(position);
  }

  private Receipts.@Nullable Receipt receipt(Settlement settlement) throws SQLException {
    if (settlement.receipt() != null) {
      return ledger
          .context
          .receipts()
          .open(settlement.receipt())
          .filter(receipt -> receipt.subscriptionId() == id)
          .orElse(null);
    }
    UUID messageId = Ids.parse(requireNonNull(settlement.messageId())).orElse(null);
    if (messageId == null) {
      return null;
    }
    Stream<Long> pending =
        PendingTable.ofMessage(ledger.sql, messageId).stream()
            .filter(row -> row.getKey() == id)
            .map(row -> row.getValue().position())
            .sorted();
    Set<Long> logged = LogTable.find(ledger.sql, messageId).keySet();
    Stream<Long> leased =
        logged.stream().filter(position -> ledger.progress.leaseOf(position).isPresent());
    return Stream.of(pending, leased, logged.stream())
        .flatMap(positions -> positions)
        .findFirst()
        .map(position -> new Receipts.Receipt((int) id, position, Receipts.ANY))
        .orElse(null);
  }
}
