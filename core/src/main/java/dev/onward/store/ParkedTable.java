package dev.onward.store;

import dev.onward.Parked;
import dev.onward.State;
import dev.onward.model.Entries;
import dev.onward.model.Entry;
import dev.onward.model.Rejection;
import dev.onward.model.Task;
import dev.onward.model.Tries;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The parked deliveries, each with its own copy of the message, and their counts by cause. */
public final class ParkedTable {
  /** The subscription id of messages that could not be accepted. */
  public static final long NO_SUBSCRIPTION = 0;

  private static final String COLUMNS =
      "id, subscription_id, position, parked_at, reason, cause, error, tries, envelope, body";
  private static final String SELECT = "SELECT " + COLUMNS + " FROM onward_parked WHERE ";

  /** One parked delivery. */
  public record Row(long id, long subscriptionId, long parkedAt, Rejection rejection) {
    public Task task() {
      return rejection.task();
    }
  }

  /** What a group of parked deliveries has in common. */
  public record Cause(long subscriptionId, Parked.Reason reason, String text) {}

  /** A group's size and times. */
  public record Tally(Cause cause, long size, long firstAt, long lastAt) {}

  private ParkedTable() {}

  /** Parks deliveries of one subscription, and returns them by cause. */
  public static Map<Cause, List<Rejection>> insert(
      Sql sql, long subscriptionId, List<Rejection> rejections, long now) {
    Map<Cause, List<Rejection>> groups = new LinkedHashMap<>();
    for (Rejection rejection : rejections) {
      Task task = rejection.task();
      Entry entry = task.entry();
      String key = entry.orderingKey();
      String causeText = sql.toStorable(rejection.cause());
      sql.write(
          "INSERT INTO onward_parked (subscription_id, position, parked_at, cause_hash, reason, message_id, topic, ordering_key,"
              + " cause, error, tries, envelope, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          subscriptionId,
          task.position(),
          now,
          hash(causeText),
          rejection.reason().name(),
          entry.uuid(),
          sql.toStorable(entry.topic()),
          key == null ? null : sql.toStorable(key),
          causeText,
          sql.toStorable(rejection.error()),
          task.tries().encode(),
          Entries.encode(entry.withBody(new byte[0])),
          entry.bytes());
      groups
          .computeIfAbsent(
              new Cause(subscriptionId, rejection.reason(), causeText), cause -> new ArrayList<>())
          .add(rejection);
    }
    groups.forEach((cause, members) ->
        sql.write(
            "INSERT INTO onward_cause AS c (subscription_id, reason, cause, size, first_at, last_at) VALUES (?, ?, ?, ?, ?, ?)"
                + " ON CONFLICT (subscription_id, reason, cause) DO UPDATE SET size = c.size + excluded.size, last_at = excluded.last_at",
            subscriptionId,
            cause.reason().name(),
            cause.text(),
            members.size(),
            now,
            now));
    return groups;
  }

  public static void delete(Sql sql, List<Row> rows) {
    sql.write(
        "DELETE FROM onward_parked WHERE id {in}", rows.stream().mapToLong(Row::id).toArray());
    Map<Cause, Long> counts = new LinkedHashMap<>();
    rows.forEach(row ->
        counts.merge(
            new Cause(row.subscriptionId(), row.rejection().reason(), row.rejection().cause()),
            1L,
            Long::sum));
    String which = " WHERE subscription_id = ? AND reason = ? AND cause = ?";
    counts.forEach((cause, count) ->
        sql.write(
            "UPDATE onward_cause SET size = size - ?" + which,
            count,
            cause.subscriptionId(),
            cause.reason().name(),
            cause.text()));
    counts
        .keySet()
        .forEach(cause ->
            sql.write(
                "DELETE FROM onward_cause" + which + " AND size = 0",
                cause.subscriptionId(),
                cause.reason().name(),
                cause.text()));
  }

  public static List<Row> byId(Sql sql, Collection<Long> ids) throws SQLException {
    return sql.query(SELECT + "id {in} ORDER BY id", ParkedTable::row, Sql.longs(ids));
  }

  public static List<Row> ofMessage(Sql sql, UUID messageId) throws SQLException {
    return sql.query(SELECT + "message_id = ?", ParkedTable::row, messageId);
  }

  /** The id of the message that is parked at this place in a key's order. */
  public static Optional<UUID> messageAt(Sql sql, long subscriptionId, String key, long position)
      throws SQLException {
    return sql.first(
        "SELECT message_id FROM onward_parked WHERE subscription_id = ? AND ordering_key = ? AND position = ?",
        row -> Sql.id(row, 1),
        subscriptionId,
        key,
        position);
  }

  /** The ids of those of these rows that are still parked. */
  public static Set<Long> present(Sql sql, List<Row> rows) throws SQLException {
    return Set.copyOf(
        sql.query(
            "SELECT id FROM onward_parked WHERE id {in}",
            row -> row.getLong(1),
            rows.stream().mapToLong(Row::id).toArray()));
  }

  public static long lastId(Sql sql) throws SQLException {
    return sql.number("SELECT MAX(id) FROM onward_parked", 0);
  }

  /** The largest groups. */
  public static List<Tally> tallies(Sql sql) throws SQLException {
    return sql.query(
        "SELECT subscription_id, reason, cause, size, first_at, last_at FROM onward_cause ORDER BY size DESC, last_at DESC LIMIT 1000",
        row ->
            new Tally(
                new Cause(
                    row.getLong(1), Parked.Reason.valueOf(row.getString(2)), row.getString(3)),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6)));
  }

  static long hash(String cause) {
    return cause.hashCode();
  }

  private static Row row(ResultSet row) throws SQLException {
    long position = row.getLong(3);
    long parkedAt = row.getLong(4);
    Entry entry = Entries.decodeOne(row.getBytes(9)).withBody(Sql.bytes(row, 10));
    Task task =
        new Task(
            position, entry, false, State.PARKED, false, parkedAt, Tries.decode(row.getBytes(8)));
    return new Row(
        row.getLong(1),
        row.getLong(2),
        parkedAt,
        new Rejection(
            task, Parked.Reason.valueOf(row.getString(5)), row.getString(7), row.getString(6)));
  }
}
