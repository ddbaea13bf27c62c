package dev.onward.engine;

import dev.onward.UnavailableException;
import dev.onward.append.CatchUp;
import dev.onward.model.Times;
import dev.onward.shared.Context;
import dev.onward.shared.NodeClock;
import dev.onward.store.ActionTable;
import dev.onward.store.AliasTable;
import dev.onward.store.BacklogTable;
import dev.onward.store.Database;
import dev.onward.store.HistoryTable;
import dev.onward.store.InboxTable;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.ProducerTable;
import dev.onward.store.Sql;
import dev.onward.store.SubscriptionTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prunes what has been kept long enough, in small steps, and finishes what a crash left half done.
 */
public final class Janitor {
  private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
  private static final long EVERY = 1_000;
  private static final long SAMPLE_INTERVAL_MILLIS = 5_000;
  private static final String PROBLEM_KEY = "pruning";
  private static final int CHUNKS = 1_000;
  private static final long BYTES = 4 << 20;
  private static final Duration ACTIONS_KEPT = Duration.ofDays(365);

  /** How often it starts again at the oldest chunk, for those that were still needed. */
  private static final Duration REVISIT = Duration.ofMinutes(10);

  private final Context context;
  private final Database database;
  private final Set<Long> unfinished;
  private final UnroutedMessages unrouted;
  private final long retention;
  private long sampledAt;
  private long cursor;
  private long historyCursor;
  private long revisitedAt;
  private long dueAt;

  public Janitor(Context context, Set<Long> unfinished, UnroutedMessages unrouted) {
    this.unrouted = unrouted;
    this.context = context;
    this.unfinished = unfinished;
    database = context.database();
    retention = context.settings().retention().toMillis();
  }

  public long dueAt() {
    // A clock that is set back must not postpone pruning.
    return dueAt - context.now() > EVERY + NodeClock.JUMP ? 0 : dueAt;
  }

  /** Does one small transaction's worth, and returns whether there was any to do. */
  public boolean step() {
    long now = context.now();
    boolean worked = false;
    try {
      if (Math.abs(now - sampledAt) >= SAMPLE_INTERVAL_MILLIS) {
        sampledAt = now;
        database.sampleActivity(now);
      }
      worked =
          finishSubscription()
              || pruneLog(now)
              || pruneHistory()
              || pruneRest(now)
              || unrouted.advanceScan();
      context.problems().clear(PROBLEM_KEY);
    } catch (UnavailableException e) {
      LOG.debug("Pruning waits for the store", e);
    } catch (RuntimeException e) {
      context.problems().report(PROBLEM_KEY, "old messages cannot be pruned: " + e.getMessage(), e);
    }
    dueAt = worked ? now : now + EVERY;
    return worked;
  }

  private boolean finishSubscription() {
    for (long id : unfinished.toArray(Long[]::new)) {
      if (CatchUp.step(context, id)
          || (context.catalog().byId(id) == null
              && database.write(sql -> SubscriptionTable.purge(sql, id)))) {
        return true;
      }
      unfinished.remove(id);
    }
    return false;
  }

  private boolean pruneLog(long now) {
    if (now - revisitedAt >= Math.min(retention, REVISIT.toMillis())) {
      revisitedAt = now;
      cursor = 0;
      historyCursor = 0;
    }
    List<LogTable.Extent> old = database.read(sql -> oldChunks(sql, now - retention));
    if (old.isEmpty()) {
      return false;
    }
    boolean idle = database.read(sql -> unneeded(sql, old)).isEmpty();
    if (idle || database.write(sql -> delete(sql, old, now))) {
      cursor = old.get(old.size() - 1).end();
      return true;
    }
    return false;
  }

  private List<LogTable.Extent> oldChunks(Sql sql, long cutoff) throws SQLException {
    List<LogTable.Extent> old = new ArrayList<>();
    if (LogTable.extents(sql, cursor, 1).stream().anyMatch(first -> first.storedAt() < cutoff)) {
      long bytes = 0;
      for (LogTable.Extent chunk : LogTable.extents(sql, cursor, CHUNKS)) {
        if (chunk.storedAt() >= cutoff || bytes >= BYTES) {
          break;
        }
        bytes += chunk.bytes();
        old.add(chunk);
      }
    }
    return old.isEmpty() ? old : unrouted.limitChunks(sql, old);
  }

  /** A pending or parked delivery has its own copy, so only a backlog or a lease needs a chunk. */
  private static List<LogTable.Extent> unneeded(Sql sql, List<LogTable.Extent> chunks)
      throws SQLException {
    Set<Long> needed =
        BacklogTable.needed(sql, chunks.get(0).start(), chunks.get(chunks.size() - 1).end());
    return chunks.stream().filter(chunk -> !needed.contains(chunk.end())).toList();
  }

  private boolean delete(Sql sql, List<LogTable.Extent> old, long now) throws SQLException {
    sql.lockLog();
    context.catalog().refresh(sql, MetaTable.head(sql).subscriptions());
    if (context.catalog().after("").stream().anyMatch(definition -> definition.catchUp() != null)) {
      return false;
    }
    List<LogTable.Extent> chunks = unneeded(sql, old);
    if (!chunks.isEmpty()) {
      unrouted.park(sql, chunks, now);
      LogTable.delete(sql, chunks);
      BacklogTable.delete(sql, chunks);
    }
    return true;
  }

  /** Deletes the history of positions that the log no longer has. */
  private boolean pruneHistory() {
    long from =
        historyCursor >= cursor
            ? Times.NEVER
            : database.read(sql -> HistoryTable.nextFrom(sql, historyCursor));
    if (from >= Times.NEVER || HistoryTable.bucketEnd(from) > cursor) {
      return false;
    }
    long kept =
        database.read(sql -> LogTable.extents(sql, from, 1)).stream()
            .mapToLong(LogTable.Extent::start)
            .findFirst()
            .orElse(cursor);
    long to = Math.min(Math.min(kept, cursor), from + 16 * 1_024);
    if (to >= HistoryTable.bucketEnd(from)) {
      database.write(sql -> done(() -> HistoryTable.delete(sql, from, to)));
    }
    historyCursor = Math.max(HistoryTable.bucketEnd(from), HistoryTable.bucketStart(to));
    return true;
  }

  private boolean pruneRest(long now) {
    long aliases = now - retention;
    long inbox = now - context.settings().inboxRetention().toMillis();
    long actions = now - ACTIONS_KEPT.toMillis();
    return database.read(sql ->
        ProducerTable.isRenewalDue(sql, now, retention)
            || AliasTable.anyBefore(sql, aliases)
            || InboxTable.anyBefore(sql, inbox)
            || ActionTable.anyBefore(sql, actions))
        && database.write(sql -> {
          // The lock keeps two nodes from deleting the same rows in different orders.
          sql.lockLog();
          if (ProducerTable.isRenewalDue(sql, now, retention)) {
            ProducerTable.renew(sql, now, retention);
            return true;
          }
          long again = aliases + Math.min(retention, Duration.ofHours(1).toMillis());
          List<UUID> forgottenIds = AliasTable.prune(sql, aliases, again);
          InboxTable.forgetInline(sql, forgottenIds);
          ActionTable.supersede(sql, forgottenIds);
          InboxTable.prune(sql, inbox);
          ActionTable.prune(sql, actions);
          return true;
        });
  }

  private static boolean done(Runnable write) {
    write.run();
    return true;
  }
}
