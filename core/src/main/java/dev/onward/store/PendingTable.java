package dev.onward.store;

import dev.onward.State;
import dev.onward.model.Entries;
import dev.onward.model.Task;
import dev.onward.model.Times;
import dev.onward.model.Tries;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The unusual deliveries, a row each, with their own copy of the message. A row is ready when it
 * has a {@code ready_at}; one that rests without it is held by its key. A leased row stays.
 */
public final class PendingTable {
  private static final String LEASED = "LEASED";
  private static final String RESTING = "state IN ('WAITING', 'SCHEDULED', 'RETRYING')";
  private static final String COLUMNS = "position, entry, state, due_at, tries";
  private static final String SELECT = "SELECT " + COLUMNS + " FROM onward_pending WHERE ";
  private static final String AT = Sql.rowsAt("onward_pending", "position");
  private static final String SIZED =
      "SELECT position AS k, octet_length(entry) + octet_length(tries) AS size, ";

  /** A range, not an equality, so that only the index of keys can give the order. */
  private static final String OF_KEY =
      " WHERE subscription_id = ? AND ordering_key >= item.value AND ordering_key <= item.value";

  private static final String BY_KEY = " ORDER BY ordering_key, position LIMIT ";

  /**
   * A task as its row should be, with times that are {@link Times#NEVER} where they do not apply.
   */
  public record Row(Task task, State state, long due, long readyAt, long deadlineAt) {}

  /**
   * A key's first pending position outside a lease, and its first parked one, or {@link
   * Times#NEVER}.
   */
  public record Front(long pending, long parked) {
    public static final Front NONE = new Front(Times.NEVER, Times.NEVER);
  }

  /** The two indexes that rows fall due on. */
  public enum Clock {
    READY("ready_at"),
    DEADLINE("deadline_at");

    private final String column;

    Clock(String column) {
      this.column = column;
    }
  }

  private PendingTable() {}

  public static void save(Sql sql, long id, List<Row> rows) {
    for (Row row : rows) {
      Task task = row.task();
      if (task.stored()) {
        sql.write(
            "UPDATE onward_pending SET state = ?, due_at = ?, ready_at = ?, deadline_at = ?, tries = ? WHERE subscription_id = ? AND position = ?",
            row.state().name(),
            row.due(),
            Times.orNull(row.readyAt()),
            Times.orNull(row.deadlineAt()),
            task.tries().encode(),
            id,
            task.position());
      }
    }
    for (Row row : rows) {
      Task task = row.task();
      if (!task.stored()) {
        sql.write(
            "INSERT INTO onward_pending (subscription_id, position, state, due_at, ready_at, deadline_at, message_id, ordering_key, tries, entry)"
                + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            id,
            task.position(),
            row.state().name(),
            row.due(),
            Times.orNull(row.readyAt()),
            Times.orNull(row.deadlineAt()),
            task.entry().uuid(),
            task.entry().orderingKey(),
            task.tries().encode(),
            Entries.encode(task.entry()));
      }
    }
  }

  public static void lease(Sql sql, long id, List<Long> positions) {
    if (!positions.isEmpty()) {
      sql.write(
          "UPDATE onward_pending SET state = 'LEASED', ready_at = NULL, deadline_at = NULL WHERE "
              + AT,
          id,
          Sql.longs(positions));
    }
  }

  public static void delete(Sql sql, long id, List<Long> positions) {
    if (!positions.isEmpty()) {
      sql.write("DELETE FROM onward_pending WHERE " + AT, id, Sql.longs(positions));
    }
  }

  /** The first rows that fell due from one time up to another, in no order. */
  public static List<Task> due(
      Sql sql, long id, Clock clock, long from, long to, int limit, long bytes)
      throws SQLException {
    String column = clock.column;
    return sql.query(
        SELECT
            + Sql.rowsAt(
                "onward_pending",
                "position",
                Sql.leading(
                    SIZED
                        + column
                        + " AS rank FROM onward_pending WHERE subscription_id = ? AND "
                        + column
                        + " BETWEEN ? AND ? ORDER BY "
                        + column
                        + ", position LIMIT ?")),
        PendingTable::task,
        id,
        id,
        from,
        to,
        limit,
        bytes);
  }

  /** When the next row falls due, given that none does before this time. */
  public static long next(Sql sql, long id, Clock clock, long from) throws SQLException {
    String column = clock.column;
    return sql.number(
        "SELECT "
            + column
            + " FROM onward_pending WHERE subscription_id = ? AND "
            + column
            + " >= ? ORDER BY "
            + column
            + " LIMIT 1",
        Times.NEVER,
        id,
        from);
  }

