package dev.onward.dispatch;

import dev.onward.State;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Progress;
import dev.onward.model.Rejection;
import dev.onward.model.Task;
import dev.onward.shared.Context;
import dev.onward.shared.Events;
import dev.onward.store.HistoryTable;
import dev.onward.store.MarkerTable;
import dev.onward.store.PendingTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * The row changes of one subscription's deliveries, which are sent together so that they batch.
 * When screened, each row is written under a savepoint, so that a value which the database refuses
 * affects its own delivery alone.
 */
final class DeliveryWriteBuffer {
  private static final String SUBSTITUTE_ERROR =
      "its error could not be stored, because the database refused the text";

  final List<PendingTable.Row> resting = new ArrayList<>();
  final List<Long> leased = new ArrayList<>();
  final List<Long> ended = new ArrayList<>();
  final List<Long> unmarked = new ArrayList<>();
  final List<Rejection> parked = new ArrayList<>();

  private final Context context;
  private final Sql sql;
  private final Definition definition;
  private final boolean screened;
  private final long now;
  private final Set<Long> refusedPositions = new HashSet<>();
  private final HistoryTable.Writer history;
  private final HistoryTable.Writer substituteHistory;

  DeliveryWriteBuffer(Context context, Sql sql, Definition definition, boolean screened, long now) {
    this.context = context;
    this.sql = sql;
    this.definition = definition;
    this.screened = screened;
    this.now = now;
    history = new HistoryTable.Writer(now);
    substituteHistory = new HistoryTable.Writer(now);
  }

  /**
   * Sends the changes, and returns the events that they cause.
   *
   * @param onRefusal parks a task whose pending row was refused, given the database's reason
   */
  List<Entry> flush(BiConsumer<Task, String> onRefusal) throws SQLException {
    long id = definition.id();
    deleteEnded();
    PendingTable.lease(sql, id, leased);
    if (screened) {
      saveScreened(onRefusal);
    } else {
      PendingTable.save(sql, id, resting);
    }
    MarkerTable.delete(sql, id, unmarked);
    List<Entry> events =
        screened ? parkScreened() : Events.park(context, sql, definition, parked, now);
    Stream.of(leased, resting, unmarked, parked).forEach(List::clear);
    return events;
  }

  void addHistory(Task task, State state) {
    history.add(task.position(), state, task.tries().history());
    if (screened) {
      substituteHistory.add(
          task.position(), state, task.tries().withDetails(SUBSTITUTE_ERROR).history());
    }
  }

  void saveHistory(long version) throws SQLException {
    saveOrSubstitute(
        () -> history.save(sql, definition.id(), version),
        () -> substituteHistory.save(sql, definition.id(), version));
  }

  void saveProgress(Progress progress) throws SQLException {
    long version = progress.version;
    saveOrSubstitute(
        () -> ProgressTable.save(sql, definition.id(), progress, now),
        () -> {
          progress.version = version;
          progress.lastError = SUBSTITUTE_ERROR;
          ProgressTable.save(sql, definition.id(), progress, now);
        });
  }

  boolean wasRefused(Task task) {
    return screened && refusedPositions.contains(task.position());
  }

  private void saveOrSubstitute(Runnable writes, Runnable substituteWrites) throws SQLException {
    if (!screened) {
      writes.run();
    } else if (sql.tryWrite(writes).isPresent()) {
      substituteWrites.run();
    }
  }

  private void deleteEnded() {
    PendingTable.delete(sql, definition.id(), ended);
    ended.clear();
  }

  private void saveScreened(BiConsumer<Task, String> onRefusal) throws SQLException {
    for (PendingTable.Row row : resting) {
      Task task = row.task();
      sql.tryWrite(() -> PendingTable.save(sql, definition.id(), List.of(row)))
          .ifPresent(reason -> {
            refusedPositions.add(task.position());
            onRefusal.accept(
                new Task(
                    task.position(),
                    task.entry(),
                    task.stored(),
                    row.state(),
                    false,
                    row.due(),
                    task.tries()),
                reason);
          });
    }
    deleteEnded();
  }

  private List<Entry> parkScreened() throws SQLException {
    List<Entry> events = new ArrayList<>();
    for (Rejection rejection : parked) {
      List<Entry> rowEvents = new ArrayList<>();
      boolean refused =
          sql.tryWrite(() ->
                  rowEvents.addAll(Events.park(context, sql, definition, List.of(rejection), now)))
              .isPresent();
      events.addAll(
          refused
              ? Events.park(
                  context,
                  sql,
                  definition,
                  List.of(
                      Rejection.of(
                          rejection
                              .task()
                              .with(rejection.task().tries().withDetails(SUBSTITUTE_ERROR)),
                          rejection.reason(),
                          SUBSTITUTE_ERROR)),
                  now)
              : rowEvents);
    }
    return List.copyOf(events);
  }
}
