package dev.onward.store;

import static java.util.Objects.requireNonNull;

import dev.onward.model.Ids;
import dev.onward.model.Times;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where in the log an id is, for ids that are not time-ordered. It also catches repeats. */
public final class AliasTable {
  /** The digest is the body's, and is set only where the id comes from an idempotency key. */
  record Alias(UUID id, long position, @Nullable Long digest) {}

  private AliasTable() {}

  static void insert(Sql sql, List<Alias> aliases, long now) {
    for (Alias alias : aliases) {
      sql.write(
          "INSERT INTO onward_alias (id, position, digest, checked_at) VALUES (?, ?, ?, ?)",
          alias.id(),
          alias.position(),
          alias.digest(),
          now);
    }
  }

  /** The digests of the bodies that are stored under any of these ids. */
  public static Map<UUID, Long> digests(Sql sql, Collection<UUID> ids) throws SQLException {
    return lookUp(
        sql, "SELECT id, digest FROM onward_alias WHERE id {in ids} AND digest IS NOT NULL", ids);
  }

  /** The latest position of each of these ids that has one. */
  public static Map<UUID, Long> latest(Sql sql, Collection<UUID> ids) throws SQLException {
    return lookUp(
        sql, "SELECT id, MAX(position) FROM onward_alias WHERE id {in ids} GROUP BY id", ids);
  }

  static List<Long> positions(Sql sql, UUID id) throws SQLException {
    return sql.query("SELECT position FROM onward_alias WHERE id = ?", row -> row.getLong(1), id);
  }

  /** Restarts the retention of these ids. */
  public static void renew(Sql sql, List<UUID> ids, long now) {
    if (!ids.isEmpty()) {
      sql.write(
          "UPDATE onward_alias SET checked_at = ? WHERE id {in ids}",
          now,
          ids.toArray(UUID[]::new));
    }
  }

  /** Forgets the idempotency key that gave this id. */
  public static void delete(Sql sql, UUID id) {
    sql.write("DELETE FROM onward_alias WHERE id = ?", id);
  }

  public static boolean anyBefore(Sql sql, long cutoff) throws SQLException {
    return sql.number("SELECT MIN(checked_at) FROM onward_alias", Times.NEVER) < cutoff;
  }

  /**
   * Deletes some old aliases whose message is no longer kept, and puts off the others. A request's
   * stays as long as its reply's, or a new request with its key would get that answer.
   *
   * @return the ids whose idempotency keys are now forgotten
   */
  public static List<UUID> prune(Sql sql, long cutoff, long again) throws SQLException {
    List<UUID> ids =
        sql.query(
            "SELECT id FROM onward_alias WHERE checked_at < ? ORDER BY checked_at LIMIT 2000",
            row -> Sql.id(row, 1),
            cutoff);
    Map<UUID, UUID> requests = new HashMap<>();
    Map<UUID, Long> answered = new HashMap<>();
    ids.forEach(id -> requests.put(Ids.ofReplyTo(id), id));
    lookUp(
            sql,
            "SELECT id, MAX(checked_at) FROM onward_alias WHERE id {in ids} GROUP BY id",
            requests.keySet())
        .forEach(
            (reply, checkedAt) -> answered.put(requireNonNull(requests.remove(reply)), checkedAt));
    // Adding zero keeps the planner off the index of ages.
    List<Optional<UUID>> deleted =
        sql.query(
            "DELETE FROM onward_alias AS a WHERE id {in ids} AND checked_at + 0 < ?"
                + " AND COALESCE((SELECT start_position FROM onward_log WHERE end_position > a.position"
                + " ORDER BY end_position LIMIT 1), a.position + 1) > a.position"
                + " AND (SELECT 1 FROM onward_pending WHERE message_id = a.id LIMIT 1) IS NULL"
                + " AND (SELECT 1 FROM onward_parked WHERE message_id = a.id LIMIT 1) IS NULL"
                + " RETURNING id, digest IS NOT NULL",
            row -> row.getBoolean(2) ? Optional.of(Sql.id(row, 1)) : Optional.empty(),
            requests.values().toArray(UUID[]::new),
            cutoff);
    sql.write(
        "UPDATE onward_alias SET checked_at = ? WHERE id {in ids} AND checked_at + 0 < ?",
        again,
        requests.values().toArray(UUID[]::new),
        cutoff);
    answered.forEach((id, checkedAt) ->
        sql.write("UPDATE onward_alias SET checked_at = ? WHERE id = ?", checkedAt + 1, id));
    return deleted.stream().flatMap(Optional::stream).toList();
  }

  private static Map<UUID, Long> lookUp(Sql sql, String query, Collection<UUID> ids)
      throws SQLException {
    Map<UUID, Long> found = new HashMap<>();
    if (!ids.isEmpty()) {
      sql.query(
              query,
              row -> Map.entry(Sql.id(row, 1), row.getLong(2)),
              (Object) ids.toArray(UUID[]::new))
          .forEach(pair -> found.put(pair.getKey(), pair.getValue()));
    }
    return found;
  }
}
