package dev.onward.append;

import dev.onward.From;
import dev.onward.model.Chunk;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.shared.Context;
import dev.onward.store.ActionTable;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.Sql;
import dev.onward.store.SubscriptionTable;
import dev.onward.store.UnroutedTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Gives a new subscription the earlier messages that it asked for, a few megabytes to a step, so
 * that the append lock is never held for long. The step that reaches the head starts its routing.
 */
public final class CatchUp {
  private CatchUp() {}

  /**
   * Where a new subscription starts reading. It takes every message from {@code createdPosition}.
   */
  public static long findStart(Sql sql, From from, long createdPosition) throws SQLException {
    if (from.since() == null) {
      return createdPosition;
    }
    return from.unroutedOnly()
        ? nextUnrouted(sql, 0, createdPosition)
        : Math.min(
            createdPosition,
            LogTable.positionAt(sql, from.since().toEpochMilli(), createdPosition));
  }

  /** Takes one step, and returns whether there was one to take. */
  public static boolean step(Context context, long id) {
    return context
        .database()
        .write(sql -> {
          sql.lockLog();
          MetaTable.Head head = MetaTable.head(sql);
          context.catalog().refresh(sql, head.subscriptions());
          Definition definition = context.catalog().byId(id);
          if (definition == null || definition.catchUp() == null) {
            return false;
          }
          long reached =
              read(sql, definition, definition.catchUp(), head.position(), context.now());
          SubscriptionTable.update(
              sql,
              id,
              definition.subscription(),
              definition.paused(),
              reached < head.position() ? reached : null);
          return true;
        });
  }

  private static long read(Sql sql, Definition definition, long position, long head, long now)
      throws SQLException {
    From from = definition.subscription().from();
    long created = definition.createdPosition();
    long start =
        from.unroutedOnly() && position < created ? nextUnrouted(sql, position, created) : position;
    List<Chunk> chunks = LogTable.after(sql, start);
    Map<Long, UnroutedTable.Row> unrouted = new HashMap<>();
    UnroutedTable.after(sql, start, chunks.size()).forEach(row -> unrouted.put(row.end(), row));

    Set<UUID> cancelled =
        ActionTable.findCancelled(
            sql,
            chunks.stream().flatMap(chunk -> chunk.entries().stream()).map(Entry::uuid).toList());
    Routes routes = new Routes();
    Map<Long, UnroutedTable.Row> claimed = new TreeMap<>();
    long count = 0;
    for (Chunk chunk : chunks) {
      UnroutedTable.Row row = unrouted.get(chunk.end());
      for (int offset = 0; offset < chunk.entries().size(); offset++) {
        Entry entry = chunk.entries().get(offset);
        boolean asked =
            from.unroutedOnly()
                ? row != null && row.offsets().get(offset)
                : from.since() != null && !entry.publishedAt().isBefore(from.since());
        if ((asked || chunk.start() >= created)
            && !entry.isCopy()
            && definition.matches(entry)
            && !cancelled.contains(entry.uuid())) {
          routes.add(definition, chunk, offset);
          if (row != null && row.unclaimed().get(offset)) {
            row.unclaimed().clear(offset);
            claimed.put(row.end(), row);
            count++;
          }
        }
      }
    }
    routes.store(sql, new HashMap<>(), now);
    UnroutedTable.claimed(sql, List.copyOf(claimed.values()), count, now);
    return chunks.isEmpty() ? head : chunks.get(chunks.size() - 1).end();
  }

  private static long nextUnrouted(Sql sql, long position, long limit) throws SQLException {
    List<UnroutedTable.Row> next = UnroutedTable.after(sql, position, 1);
    return next.isEmpty() ? limit : Math.min(limit, next.get(0).end() - 1);
  }
}
