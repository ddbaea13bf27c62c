package dev.onward.store;

import dev.onward.model.Progress;
import dev.onward.model.Revision;
import dev.onward.model.Times;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Each subscription's {@link Progress}, with its leases. The version is part of PostgreSQL's key,
 * so a read goes straight to the newest row however many dead ones a held snapshot keeps.
 */
public final class ProgressTable {
  private static final String LATEST =
      " FROM onward_progress WHERE subscription_id = s.id ORDER BY version DESC LIMIT 1)";
  private static final String STATE = "(SELECT state" + LATEST;
  private static final String SURVEY =
      "SELECT s.id, " + STATE + ", " + BacklogTable.TOTAL + " FROM onward_subscription s WHERE ";

  /** The progress of locked subscriptions, and the revision of the catalog that goes with it. */
  public record Locked(
      Map<Long, Progress> progress, Revision subscriptions, boolean outboxHasCommands) {}

  /** A subscription's progress, and how many deliveries it has been given in all. */
  public record Survey(long id, Progress progress, long total) {
    public long backlog() {
      return total - progress.taken;
    }
  }

  private ProgressTable() {}

  public static Progress create(Sql sql, long id, long now) {
    Progress progress = new Progress();
    sql.write(
        "INSERT INTO onward_progress (subscription_id, version, floor, saved_at, state) VALUES (?, 0, 0, ?, ?)",
        id,
        now,
        progress.encode());
    return progress;
  }

  public static Locked lock(Sql sql, Collection<Long> ids) throws SQLException {
    sql.lock(ids);
    Sql.Later<List<Map.Entry<Long, Optional<Progress>>>> rows =
        sql.later(
            "SELECT s.id, " + STATE + " FROM onward_subscription s WHERE s.id {in}",
            row ->
                Map.entry(
                    row.getLong(1), Optional.ofNullable(row.getBytes(2)).map(Progress::decode)),
            Sql.longs(ids));
    Locked locked =
        sql.first(
                "SELECT subscriptions_version, subscriptions_identity, "
                    + OutboxTable.ANY_COMMAND
                    + " FROM onward_meta",
                row ->
                    new Locked(
                        new TreeMap<>(),
                        new Revision(row.getLong(1), row.getLong(2)),
                        row.getInt(3) == 1))
            .orElseThrow();
    rows.get()
        .forEach(row ->
            row.getValue().ifPresent(progress -> locked.progress().put(row.getKey(), progress)));
    return locked;
  }

  public static Optional<Progress> read(Sql sql, long id) throws SQLException {
    return sql.first(
        "SELECT state FROM onward_progress WHERE subscription_id = ? ORDER BY version DESC LIMIT 1",
        row -> Progress.decode(row.getBytes(1)),
        id);
  }

  public static void save(Sql sql, long id, Progress progress, long now) {
    long before = progress.version++;
    sql.write(
        "UPDATE onward_progress SET version = ?, floor = ?, saved_at = ?, state = ? WHERE subscription_id = ? AND version = ?",
        progress.version,
        progress.floor(),
        now,
        progress.encode(),
        id,
        before);
  }

  public static List<Survey> survey(Sql sql, Collection<Long> ids) throws SQLException {
    return ids.isEmpty() ? List.of() : surveys(sql, SURVEY + "s.id {in}", Sql.longs(ids));
  }

  public static List<Survey> surveyAll(Sql sql) throws SQLException {
    return surveys(sql, SURVEY + "s.id > 0");
  }

  /** The progress that was saved from this time on, by subscription. */
  public static List<Map.Entry<Long, Progress>> savedSince(Sql sql, long time) throws SQLException {
    return sql.query(
        "SELECT subscription_id, state FROM onward_progress WHERE saved_at >= ?",
        row -> Map.entry(row.getLong(1), Progress.decode(row.getBytes(2))),
        time);
  }

  /** When the oldest delivery in each of these subscriptions' backlogs was stored. */
  public static Map<Long, Long> oldestInBacklog(Sql sql, List<Survey> surveys) throws SQLException {
    Map<Long, Long> oldest = new HashMap<>();
    for (Survey survey : surveys) {
      if (survey.backlog() > 0) {
        oldest.put(
            survey.id(),
            sql.number(
                "SELECT stored_at FROM onward_backlog WHERE subscription_id = ? AND end_position > ? AND size > 0 ORDER BY end_position LIMIT 1",
                Times.NEVER,
                survey.id(),
                survey.progress().cursor));
      }
    }
    return oldest;
  }

  private static List<Survey> surveys(Sql sql, String query, Object... parameters)
      throws SQLException {
    return sql
        .query(
            query,
            row -> {
              long id = row.getLong(1);
              long total = row.getLong(3);
              // Once the latest row is pruned, all were taken.
              return Optional.ofNullable(row.getBytes(2))
                  .map(Progress::decode)
                  .map(progress -> new Survey(id, progress, Math.max(total, progress.taken)));
            },
            parameters)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }
}