  /** The rows at these positions, lowest first, up to a number of bytes. */
  public static List<Task> at(Sql sql, long id, Collection<Long> positions, long bytes)
      throws SQLException {
    if (positions.isEmpty()) {
      return List.of();
    }
    List<Task> tasks =
        sql.query(
            SELECT
                + Sql.rowsAt(
                    "onward_pending",
                    "position",
                    Sql.leading(SIZED + "position AS rank FROM onward_pending WHERE " + AT)),
            PendingTable::task,
            id,
            id,
            Sql.longs(positions),
            bytes);
    tasks.sort(Comparator.comparingLong(Task::position));
    return tasks;
  }

  /** The rows of one message, each with its subscription's id. */
  public static List<Map.Entry<Long, Task>> ofMessage(Sql sql, UUID messageId) throws SQLException {
    return sql.query(
        "SELECT " + COLUMNS + ", subscription_id FROM onward_pending WHERE message_id = ?",
        row -> Map.entry(row.getLong(6), task(row)),
        messageId);
  }

  /** Those of these messages that have a row in this subscription. */
  public static Set<UUID> findMessageIds(Sql sql, long id, List<UUID> messageIds)
      throws SQLException {
    // Adding zero keeps the planner on the index of messages.
    return Set.copyOf(
        sql.query(
            "SELECT message_id FROM onward_pending WHERE message_id {in ids} AND subscription_id + 0 = ?",
            row -> Sql.id(row, 1),
            messageIds.toArray(UUID[]::new),
            id));
  }

  public static Map<String, Front> fronts(Sql sql, long id, Collection<String> keys)
      throws SQLException {
    Map<String, Front> fronts = new HashMap<>();
    sql.query(
            "SELECT item.value, (SELECT position FROM onward_pending"
                + OF_KEY
                + " AND state <> 'LEASED'"
                + BY_KEY
                + "1),"
                + " (SELECT position FROM onward_parked"
                + OF_KEY
                + BY_KEY
                + "1) FROM {each}",
            row ->
                Map.entry(
                    row.getString(1),
                    new Front(Sql.orElse(row, 2, Times.NEVER), Sql.orElse(row, 3, Times.NEVER))),
            id,
            id,
            keys.toArray(String[]::new))
        .forEach(front -> fronts.put(front.getKey(), front.getValue()));
    return fronts;
  }

  /** The positions of the first rows of each key that are outside a lease. */
  public static List<Long> leading(Sql sql, long id, Collection<String> keys, int each)
      throws SQLException {
    return sql
        .query(
            "SELECT (SELECT string_agg(CAST(position AS text), ',') FROM (SELECT position FROM onward_pending"
                + OF_KEY
                + " AND state <> 'LEASED'"
                + BY_KEY
                + "?) AS run) FROM {each}",
            row -> Optional.ofNullable(row.getString(1)),
            id,
            each,
            keys.toArray(String[]::new))
        .stream()
        .flatMap(Optional::stream)
        .flatMap(list -> Stream.of(list.split(",")))
        .map(Long::valueOf)
        .toList();
  }

  /** Makes these rows ready if they are held, and returns when the first of those is due. */
  public static long release(Sql sql, long id, Collection<Long> positions) throws SQLException {
    return positions.isEmpty()
        ? Times.NEVER
        : sql
            .query(
                "UPDATE onward_pending SET ready_at = due_at WHERE "
                    + AT
                    + " AND ready_at IS NULL AND "
                    + RESTING
                    + " RETURNING due_at",
                row -> row.getLong(1),
                id,
                Sql.longs(positions))
            .stream()
            .reduce(Times.NEVER, Math::min);
  }

  /** The positions of the next rows from this one on. */
  public static List<Long> positionsFrom(Sql sql, long id, long position) throws SQLException {
    return sql.query(
        "SELECT position FROM onward_pending WHERE subscription_id = ? AND position >= ? ORDER BY position LIMIT 2000",
        row -> row.getLong(1),
        id,
        position);
  }

  private static Task task(ResultSet row) throws SQLException {
    boolean leased = row.getString(3).equals(LEASED);
    return new Task(
        row.getLong(1),
        Entries.decodeOne(row.getBytes(2)),
        true,
        leased ? State.RUNNING : State.valueOf(row.getString(3)),
        leased,
        row.getLong(4),
        Tries.decode(row.getBytes(5)));
  }
}
