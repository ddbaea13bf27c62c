package dev.onward.engine;

import static java.util.Objects.requireNonNull;

import dev.onward.Durations;
import dev.onward.Limits;
import dev.onward.Parked;
import dev.onward.Topics;
import dev.onward.model.Chunk;
import dev.onward.model.Entry;
import dev.onward.model.Rejection;
import dev.onward.model.Task;
import dev.onward.shared.Context;
import dev.onward.shared.Events;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.Sql;
import dev.onward.store.UnroutedTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns of messages that no subscription takes, and parks them when their chunks are pruned. */
public final class UnroutedMessages {
  private static final Logger LOG = LoggerFactory.getLogger("dev.onward.Deliveries");
  private static final long MAX_GRACE_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final int MAX_PARKED_PER_STEP = 2_000;
  private static final int CHUNKS_PER_SCAN = 16;

  private final Context context;
  private final long retentionMillis;

  /** No chunk that ends at or before this position has a message that would be parked. */
  private volatile long scannedTo;

  public UnroutedMessages(Context context) {
    this.context = context;
    retentionMillis = context.settings().retention().toMillis();
  }

  /** A problem for health, if a message that would be parked has waited for a while. */
  public Optional<String> findWarning(Sql sql) throws SQLException {
    long cutoff = context.now() - Math.min(MAX_GRACE_MILLIS, retentionMillis / 10);
    return findOldest(sql)
        .filter(oldest -> oldest.published() <= cutoff)
        .map(oldest ->
            "no subscription has taken messages on "
                + Limits.quote(oldest.topic())
                + " since "
                + oldest.publishedAt()
                + "; they are parked as unrouted after "
                + Durations.format(context.settings().retention())
                + ", so subscribe to the topic, or add it to dropUnrouted");
  }

  /** Scans past chunks whose messages would all be dropped, and returns whether there were any. */
  boolean advanceScan() {
    long before = scannedTo;
    return !context.settings().dropUnrouted().isEmpty()
        && context.database().read(this::findOldest).isEmpty()
        && scannedTo > before;
  }

  /** The leading chunks whose unrouted messages fit in one transaction. */
  List<LogTable.Extent> limitChunks(Sql sql, List<LogTable.Extent> chunks) throws SQLException {
    int messageCount = 0;
    for (UnroutedTable.Row row :
        UnroutedTable.after(sql, chunks.getFirst().start(), chunks.size())) {
      messageCount += row.unclaimed().cardinality();
      if (messageCount >= MAX_PARKED_PER_STEP) {
        return chunks.stream().filter(chunk -> chunk.end() <= row.end()).toList();
      }
    }
    return chunks;
  }

  /** Parks the unrouted messages of chunks that are about to be deleted. Needs the append lock. */
  void park(Sql sql, List<LogTable.Extent> chunks, long now) throws SQLException {
    Map<Long, UnroutedTable.Row> rowsByEnd = new HashMap<>();
    UnroutedTable.delete(sql, chunks, now).stream()
        .filter(row -> !row.unclaimed().isEmpty())
        .forEach(row -> rowsByEnd.put(row.end(), row));
    List<Rejection> rejections =
        LogTable.byEnd(sql, rowsByEnd.keySet()).stream()
            .sorted(Comparator.comparingLong(Chunk::start))
            .flatMap(chunk -> selectParkable(chunk, requireNonNull(rowsByEnd.get(chunk.end()))))
            .map(entry ->
                Rejection.of(
                    Task.fresh(0, entry),
                    Parked.Reason.UNROUTED,
                    "no subscription took this message on "
                        + entry.topic()
                        + " within the retention"))
            .toList();
    if (!rejections.isEmpty()) {
      OutboxTable.insert(sql, Events.park(context, sql, null, rejections, now));
      LOG.warn(
          "Parking {} unrouted messages: {}", rejections.size(), rejections.getFirst().error());
    }
  }

  private Optional<Entry> findOldest(Sql sql) throws SQLException {
    if (UnroutedTable.count(sql) == 0) {
      return Optional.empty();
    }
    // The log is shorter after a failover.
    scannedTo = Math.min(scannedTo, MetaTable.head(sql).position());
    for (UnroutedTable.Row row : UnroutedTable.findUnclaimed(sql, scannedTo, CHUNKS_PER_SCAN)) {
      Optional<Entry> oldest =
          LogTable.byEnd(sql, List.of(row.end())).stream()
              .flatMap(chunk -> selectParkable(chunk, row))
              .findFirst();
      if (oldest.isPresent()) {
        return oldest;
      }
      scannedTo = row.end();
    }
    return Optional.empty();
  }

  private Stream<Entry> selectParkable(Chunk chunk, UnroutedTable.Row row) {
    List<String> dropPatterns = context.settings().dropUnrouted();
    return row.unclaimed().stream()
        .mapToObj(chunk.entries()::get)
        .filter(entry ->
            dropPatterns.stream().noneMatch(pattern -> Topics.matches(pattern, entry.topic())));
  }
}
