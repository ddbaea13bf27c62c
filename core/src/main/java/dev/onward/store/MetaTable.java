package dev.onward.store;

import dev.onward.model.LogHead;
import dev.onward.model.Revision;
import dev.onward.model.Times;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** The one row that describes the store. */
public final class MetaTable {
  /** The parameter is the position of a head that was read earlier. */
  private static final String SELECT_HEAD =
      "SELECT COALESCE((SELECT MAX(end_position) FROM onward_log WHERE end_position > m.pruned_to), m.pruned_to),"
          + " (SELECT identity FROM onward_log WHERE end_position > m.pruned_to ORDER BY end_position DESC LIMIT 1),"
          + " (SELECT identity FROM onward_log WHERE end_position = ?), pruned_to,"
          + " subscriptions_version, subscriptions_identity, {server}";

  record Identity(int version, String secret, int lockSpace) {}

  /**
   * Where the log ends, and the revision of the subscriptions.
   *
   * @param serverId changes when the database server restarts or is replaced
   * @param logRolledBack whether the log no longer contains the head that the caller read earlier
   */
  public record Head(LogHead log, Revision subscriptions, long serverId, boolean logRolledBack) {
    public long position() {
      return log.position();
    }
  }

  /**
   * What a node looks at to learn of other nodes' work.
   *
   * @param clock the database's time, or 0 if it has none of its own
   */
  public record Pulse(
      Head head,
      Revision documents,
      long clock,
      long outboxSeq,
      long expiresAt,
      long groupDeadline) {}

  private MetaTable() {}

  static Identity identity(Sql sql) throws SQLException {
    return sql.first(
            "SELECT version, secret, lock_space FROM onward_meta",
            row -> new Identity(row.getInt(1), row.getString(2), row.getInt(3)))
        .orElseThrow();
  }

  public static Head head(Sql sql) throws SQLException {
    return headLater(sql, LogHead.UNKNOWN).get();
  }

  /** Reads the head, and compares the log with {@code known}, which was committed earlier. */
  public static Sql.Later<Head> headLater(Sql sql, LogHead known) {
    Sql.Later<List<Head>> rows =
        sql.later(
            SELECT_HEAD + " FROM onward_meta m", row -> readHead(row, known), known.position());
    return () -> rows.get().getFirst();
  }

  /** As {@link Head#serverId}, without reading a table. */
  public static Sql.Later<Long> readServerIdLater(Sql sql) {
    Sql.Later<List<Long>> rows = sql.later("SELECT {server}", row -> row.getLong(1));
    return () -> rows.get().getFirst();
  }

  /** The database's time, or 0 if it has none of its own. */
  public static long readClock(Sql sql) throws SQLException {
    return sql.number("SELECT {now}", 0);
  }

  public static Pulse pulse(Sql sql, LogHead known, long outboxFloor) throws SQLException {
    return sql.first(
            SELECT_HEAD
                + ", registry_version, registry_identity, {now},"
                + " (SELECT MIN(seq) FROM onward_outbox WHERE seq > ?),"
                + " (SELECT MIN(expires_at) FROM onward_backlog WHERE expires_at IS NOT NULL),"
                + " (SELECT MIN(deadline_at) FROM onward_group) FROM onward_meta m",
            row ->
                new Pulse(
                    readHead(row, known),
                    new Revision(row.getLong(8), row.getLong(9)),
                    row.getLong(10),
                    Sql.orElse(row, 11, Times.NEVER),
                    Sql.orElse(row, 12, Times.NEVER),
                    Sql.orElse(row, 13, Times.NEVER)),
            known.position(),
            outboxFloor)
        .orElseThrow();
  }

  /**
   * Advances the revision of the subscriptions, and returns its version. Its identity is the sum of
   * the rows' identities, so a cache can verify an incremental read.
   */
  static long advanceSubscriptions(Sql sql, long subscriptionId, long newIdentity)
      throws SQLException {
    return sql.number(
        "UPDATE onward_meta SET subscriptions_version = subscriptions_version + 1, subscriptions_identity ="
            + " subscriptions_identity + ? - COALESCE((SELECT identity FROM onward_subscription WHERE id = ?), 0)"
            + " RETURNING subscriptions_version",
        0,
        newIdentity,
        subscriptionId);
  }

  /** No log row that ends after this position has been pruned. */
  public static long prunedTo(Sql sql) throws SQLException {
    return sql.number("SELECT pruned_to FROM onward_meta", 0);
  }

  static void prunedTo(Sql sql, long position) {
    sql.write("UPDATE onward_meta SET pruned_to = ? WHERE pruned_to < ?", position, position);
  }

  private static Head readHead(ResultSet row, LogHead known) throws SQLException {
    long position = row.getLong(1);
    boolean replaced =
        known.chunkIdentity() != 0
            && known.position() > row.getLong(4)
            && known.chunkIdentity() != row.getLong(3);
    return new Head(
        new LogHead(position, row.getLong(2)),
        new Revision(row.getLong(5), row.getLong(6)),
        row.getLong(7),
        replaced || position < known.position());
  }
}
