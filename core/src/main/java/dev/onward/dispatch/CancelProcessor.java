package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.State;
import dev.onward.model.Batch;
import dev.onward.model.Entry;
import dev.onward.model.Lease;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Task;
import dev.onward.shared.Context;
import dev.onward.store.ActionTable;
import dev.onward.store.BacklogTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.Sql;
import dev.onward.store.UnroutedTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Cancels one message's deliveries. One whose attempt is in progress is marked, and ends as
 * cancelled unless that attempt succeeds.
 */
public record CancelProcessor(Context context, Dispatcher dispatcher, OutboxRecord.Cancel command) {
  /** The states in which a cancel is certain to prevent the delivery. */
  public static final Set<State> CANCELLABLE =
      Set.of(State.WAITING, State.SCHEDULED, State.RETRYING);

  /**
   * The locks that a cancel needs.
   *
   * @param log whether a later subscription could take the message as unrouted
   */
  public record Locks(Set<Long> subscriptionIds, boolean log) {}

  /** Empty if the message is unknown. */
  public Optional<Locks> findLocks(Sql sql) throws SQLException {
    DeliveryLocator found = locate(sql);
    Long position = found.getLogPosition().orElse(null);
    boolean unrouted = position != null && UnroutedTable.holds(sql, position);
    return found.getMessage().map(_ -> new Locks(findUnfinishedIds(found), unrouted));
  }

  /**
   * Returns how many deliveries it cancelled, or empty, with nothing changed, if a subscription
   * that is not locked has taken the message meanwhile.
   */
  public OptionalInt apply(Sql sql, Map<Long, Ledger> ledgers, boolean logLocked)
      throws SQLException {
    DeliveryLocator found = locate(sql);
    if (!ledgers.keySet().containsAll(findUnfinishedIds(found))) {
      return OptionalInt.empty();
    }
    int cancelledCount = 0;
    int requestedCount = 0;
    for (DeliveryLocator.Location location : found.getLocations()) {
      Ledger ledger = ledgers.get(location.subscriptionId());
      if (ledger != null && !location.state().isFinal()) {
        Task task = CANCELLABLE.contains(location.state()) ? withdraw(ledger, location) : null;
        if (task != null) {
          ledger.cancel(task);
          cancelledCount++;
        } else if (requestCancel(ledger, location)) {
          requestedCount++;
        }
      }
    }
    Long position = found.getLogPosition().orElse(null);
    boolean effective = cancelledCount + requestedCount > 0 || found.getLocations().isEmpty();
    if (logLocked
        && position != null
        && effective
        && UnroutedTable.withdraw(sql, position, context.now())
        && found.getLocations().isEmpty()) {
      recordUnrouted(sql, found.getMessage().orElseThrow());
      return OptionalInt.of(1);
    }
    if (cancelledCount > 0) {
      recordAction(sql, ActionTable.CANCEL, cancelledCount + " deliveries");
    }
    if (requestedCount > 0) {
      recordAction(sql, ActionTable.CANCEL_REQUESTED, requestedCount + " deliveries in progress");
    }
    return OptionalInt.of(cancelledCount);
  }

  private DeliveryLocator locate(Sql sql) throws SQLException {
    return new DeliveryLocator(dispatcher, sql, command.messageId(), context.now());
  }

  private Set<Long> findUnfinishedIds(DeliveryLocator found) {
    return found.getLocations().stream()
        .filter(location ->
            !location.state().isFinal()
                && context.catalog().byId(location.subscriptionId()) != null)
        .map(DeliveryLocator.Location::subscriptionId)
        .collect(Collectors.toSet());
  }

  /** Takes a delivery from where it is, unless it has just started. */
  private @Nullable Task withdraw(Ledger ledger, DeliveryLocator.Location location)
      throws SQLException {
    long position = location.position();
    Batch batch = location.batch();
    if (batch != null) {
      Batch current =
          BacklogTable.byEnd(ledger.sql, location.subscriptionId(), List.of(batch.end()))
              .getFirst();
      Task task = ledger.takeOutOfTurn(current, position, requireNonNull(location.task()).entry());
      BacklogTable.update(ledger.sql, current, current.expiresAt());
      return task;
    }
    Lease lease = ledger.progress.leaseOf(position).orElse(null);
    if (lease == null) {
      Task task = location.task();
      return task == null || task.leased() ? null : task;
    }
    if (!dispatcher.isWaiting(location.subscriptionId(), position, true)) {
      return null;
    }
    lease.positions.remove(position);
    lease.altered = true;
    return ledger.leasedAt(List.of(position)).getFirst();
  }

  /** The lease's node withdraws the delivery if it has yet to start. */
  private static boolean requestCancel(Ledger ledger, DeliveryLocator.Location location) {
    Lease lease = ledger.progress.leaseOf(location.position()).orElse(null);
    Task task = location.task();
    if ((lease == null && (task == null || !task.awaitsAnswer()))
        || ledger.progress.isCancelRequested(location.position())) {
      return false;
    }
    if (lease != null) {
      lease.altered = true;
    }
    ledger.progress.cancelRequested.add(location.position());
    return true;
  }

  private void recordUnrouted(Sql sql, Entry request) {
    recordAction(sql, ActionTable.CANCEL, "unrouted");
    String from = Objects.toString(request.reply().from(), "");
    OutboxTable.insert(
        sql,
        context
            .composer()
            .failure(request, from, "cancelled", "it was cancelled", context.now())
            .stream()
            .toList());
  }

  private void recordAction(Sql sql, String action, String detail) {
    ActionTable.insert(
        sql,
        context.now(),
        command.actor(),
        action,
        command.messageId() + ", " + detail,
        command.messageId(),
        null);
  }
}
