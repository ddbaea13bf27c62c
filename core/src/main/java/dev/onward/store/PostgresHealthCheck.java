package dev.onward.store;

import dev.onward.Limits;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the settings and sessions of a PostgreSQL server that endanger the store. */
final class PostgresHealthCheck {
  private static final long MAX_SNAPSHOT_SECONDS = 30;

  /**
   * When each open transaction was first seen, by its virtual id. PostgreSQL hides the start time
   * of other roles' transactions.
   */
  private final Map<String, Long> firstSeenMillis = new HashMap<>();

  private record OpenSnapshot(String virtualId, int pid, long ageSeconds) {}

  List<String> findProblems(Sql sql, boolean multiHost, long now) throws SQLException {
    List<String> problems = new ArrayList<>();
    if (readSetting(sql, "fsync").equals("off")) {
      problems.add(
          "PostgreSQL runs with fsync=off, so a power failure can lose acknowledged messages; set fsync=on");
    }
    if (multiHost && readSetting(sql, "synchronous_standby_names").isBlank()) {
      problems.add(
          "the database URL names several hosts and PostgreSQL has no synchronous standby, so a failover can lose"
              + " acknowledged messages; set synchronous_standby_names");
    }
    findHeldSnapshot(sql, now).ifPresent(problems::add);
    problems.addAll(
        sql.query(
            "SELECT gid FROM pg_prepared_xacts WHERE database = current_database() AND prepared < now() - ? * interval '1 second' ORDER BY prepared LIMIT 1",
            row ->
                "the prepared transaction "
                    + Limits.quote(row.getString(1))
                    + " is unresolved, which stops vacuum and makes tables grow; let its transaction manager recover it",
            MAX_SNAPSHOT_SECONDS));
    return problems;
  }

  Optional<String> findHeldSnapshot(Sql sql, long now) throws SQLException {
    List<OpenSnapshot> snapshots =
        sql.query(
            "SELECT l.virtualtransaction, a.pid, CAST(extract(epoch FROM now() - a.xact_start) AS bigint)"
                + " FROM pg_stat_activity a JOIN pg_locks l ON l.pid = a.pid AND l.virtualxid = l.virtualtransaction"
                + " WHERE a.datname = current_database() AND a.usesysid IS NOT NULL AND a.pid <> pg_backend_pid()"
                + " AND (a.backend_xmin IS NOT NULL OR a.backend_xid IS NOT NULL)",
            row -> new OpenSnapshot(row.getString(1), row.getInt(2), row.getLong(3)));
    return updateAges(snapshots, now).stream()
        .max(Comparator.comparingLong(OpenSnapshot::ageSeconds))
        .filter(oldest -> oldest.ageSeconds() >= MAX_SNAPSHOT_SECONDS)
        .map(oldest ->
            "PostgreSQL process "
                + oldest.pid()
                + " has held a snapshot for "
                + oldest.ageSeconds()
                + " s, which stops vacuum and makes tables grow; end its transaction");
  }

  private synchronized List<OpenSnapshot> updateAges(List<OpenSnapshot> snapshots, long now) {
    firstSeenMillis
        .keySet()
        .retainAll(snapshots.stream().map(OpenSnapshot::virtualId).collect(Collectors.toSet()));
    List<OpenSnapshot> aged = new ArrayList<>();
    for (OpenSnapshot snapshot : snapshots) {
      long observedSeconds =
          (now - firstSeenMillis.computeIfAbsent(snapshot.virtualId(), _ -> now)) / 1_000;
      aged.add(
          new OpenSnapshot(
              snapshot.virtualId(),
              snapshot.pid(),
              Math.max(snapshot.ageSeconds(), observedSeconds)));
    }
    return aged;
  }

  private static String readSetting(Sql sql, String name) throws SQLException {
    return sql.first("SELECT current_setting(?)", row -> row.getString(1), name).orElseThrow();
  }
}
