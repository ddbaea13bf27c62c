package dev.onward.store;

import dev.onward.State;
import dev.onward.model.Progress;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * The messages that matched no subscription when they were published. Changed under the append
 * lock.
 */
public final class UnroutedTable {
  /** Those of one chunk, and the ones among them that no later subscription has taken. */
  public record Row(long end, BitSet offsets, BitSet unclaimed) {}

  private UnroutedTable() {}

  public static void insert(Sql sql, List<Row> rows, long now) throws SQLException {
    for (Row row : rows) {
      sql.write(
          "INSERT INTO onward_unrouted (end_position, positions, unclaimed) VALUES (?, ?, ?)",
          row.end(),
          row.offsets().toByteArray(),
          row.unclaimed().toByteArray());
    }
    count(sql, unclaimed(rows), now);
  }

  public static List<Row> after(Sql sql, long position, int limit) throws SQLException {
    return sql.query(
        "SELECT end_position, positions, unclaimed FROM onward_unrouted WHERE end_position > ? ORDER BY end_position LIMIT ?",
        UnroutedTable::row,
        position,
        limit);
  }

  /** The next rows after a position that have a message which no subscription has taken. */
  public static List<Row> findUnclaimed(Sql sql, long position, int limit) throws SQLException {
    return sql.query(
        "SELECT end_position, positions, unclaimed FROM onward_unrouted WHERE end_position > ? AND octet_length(unclaimed) > 0"
            + " ORDER BY end_position LIMIT ?",
        UnroutedTable::row,
        position,
        limit);
  }

  /** Saves rows from which this many were claimed. */
  public static void claimed(Sql sql, List<Row> rows, long count, long now) throws SQLException {
    for (Row row : rows) {
      sql.write(
          "UPDATE onward_unrouted SET positions = ?, unclaimed = ? WHERE end_position = ?",
          row.offsets().toByteArray(),
          row.unclaimed().toByteArray(),
          row.end());
    }
    count(sql, -count, now);
  }

  /**
   * Keeps later subscriptions from taking the message at this position as unrouted. Returns whether
   * it was still waiting for its first.
   */
  public static boolean withdraw(Sql sql, long position, long now) throws SQLException {
    Place place = find(sql, position).orElse(null);
    if (place == null) {
      return false;
    }
    boolean waiting = place.row().unclaimed().get(place.offset());
    place.row().offsets().clear(place.offset());
    place.row().unclaimed().clear(place.offset());
    claimed(sql, List.of(place.row()), waiting ? 1 : 0, now);
    return waiting;
  }

  /** Whether a later subscription would take the message at this position as unrouted. */
  public static boolean holds(Sql sql, long position) throws SQLException {
    return find(sql, position).isPresent();
  }

  private record Place(Row row, int offset) {}

  private static Optional<Place> find(Sql sql, long position) throws SQLException {
    Row row = after(sql, position, 1).stream().findFirst().orElse(null);
    if (row == null) {
      return Optional.empty();
    }
    return LogTable.extents(sql, position, 1).stream()
        .filter(chunk -> chunk.end() == row.end() && chunk.start() <= position)
        .map(chunk -> new Place(row, (int) (position - chunk.start())))
        .filter(place -> row.offsets().get(place.offset()))
        .findFirst();
  }

  /** Deletes the rows of these chunks, and returns them. */
  public static List<Row> delete(Sql sql, List<LogTable.Extent> chunks, long now)
      throws SQLException {
    List<Row> rows =
        sql.query(
            "DELETE FROM onward_unrouted WHERE end_position {in} RETURNING end_position, positions, unclaimed",
            UnroutedTable::row,
            chunks.stream().mapToLong(LogTable.Extent::end).toArray());
    count(sql, -unclaimed(rows), now);
    return rows;
  }

  /** How many no subscription has taken. They are counted as waiting for subscription 0. */
  public static long count(Sql sql) throws SQLException {
    return ProgressTable.read(sql, 0).map(progress -> progress.count(State.WAITING)).orElse(0L);
  }

  private static void count(Sql sql, long change, long now) throws SQLException {
    if (change != 0) {
      Progress progress = ProgressTable.read(sql, 0).orElse(null);
      if (progress == null) {
        progress = ProgressTable.create(sql, 0, now);
      }
      progress.add(State.WAITING, change);
      ProgressTable.save(sql, 0, progress, now);
    }
  }

  private static long unclaimed(List<Row> rows) {
    return rows.stream().mapToLong(row -> row.unclaimed().cardinality()).sum();
  }

  private static Row row(ResultSet row) throws SQLException {
    return new Row(
        row.getLong(1), BitSet.valueOf(Sql.bytes(row, 2)), BitSet.valueOf(Sql.bytes(row, 3)));
  }
}
