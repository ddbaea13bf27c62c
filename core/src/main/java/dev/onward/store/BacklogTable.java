package dev.onward.store;

import dev.onward.model.Batch;
import dev.onward.model.Times;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Which messages go to which subscription. Taking them in order only moves the subscription's
 * cursor; a row changes only when a message is taken out of turn, and goes with its chunk.
 */
public final class BacklogTable {
  private static final String SELECT =
      "SELECT subscription_id, start_position, end_position, positions, total, bytes, expires_at, chunk_identity FROM onward_backlog WHERE ";

  /** The total of the subscription {@code s}'s latest row, if it has one. */
  static final String TOTAL =
      "(SELECT total FROM onward_backlog WHERE subscription_id = s.id ORDER BY end_position DESC LIMIT 1)";

  private BacklogTable() {}

  public static void insert(Sql sql, List<Batch> batches, long now) {
    for (Batch batch : batches) {
      sql.write(
          "INSERT INTO onward_backlog (subscription_id, end_position, start_position, total, stored_at, expires_at, size, bytes, positions, chunk_identity)"
              + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          batch.subscriptionId(),
          batch.end(),
          batch.start(),
          batch.total(),
          now,
          Times.orNull(batch.expiresAt()),
          batch.offsets().cardinality(),
          batch.weight(),
          batch.offsets().toByteArray(),
          batch.chunkIdentity());
    }
  }

  /** Saves a row whose offsets were cleared, with the next time at which one expires. */
  public static void update(Sql sql, Batch batch, long expiresAt) {
    sql.write(
        "UPDATE onward_backlog SET positions = ?, size = ?, expires_at = ? WHERE subscription_id = ? AND end_position = ?",
        batch.offsets().toByteArray(),
        batch.offsets().cardinality(),
        Times.orNull(expiresAt),
        batch.subscriptionId(),
        batch.end());
  }

  public static List<Batch> oldest(Sql sql, long subscriptionId, long cursor, int limit)
      throws SQLException {
    return sql.query(
        SELECT
            + "subscription_id = ? AND end_position > ? AND size > 0 ORDER BY end_position LIMIT ?",
        BacklogTable::batch,
        subscriptionId,
        cursor,
        limit);
  }

  public static Optional<Batch> newest(Sql sql, long subscriptionId, long cursor)
      throws SQLException {
    return sql.first(
        SELECT
            + "subscription_id = ? AND end_position > ? AND size > 0 ORDER BY end_position DESC LIMIT 1",
        BacklogTable::batch,
        subscriptionId,
        cursor);
  }

  /** Every subscription's row for the chunk that this position is in. */
  public static List<Batch> holding(Sql sql, long position) throws SQLException {
    return sql.query(
        SELECT
            + "start_position = (SELECT start_position FROM onward_log WHERE end_position > ? ORDER BY end_position LIMIT 1)",
        BacklogTable::batch,
        position);
  }

  /** Some rows in which a time to live has ended. */
  public static List<Batch> expired(Sql sql, long now) throws SQLException {
    return sql.query(
        SELECT + "expires_at <= ? ORDER BY expires_at LIMIT 500", BacklogTable::batch, now);
  }

  public static List<Batch> byEnd(Sql sql, long subscriptionId, Collection<Long> ends)
      throws SQLException {
    return sql.query(
        SELECT + Sql.rowsAt("onward_backlog", "end_position"),
        BacklogTable::batch,
        subscriptionId,
        Sql.longs(ends));
  }

  /** The subscriptions that were given messages from this position on. */
  public static List<Long> grownSince(Sql sql, long position) throws SQLException {
    return sql.query(
        "SELECT subscription_id FROM onward_backlog WHERE start_position >= ? GROUP BY subscription_id + 0, subscription_id",
        row -> row.getLong(1),
        position);
  }

  /**
   * The ends of those chunks in this range that some subscription has yet to finish reading. Its
   * latest row carries its total, so that one stays, even if emptied, while any other is unread.
   */
  public static Set<Long> needed(Sql sql, long from, long to) throws SQLException {
    String unread =
        "end_position > (SELECT floor FROM onward_progress WHERE subscription_id = b.subscription_id"
            + " ORDER BY version DESC LIMIT 1)";
    String others =
        "EXISTS (SELECT 1 FROM onward_backlog WHERE subscription_id = b.subscription_id AND ";
    return new HashSet<>(
        sql.query(
            "SELECT DISTINCT end_position FROM onward_backlog b WHERE start_position >= ? AND start_position < ? AND "
                + unread
                + (" AND (size > 0 OR (NOT " + others + "end_position > b.end_position)")
                + (" AND " + others + "size > 0 AND " + unread + ")))"),
            row -> row.getLong(1),
            from,
            to));
  }

  public static void delete(Sql sql, List<LogTable.Extent> chunks) {
    sql.write(
        "DELETE FROM onward_backlog WHERE start_position {in}",
        chunks.stream().mapToLong(LogTable.Extent::start).toArray());
  }

  private static Batch batch(ResultSet row) throws SQLException {
    return new Batch(
        row.getLong(1),
        row.getLong(2),
        row.getLong(3),
        row.getLong(8),
        BitSet.valueOf(Sql.bytes(row, 4)),
        row.getLong(5),
        row.getInt(6),
        Sql.orElse(row, 7, Times.NEVER));
  }
}
