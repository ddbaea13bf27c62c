package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.Attempt;
import dev.onward.State;
import dev.onward.model.Batch;
import dev.onward.model.Entry;
import dev.onward.model.Task;
import dev.onward.store.BacklogTable;
import dev.onward.store.HistoryTable;
import dev.onward.store.LogTable;
import dev.onward.store.ParkedTable;
import dev.onward.store.PendingTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Finds one message, and where each of its deliveries is. Tables are read in the order in which a
 * delivery passes through them, and a later find replaces an earlier one, so a delivery that moves
 * between two statements is neither missed nor doubled.
 */
public final class DeliveryLocator {
  private final Dispatcher dispatcher;
  private final Sql sql;
  private final long now;
  private final NavigableMap<Long, Entry> logEntries;
  private final Map<DeliveryKey, Location> locations =
      new TreeMap<>(
          Comparator.comparingLong(DeliveryKey::position)
              .thenComparingLong(DeliveryKey::subscriptionId));
  private @Nullable Entry message;

  private record DeliveryKey(long position, long subscriptionId) {}

  /**
   * Where one delivery is.
   *
   * @param task its pending row, or the task that its backlog row would give
   * @param batch its backlog row, if it is still there
   */
  public record Location(
      long subscriptionId,
      long position,
      State state,
      List<Attempt> attempts,
      @Nullable Task task,
      @Nullable Batch batch,
      @Nullable Long parkedId) {}

  public DeliveryLocator(Dispatcher dispatcher, Sql sql, UUID id, long now) throws SQLException {
    this.dispatcher = dispatcher;
    this.sql = sql;
    this.now = now;
    logEntries = LogTable.find(sql, id);
    message = logEntries.isEmpty() ? null : logEntries.firstEntry().getValue();
    for (Map.Entry<Long, Entry> logged : logEntries.entrySet()) {
      findInBacklogsAndLeases(logged.getKey(), logged.getValue());
    }
    for (Map.Entry<Long, Task> row : PendingTable.ofMessage(sql, id)) {
      Task task = row.getValue();
      message = message == null ? task.entry() : message;
      State state =
          task.leased()
              ? getLeasedState(row.getKey(), task.position())
              : requireNonNull(task.state());
      add(
          new Location(
              row.getKey(), task.position(), state, task.tries().history(), task, null, null));
    }
    for (ParkedTable.Row row : ParkedTable.ofMessage(sql, id)) {
      message = message == null ? row.task().entry() : message;
      add(
          new Location(
              row.subscriptionId(),
              row.task().position(),
              State.PARKED,
              row.task().tries().history(),
              null,
              null,
              row.id()));
    }
    for (long position : logEntries.keySet()) {
      for (HistoryTable.Ending ending : HistoryTable.at(sql, position)) {
        add(
            new Location(
                ending.subscriptionId(),
                position,
                ending.state(),
                ending.attempts(),
                null,
                null,
                null));
      }
    }
  }

  public Optional<Entry> getMessage() {
    return Optional.ofNullable(message);
  }

  /** In order of position: the message's own deliveries, then those of its copies. */
  public Collection<Location> getLocations() {
    return locations.values();
  }

  /** The position of the message itself, while it is in the log. */
  public Optional<Long> getLogPosition() {
    return logEntries.keySet().stream().findFirst();
  }

  private void findInBacklogsAndLeases(long position, Entry entry) throws SQLException {
    Map<Long, Batch> batches = new TreeMap<>();
    BacklogTable.holding(sql, position)
        .forEach(batch -> batches.put(batch.subscriptionId(), batch));
    for (ProgressTable.Survey survey : ProgressTable.survey(sql, batches.keySet())) {
      Batch batch = requireNonNull(batches.get(survey.id()));
      if (survey.progress().leaseOf(position).isPresent()) {
        add(
            new Location(
                survey.id(),
                position,
                getLeasedState(survey.id(), position),
                List.of(),
                null,
                null,
                null));
      } else if (batch.holds(position) && position >= survey.progress().cursor) {
        State state = entry.due() > now ? State.SCHEDULED : State.WAITING;
        add(
            new Location(
                survey.id(), position, state, List.of(), Task.fresh(position, entry), batch, null));
      }
    }
  }

  private void add(Location location) {
    locations.put(new DeliveryKey(location.position(), location.subscriptionId()), location);
  }

  private State getLeasedState(long subscriptionId, long position) {
    return dispatcher.isWaiting(subscriptionId, position, false) ? State.WAITING : State.RUNNING;
  }
}
