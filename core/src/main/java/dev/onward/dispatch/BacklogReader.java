package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.model.Batch;
import dev.onward.model.Chunk;
import dev.onward.model.Task;
import dev.onward.store.BacklogTable;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** Reads one subscription's backlog from its cursor, within one round. */
final class BacklogReader {
  private static final long WINDOW_BYTES = 8 << 20;
  private static final int MOST_ROWS = 4_096;

  private final Ledger ledger;
  private final Lane lane;
  private final ChunkCache cache;
  private final Deque<Batch> batches = new ArrayDeque<>();

  /** Whether the store has no rows beyond those in hand. */
  private boolean complete;

  /** The fresh batches are those that this transaction appended. */
  BacklogReader(Ledger ledger, Lane lane, ChunkCache cache, boolean grown, List<Batch> fresh) {
    this.ledger = ledger;
    this.lane = lane;
    this.cache = cache;
    if (fresh.isEmpty()) {
      complete = !grown;
    } else if (fresh.get(0).total() - fresh.get(0).offsets().cardinality()
        == ledger.progress.taken) {
      batches.addAll(fresh);
      complete = true;
    }
  }

  /** Whether anything may be left. */
  boolean remains() {
    return !complete || !batches.isEmpty();
  }

  /** Up to this many of the next deliveries. None is taken until {@link #take} says so. */
  List<Task> peek(int count) throws SQLException {
    long cursor = ledger.progress.cursor;
    if (batches.isEmpty() && !complete) {
      int limit = Math.min(MOST_ROWS, count / lane.rowSize + 2);
      batches.addAll(BacklogTable.oldest(ledger.sql, lane.id, cursor, limit));
      complete = batches.size() < limit;
      lane.rowSize =
          Math.max(
              1,
              (int)
                  batches.stream()
                      .mapToInt(batch -> batch.offsets().cardinality())
                      .average()
                      .orElse(1));
    }
    // A cancel can leave a row with nothing at or after the cursor.
    while (!batches.isEmpty() && last(batches.getFirst()) < cursor) {
      ledger.progress.cursor = batches.removeFirst().end();
    }
    List<Batch> window = new ArrayList<>();
    List<long[]> positions = new ArrayList<>();
    long bytes = 0;
    int found = 0;
    for (Iterator<Batch> each = batches.iterator();
        each.hasNext() && found < count && bytes < WINDOW_BYTES; ) {
      Batch batch = each.next();
      window.add(batch);
      positions.add(batch.positionsFrom(cursor));
      found += positions.get(positions.size() - 1).length;
      bytes += batch.weight();
    }
    Map<Long, Chunk> chunks = cache.load(ledger.sql, window);
    List<Task> tasks = new ArrayList<>(Math.min(found, count));
    for (int i = 0; i < window.size(); i++) {
      Chunk chunk = requireNonNull(chunks.get(window.get(i).end()), "a backlog row has no chunk");
      for (int j = 0; j < positions.get(i).length && tasks.size() < count; j++) {
        tasks.add(Task.fresh(positions.get(i)[j], chunk.at(positions.get(i)[j])));
      }
    }
    return tasks;
  }

  /** Moves the cursor past the next delivery. */
  void take(Task task) {
    ledger.progress.taken++;
    ledger.progress.cursor =
        task.position() == last(batches.getFirst())
            ? batches.removeFirst().end()
            : task.position() + 1;
  }

  /** Takes the newest delivery out of its turn. Call it before any other read. */
  Optional<Task> takeNewest() throws SQLException {
    Batch batch = BacklogTable.newest(ledger.sql, lane.id, ledger.progress.cursor).orElse(null);
    if (batch == null || last(batch) < ledger.progress.cursor) {
      return Optional.empty();
    }
    Chunk chunk = requireNonNull(cache.load(ledger.sql, List.of(batch)).get(batch.end()));
    Task task = ledger.takeOutOfTurn(batch, last(batch), chunk.at(last(batch)));
    BacklogTable.update(ledger.sql, batch, batch.expiresAt());
    batches.clear();
    complete = false;
    return Optional.of(task);
  }

  /** Whether the backlog holds anything before this position. */
  boolean hasBefore(long position) throws SQLException {
    long cursor = ledger.progress.cursor;
    return position > cursor
        && BacklogTable.oldest(ledger.sql, lane.id, cursor, 2).stream()
            .flatMapToLong(batch -> LongStream.of(batch.positionsFrom(cursor)))
            .anyMatch(earlier -> earlier < position);
  }

  private static long last(Batch batch) {
    return batch.start() + batch.offsets().length() - 1;
  }
}
