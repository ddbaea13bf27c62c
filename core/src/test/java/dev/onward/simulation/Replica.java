package dev.onward.simulation;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** An asynchronous replica that has stopped replicating: a copy of each table at one commit. */
final class Replica {
  private final Store store;
  private final List<String> tables;
  private final List<String> sequenceResets = new ArrayList<>();

  Replica(Store store) throws SQLException {
    this.store = store;
    tables =
        store.queryColumn(
            store.hasOneWriter()
                ? "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name = 'sqlite_sequence'"
                : "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()");
    tables.remove(RefusedValues.CONTROL_TABLE);
    if (!store.hasOneWriter()) {
      sequenceResets.addAll(
          store.queryColumn(
              "SELECT format('SELECT setval(%L, %s, %L)', sequencename, COALESCE(last_value, start_value), last_value IS NOT NULL)"
                  + " FROM pg_sequences WHERE schemaname = current_schema()"));
    }
    store.execute(
        tables.stream()
            .map(table ->
                "CREATE TEMPORARY TABLE replica_%1$s AS SELECT * FROM %1$s".formatted(table))
            .toList());
  }

  /** Replaces the store's rows and sequences with the copy, and closes no node's connection. */
  void promote() throws SQLException {
    List<String> statements = new ArrayList<>(sequenceResets);
    if (!store.hasOneWriter()) {
      // The server does not restart, so a new oid of onward_meta is what identifies the change.
      statements.add("CREATE TABLE promoted_meta (LIKE onward_meta INCLUDING ALL)");
      statements.add("DROP TABLE onward_meta");
      statements.add("ALTER TABLE promoted_meta RENAME TO onward_meta");
    }
    String override = store.hasOneWriter() ? "" : "OVERRIDING SYSTEM VALUE";
    for (String table : tables) {
      statements.add("DELETE FROM " + table);
      statements.add("INSERT INTO %1$s %2$s SELECT * FROM replica_%1$s".formatted(table, override));
      statements.add("DROP TABLE replica_" + table);
    }
    store.execute(statements);
  }
}
