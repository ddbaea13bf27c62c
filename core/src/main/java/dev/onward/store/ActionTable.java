package dev.onward.store;

import dev.onward.Operations;
import dev.onward.model.Entries;
import dev.onward.model.Entry;
import dev.onward.model.Errors;
import dev.onward.model.Times;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What operators did, with the original of each message that they edited. */
public final class ActionTable {
  public static final String CANCEL = "message.cancel";

  /** A cancel that found only attempts in progress, which may still succeed. */
  public static final String CANCEL_REQUESTED = "message.cancelRequested";

  private static final String SELECT = "SELECT id, taken_at, actor, action, subject, ";

  private ActionTable() {}

  /** An operator's edit of a delivery: the message before and after it. */
  public record Edit(long subscriptionId, Entry original, Entry edited) {}

  public static void insert(
      Sql sql,
      long now,
      String actor,
      String action,
      String subject,
      @Nullable UUID messageId,
      @Nullable Edit edit) {
    sql.write(
        "INSERT INTO onward_action (taken_at, actor, action, subject, message_id, subscription_id, original, edited)"
            + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        now,
        sql.toStorable(actor),
        sql.toStorable(Errors.summary(action)),
        sql.toStorable(Errors.summary(subject)),
        messageId,
        edit == null ? null : edit.subscriptionId(),
        edit == null ? null : Entries.encode(edit.original()),
        edit == null ? null : Entries.encode(edit.edited()));
  }

  /** Those of these messages that a cancel has reached. */
  public static Set<UUID> findCancelled(Sql sql, List<UUID> ids) throws SQLException {
    // Schema version 1 also recorded the cancels that found nothing to cancel.
    return !hasActionInRange(sql, ids)
        ? Set.of()
        : Set.copyOf(
            sql.query(
                "SELECT message_id FROM onward_action WHERE message_id {in ids} AND message_id IS NOT NULL AND superseded = 0 AND (action = ?"
                    + " OR (action = ? AND subject NOT LIKE '%, 0 deliveries'))",
                row -> Sql.id(row, 1), ids.toArray(UUID[]::new), CANCEL_REQUESTED, CANCEL));
  }

  /** The latest edit of each of these messages for one subscription. */
  public static Map<UUID, Entry> findEdits(Sql sql, long subscriptionId, List<UUID> ids)
      throws SQLException {
    Map<UUID, Entry> edits = new HashMap<>();
    if (hasActionInRange(sql, ids)) {
      sql.query(
              "SELECT edited FROM onward_action WHERE message_id {in ids} AND message_id IS NOT NULL AND superseded = 0 AND subscription_id = ? ORDER BY id + 0",
              row -> Entries.decodeOne(row.getBytes(1)),
              ids.toArray(UUID[]::new),
              subscriptionId)
          .forEach(edited -> edits.put(edited.uuid(), edited));
    }
    return edits;
  }

  /**
   * Detaches actions from ids whose idempotency keys were forgotten, which new messages can take.
   */
  public static void supersede(Sql sql, List<UUID> ids) throws SQLException {
    if (hasActionInRange(sql, ids)) {
      sql.write(
          "UPDATE onward_action SET superseded = 1 WHERE message_id {in ids} AND message_id IS NOT NULL",
          (Object) ids.toArray(UUID[]::new));
    }
  }

  /** Actions are rare, so one index probe usually saves one for each id. */
  private static boolean hasActionInRange(Sql sql, List<UUID> ids) throws SQLException {
    Comparator<UUID> byteOrder = Comparator.comparing(Sql::bytesOf, Arrays::compareUnsigned);
    return !ids.isEmpty()
        && sql.number(
                "SELECT 1 FROM onward_action WHERE message_id BETWEEN ? AND ? LIMIT 1",
                0,
                Collections.min(ids, byteOrder),
                Collections.max(ids, byteOrder))
            == 1;
  }

  /** The newest actions below an id, each with its own id and without originals. */
  public static List<Map.Entry<Long, Operations.Action>> before(Sql sql, long id, int limit)
      throws SQLException {
    return sql.query(
        SELECT + "NULL FROM onward_action WHERE id < ? ORDER BY id DESC LIMIT ?",
        row -> Map.entry(row.getLong(1), action(row)),
        id,
        limit);
  }

  public static List<Operations.Action> on(Sql sql, UUID messageId) throws SQLException {
    return sql.query(
        SELECT + "original FROM onward_action WHERE message_id = ? ORDER BY id + 0",
        ActionTable::action,
        messageId);
  }

  public static boolean anyBefore(Sql sql, long cutoff) throws SQLException {
    return sql.number("SELECT taken_at FROM onward_action ORDER BY id LIMIT 1", Times.NEVER)
        < cutoff;
  }

  /** Deletes some of the actions from before this time. */
  public static void prune(Sql sql, long cutoff) {
    sql.write(
        "DELETE FROM onward_action WHERE id "
            + Sql.among("SELECT id FROM onward_action ORDER BY id LIMIT 500")
            + " AND taken_at < ?",
        cutoff);
  }

  private static Operations.Action action(ResultSet row) throws SQLException {
    byte[] original = row.getBytes(6);
    return new Operations.Action(
        Instant.ofEpochMilli(row.getLong(2)),
        row.getString(3),
        row.getString(4),
        row.getString(5),
        original == null ? null : Entries.decodeOne(original));
  }
}
