package dev.onward.node;

import static java.util.Objects.requireNonNull;

import dev.onward.State;
import dev.onward.model.Batch;
import dev.onward.model.Chunk;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Progress;
import dev.onward.model.Routing;
import dev.onward.shared.Context;
import dev.onward.store.ActionTable;
import dev.onward.store.BacklogTable;
import dev.onward.store.HistoryTable;
import dev.onward.store.LogTable;
import dev.onward.store.PendingTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what a replay delivers again: the matching messages of a time range, without those that
 * were cancelled or are still on their way, and each in its latest edited version.
 *
 * @param newKeySuffix what each idempotency key gains, or null to keep the keys
 */
record ReplaySelector(
    Context context,
    Definition definition,
    Instant since,
    Instant until,
    @Nullable String newKeySuffix) {
  /** The copies to append for a few megabytes of the log, and where the next step starts. */
  record Step(List<Entry> copies, long nextPosition) {}

  /** {@code head} is the end of the log when the replay began. */
  Step selectStep(Sql sql, long position, long head) throws SQLException {
    List<Chunk> chunks =
        LogTable.after(sql, position).stream().filter(chunk -> chunk.start() < head).toList();
    if (chunks.isEmpty()) {
      return new Step(List.of(), head);
    }
    long now = context.now();
    NavigableMap<Long, Entry> candidates = new TreeMap<>();
    for (Chunk chunk : chunks) {
      for (long each = chunk.start(); each < chunk.end(); each++) {
        if (isInRange(chunk.at(each), now)) {
          candidates.put(each, chunk.at(each));
        }
      }
    }
    removeUnfinished(sql, chunks, candidates);
    removeCancelled(sql, candidates);
    Map<UUID, Entry> edits = ActionTable.findEdits(sql, definition.id(), getIds(candidates));
    return new Step(
        candidates.values().stream()
            .map(entry -> createCopy(edits.getOrDefault(entry.uuid(), entry), now))
            .toList(),
        chunks.getLast().end());
  }

  private boolean isInRange(Entry entry, long now) {
    return !entry.isCopy()
        && entry.due() <= now
        && definition.matches(entry)
        && !entry.publishedAt().isBefore(since)
        && entry.publishedAt().isBefore(until);
  }

  private void removeUnfinished(Sql sql, List<Chunk> chunks, NavigableMap<Long, Entry> candidates)
      throws SQLException {
    Progress progress = ProgressTable.read(sql, definition.id()).orElseGet(Progress::new);
    progress.leases.values().forEach(lease -> lease.positions.stream().forEach(candidates::remove));
    for (Batch batch :
        BacklogTable.byEnd(sql, definition.id(), chunks.stream().map(Chunk::end).toList())) {
      LongStream.of(batch.positionsFrom(progress.cursor)).forEach(candidates::remove);
    }
    if (progress.resting() > 0 || !progress.leases.isEmpty()) {
      Set<UUID> pendingIds = PendingTable.findMessageIds(sql, definition.id(), getIds(candidates));
      candidates.values().removeIf(entry -> pendingIds.contains(entry.uuid()));
    }
  }

  /** A message that this subscription received before the cancel is not cancelled for it. */
  private void removeCancelled(Sql sql, NavigableMap<Long, Entry> candidates) throws SQLException {
    Set<UUID> cancelledIds = ActionTable.findCancelled(sql, getIds(candidates));
    for (long position : List.copyOf(candidates.keySet())) {
      if (cancelledIds.contains(requireNonNull(candidates.get(position)).uuid())
          && HistoryTable.at(sql, position).stream()
              .noneMatch(ending ->
                  ending.subscriptionId() == definition.id()
                      && ending.state() == State.DELIVERED)) {
        candidates.remove(position);
      }
    }
  }

  private Entry createCopy(Entry entry, long now) {
    String keySuffix = newKeySuffix != null ? newKeySuffix : entry.routing().keySuffix();
    return entry
        .with(new Routing(List.of(), definition.id(), keySuffix))
        .reissued(entry.uuid(), now);
  }

  private static List<UUID> getIds(Map<Long, Entry> entries) {
    return entries.values().stream().map(Entry::uuid).toList();
  }
}
