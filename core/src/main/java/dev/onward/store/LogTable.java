package dev.onward.store;

import dev.onward.model.Chunk;
import dev.onward.model.Entries;
import dev.onward.model.Entry;
import dev.onward.model.Ids;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/** The append-only log, a chunk to a row. */
public final class LogTable {
  private static final String SELECT =
      "SELECT start_position, entries, identity FROM onward_log WHERE ";

  /** A chunk without its entries. */
  public record Extent(long start, long end, long storedAt, long bytes) {}

  private LogTable() {}

  /** Stores chunks, and an alias for each id that their own index cannot find. */
  public static void append(Sql sql, List<Chunk> chunks, long now) {
    List<AliasTable.Alias> aliases = new ArrayList<>();
    for (Chunk chunk : chunks) {
      long min = Long.MAX_VALUE;
      long max = 0;
      long base = -1;
      for (long position = chunk.start(); position < chunk.end(); position++) {
        Entry entry = chunk.at(position);
        UUID id = entry.uuid();
        base = base < 0 && !Ids.isDerived(id) ? Ids.millis(id) : base;
        if (Ids.isDerived(id) || Math.abs(Ids.millis(id) - base) > Chunk.ID_WINDOW_MILLIS) {
          boolean unique = Ids.isDerived(id) && !entry.isCopy();
          aliases.add(
              new AliasTable.Alias(id, position, unique ? Ids.digest(entry.bytes()) : null));
        } else {
          min = Math.min(min, id.getMostSignificantBits());
          max = Math.max(max, id.getMostSignificantBits());
        }
        if (entry.reply().correlation() != null && !entry.isCopy()) {
          aliases.add(
              new AliasTable.Alias(Ids.ofReplyTo(entry.reply().correlation()), position, null));
        }
      }
      sql.write(
          "INSERT INTO onward_log (end_position, start_position, stored_at, min_id, max_id, entries, identity) VALUES (?, ?, ?, ?, ?, ?, ?)",
          chunk.end(),
          chunk.start(),
          now,
          min,
          max,
          Entries.encode(chunk.entries()),
          chunk.identity());
    }
    AliasTable.insert(sql, aliases, now);
  }

  public static List<Chunk> byEnd(Sql sql, Collection<Long> ends) throws SQLException {
    return ends.isEmpty()
        ? List.of()
        : sql.query(SELECT + "end_position {in}", LogTable::chunk, Sql.longs(ends));
  }

  /** The chunks that hold these positions, where they are still kept. */
  public static NavigableMap<Long, Entry> at(Sql sql, Collection<Long> positions)
      throws SQLException {
    NavigableMap<Long, Entry> entries = new TreeMap<>();
    if (positions.isEmpty()) {
      return entries;
    }
    List<Long> ends =
        sql.query(
            "SELECT DISTINCT (SELECT MIN(end_position) FROM onward_log WHERE end_position > item.value) FROM {each}",
            row -> row.getLong(1),
            Sql.longs(positions));
    TreeSet<Long> wanted = new TreeSet<>(positions);
    for (int from = 0; from < ends.size(); from += 32) {
      for (Chunk chunk : byEnd(sql, ends.subList(from, Math.min(ends.size(), from + 32)))) {
        wanted
            .subSet(chunk.start(), chunk.end())
            .forEach(position -> entries.put(position, chunk.at(position)));
      }
    }
    return entries;
  }

  /** The next chunks that end after a position, in order: a few megabytes at most. */
  public static List<Chunk> after(Sql sql, long position) throws SQLException {
    return scan(sql, "end_position > ?", "", position);
  }

  /** The last chunks that end at or before a position, newest first: a few megabytes at most. */
  public static List<Chunk> before(Sql sql, long position) throws SQLException {
    return scan(sql, "end_position <= ?", " DESC", position);
  }

  private static List<Chunk> scan(Sql sql, String condition, String direction, long position)
      throws SQLException {
    String order = " ORDER BY end_position" + direction;
    return sql.query(
        SELECT
            + "end_position "
            + Sql.among(
                Sql.leading(
                    "SELECT end_position AS k, abs(end_position - ?) AS rank, octet_length(entries) + 128 * (end_position - start_position) AS size"
                        + " FROM onward_log WHERE "
                        + condition
                        + order
                        + " LIMIT 1000"))
            + order,
        LogTable::chunk,
        position,
        position,
        4L << 20);
  }

  public static List<Extent> extents(Sql sql, long after, int limit) throws SQLException {
    return sql.query(
        "SELECT start_position, end_position, stored_at, octet_length(entries) FROM onward_log"
            + " WHERE end_position > ? ORDER BY end_position LIMIT ?",
        row -> new Extent(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)),
        after,
        limit);
  }

  /** A position at or before every message published from this time on, by bisection. */
  public static long positionAt(Sql sql, long time, long head) throws SQLException {
    long margin = Duration.ofSeconds(10).toMillis();
    long low = 0;
    for (long high = head; low < high; ) {
      long middle = (low + high) >>> 1;
      List<Extent> next = extents(sql, middle, 1);
      if (!next.isEmpty() && next.get(0).storedAt() < time - margin) {
        low = next.get(0).end();
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Every kept entry with this id, by position: the message, then any copies of it. */
  public static NavigableMap<Long, Entry> find(Sql sql, UUID id) throws SQLException {
    NavigableMap<Long, Entry> found = at(sql, AliasTable.positions(sql, id));
    if (!Ids.isDerived(id)) {
      long bits = id.getMostSignificantBits();
      long latest = bits + ((2 * Chunk.ID_WINDOW_MILLIS + 1) << 16);
      for (Chunk chunk :
          sql.query(
              SELECT + "max_id BETWEEN ? AND ? AND min_id <= ?",
              LogTable::chunk,
              bits,
              latest,
              bits)) {
        for (long position = chunk.start(); position < chunk.end(); position++) {
          if (chunk.at(position).uuid().equals(id)) {
            found.put(position, chunk.at(position));
          }
        }
      }
    }
    return found;
  }

  /** Deletes chunks, which are in order. */
  public static void delete(Sql sql, List<Extent> chunks) {
    sql.write(
        "DELETE FROM onward_log WHERE end_position {in}",
        chunks.stream().mapToLong(Extent::end).toArray());
    MetaTable.prunedTo(sql, chunks.get(chunks.size() - 1).end());
  }

  private static Chunk chunk(ResultSet row) throws SQLException {
    return Chunk.of(row.getLong(1), row.getLong(3), Entries.decode(row.getBytes(2)));
  }
}
