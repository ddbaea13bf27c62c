package dev.onward.store;

import dev.onward.model.Entries;
import dev.onward.model.Entry;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Groups whose result is not yet published, and their parts. Changed under the append lock. */
public final class GroupTable {
  /** A group: the entry that its result is made from, and how many parts are unfinished. */
  public record Group(Entry result, int remaining, long bytes) {}

  /** A part's id, and its result as JSON once it has one. */
  public record Part(UUID id, @Nullable String result) {}

  private GroupTable() {}

  public static void insert(Sql sql, Entry result, List<Entry> parts, long deadline) {
    sql.write(
        "INSERT INTO onward_group (id, deadline_at, remaining, bytes, result) VALUES (?, ?, ?, 0, ?)",
        result.uuid(),
        deadline,
        parts.size(),
        Entries.encode(result));
    for (int place = 0; place < parts.size(); place++) {
      sql.write(
          "INSERT INTO onward_part (group_id, message_id, place) VALUES (?, ?, ?)",
          result.uuid(),
          parts.get(place).uuid(),
          place);
    }
  }

  public static Optional<Group> read(Sql sql, UUID id) throws SQLException {
    return sql.first(
        "SELECT result, remaining, bytes FROM onward_group WHERE id = ?", GroupTable::group, id);
  }

  public static List<Group> due(Sql sql, long now) throws SQLException {
    return sql.query(
        "SELECT result, remaining, bytes FROM onward_group WHERE deadline_at <= ? ORDER BY deadline_at, id LIMIT 16",
        GroupTable::group,
        now);
  }

  /** Those of these parts that have no result yet. */
  public static Set<UUID> unfinished(Sql sql, UUID group, Collection<UUID> parts)
      throws SQLException {
    return new HashSet<>(
        sql.query(
            "SELECT message_id FROM onward_part WHERE group_id = ? AND message_id {in ids} AND result IS NULL",
            row -> Sql.id(row, 1),
            group,
            parts.toArray(UUID[]::new)));
  }

  public static void finishPart(Sql sql, UUID group, UUID part, String result) {
    sql.write(
        "UPDATE onward_part SET result = ? WHERE group_id = ? AND message_id = ?",
        result,
        group,
        part);
  }

  public static void update(Sql sql, UUID group, int remaining, long bytes) {
    sql.write(
        "UPDATE onward_group SET remaining = ?, bytes = ? WHERE id = ?", remaining, bytes, group);
  }

  /** Deletes the group, and returns its parts in order. */
  public static List<Part> close(Sql sql, UUID group) throws SQLException {
    List<Part> parts =
        sql.query(
            "SELECT message_id, result FROM onward_part WHERE group_id = ? ORDER BY place",
            row -> new Part(Sql.id(row, 1), row.getString(2)),
            group);
    sql.write("DELETE FROM onward_part WHERE group_id = ?", group);
    sql.write("DELETE FROM onward_group WHERE id = ?", group);
    return parts;
  }

  private static Group group(ResultSet row) throws SQLException {
    return new Group(Entries.decodeOne(row.getBytes(1)), row.getInt(2), row.getLong(3));
  }
}
