package dev.onward.store;

import dev.onward.Subscription;
import dev.onward.model.Definition;
import dev.onward.model.Revision;
import dev.onward.model.Times;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Subscriptions as data. A deleted one keeps its row, without a name, so its id is never reused.
 */
public final class SubscriptionTable {
  /** A row that changed; its definition is null if it was deleted. */
  public record Change(long id, @Nullable Definition definition) {}

  /** The rows that changed after a version, in order, and the revision that they lead to. */
  public record Changes(Revision revision, List<Change> rows) {}

  private SubscriptionTable() {}

  /** Reads the rows and the revision in one statement, and so on one snapshot. */
  public static Changes since(Sql sql, long version) throws SQLException {
    List<Change> rows = new ArrayList<>();
    List<Revision> revisions =
        sql.query(
            "SELECT id, identity, name, definition, paused, catch_up, created_position, version FROM onward_subscription WHERE version > ?"
                + " UNION ALL SELECT -1, subscriptions_identity, NULL, NULL, 0, NULL, 0, subscriptions_version FROM onward_meta ORDER BY 8, 1 DESC",
            row -> {
              if (row.getLong(1) >= 0) {
                rows.add(change(row));
              }
              return new Revision(row.getLong(8), row.getLong(2));
            },
            version);
    return new Changes(revisions.getLast(), rows);
  }

  /** Creates a subscription and its progress, and returns its id. Needs the append lock. */
  public static long insert(
      Sql sql, Subscription subscription, @Nullable Long catchUp, long head, long now)
      throws SQLException {
    long id = sql.number("SELECT MAX(id) FROM onward_subscription", 0) + 1;
    long identity = Revision.createIdentity();
    sql.write(
        "INSERT INTO onward_subscription (id, name, definition, catch_up, created_position, identity, version) VALUES (?, ?, ?, ?, ?, ?, ?)",
        id,
        subscription.name(),
        subscription.toJson().toString(),
        catchUp,
        head,
        identity,
        MetaTable.advanceSubscriptions(sql, id, identity));
    ProgressTable.create(sql, id, now);
    return id;
  }

  /** Needs the append lock and the subscription's. */
  public static void update(
      Sql sql, long id, Subscription subscription, boolean paused, @Nullable Long catchUp)
      throws SQLException {
    long identity = Revision.createIdentity();
    sql.write(
        "UPDATE onward_subscription SET definition = ?, paused = ?, catch_up = ?, identity = ?, version = ? WHERE id = ?",
        subscription.toJson().toString(),
        paused ? 1 : 0,
        catchUp,
        identity,
        MetaTable.advanceSubscriptions(sql, id, identity),
        id);
  }

  /** Needs the append lock and the subscription's. Its rows go by {@link #purge}. */
  public static void delete(Sql sql, long id) throws SQLException {
    sql.write(
        "UPDATE onward_subscription SET name = NULL, definition = NULL, catch_up = NULL, identity = 0, version = ? WHERE id = ?",
        MetaTable.advanceSubscriptions(sql, id, 0),
        id);
    sql.write("DELETE FROM onward_cause WHERE subscription_id = ?", id);
  }

  /** Deletes some rows of a deleted subscription, and returns whether any are left. */
  public static boolean purge(Sql sql, long id) throws SQLException {
    for (String rows :
        List.of("pending position", "parked id", "marker position", "backlog end_position")) {
      String table = "onward_" + rows.substring(0, rows.indexOf(' '));
      String key = rows.substring(rows.indexOf(' ') + 1);
      String some =
          "SELECT "
              + key
              + " FROM "
              + table
              + " WHERE subscription_id = ? ORDER BY "
              + key
              + " LIMIT 2000";
      if (sql.number(
              "DELETE FROM " + table + " WHERE " + Sql.rowsAt(table, key, some) + " RETURNING 1",
              0,
              id,
              id)
          == 1) {
        return true;
      }
    }
    sql.write("DELETE FROM onward_progress WHERE subscription_id = ?", id);
    return false;
  }

  private static Change change(ResultSet row) throws SQLException {
    long id = row.getLong(1);

    String name = row.getString(3);
    if (name == null) {
      return new Change(id, null);
    }
    Subscription subscription =
        Subscription.named(name).withJson(JsonMapper.shared().readTree(row.getString(4)));
    return new Change(
        id,
        new Definition(
            id,
            row.getLong(2),
            subscription,
            row.getInt(5) == 1,
            Times.orNull(Sql.orElse(row, 6, Times.NEVER)),
            row.getLong(7)));
  }
}
