package dev.onward.store;

import dev.onward.model.Times;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The ids that each inbox has seen. */
public final class InboxTable {
  private InboxTable() {}

  /** Returns false if the id was there. Waits for a transaction that is adding it. */
  public static boolean add(Sql sql, String consumer, String messageId, long now)
      throws SQLException {
    return sql.number(
            "INSERT INTO onward_inbox (consumer, message_id, seen_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1",
            0,
            consumer,
            messageId,
            now)
        == 1;
  }

  /** The inbox of an inline subscription. No user's consumer has a name with a tab. */
  public static String consumerOf(long subscriptionId) {
    return "\tsubscription " + subscriptionId;
  }

  public static void remove(Sql sql, String consumer, String messageId) {
    sql.write(
        "DELETE FROM onward_inbox WHERE consumer = ? AND message_id = ?", consumer, messageId);
  }

  /** Lets inline subscriptions run these ids again. */
  public static void forgetInline(Sql sql, List<UUID> ids) throws SQLException {
    String next =
        "SELECT consumer FROM onward_inbox WHERE consumer > ? AND consumer < ' ' ORDER BY consumer LIMIT 1";
    for (Optional<String> consumer =
            ids.isEmpty() ? Optional.empty() : sql.first(next, row -> row.getString(1), "");
        consumer.isPresent();
        consumer = sql.first(next, row -> row.getString(1), consumer.get())) {
      for (UUID id : ids) {
        remove(sql, consumer.get(), id.toString());
      }
    }
  }

  public static boolean anyBefore(Sql sql, long cutoff) throws SQLException {
    return sql.number("SELECT MIN(seen_at) FROM onward_inbox", Times.NEVER) < cutoff;
  }

  /** Deletes some of the ids that were seen before this time. */
  public static void prune(Sql sql, long cutoff) {
    sql.write(
        "DELETE FROM onward_inbox WHERE seen_at <= (SELECT MAX(seen_at) FROM"
            + " (SELECT seen_at FROM onward_inbox WHERE seen_at < ? ORDER BY seen_at LIMIT 2000) AS oldest)",
        cutoff);
  }
}
