package dev.onward.store;

import dev.onward.OnwardException;
import dev.onward.Schema;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Installs or migrates the schema on PostgreSQL in one transaction, while other nodes run. */
record PostgresMigrator(PostgresDatabase database, @Nullable String schema) {
  private static final long INSTALL_LOCK = 0x6F6E77617264L;
  private static final String DEADLOCK_DETECTED = "40P01";
  private static final int MAX_ATTEMPTS = 120;

  /**
   * A wait for a table lock blocks every later user of the table, so each attempt waits briefly.
   */
  void migrate() {
    for (int attempt = 1; ; attempt++) {
      try {
        runMigration();
        return;
      } catch (SQLException e) {
        boolean contended =
            PostgresDatabase.LOCK_NOT_AVAILABLE.equals(e.getSQLState())
                || DEADLOCK_DETECTED.equals(e.getSQLState());
        if (!contended || attempt == MAX_ATTEMPTS) {
          throw new OnwardException(
              "cannot install schema version "
                  + Schema.VERSION
                  + " ("
                  + Database.reason(e)
                  + "); "
                  + (contended
                      ? "end the open transactions that use Onward's tables"
                      : "grant CREATE and ownership of the tables, or apply the output of `onward schema`"),
              e);
        }
      }
    }
  }

  private void runMigration() throws SQLException {
    try (Database.Borrowed borrowed = database.borrow();
        Statement statement = borrowed.connection().createStatement()) {
      statement.execute(
          "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s';"
              + " SELECT pg_advisory_xact_lock("
              + INSTALL_LOCK
              + "); SET LOCAL lock_timeout = '500ms'");
      Sql sql = database.on(borrowed.connection());
      boolean installed = selectSchema(sql, statement);
      statement.execute(Database.selectMigration(Schema.POSTGRESQL, sql, installed));
      borrowed.commit(sql);
    }
  }

  /** Sets the search path to the schema of the tables, and returns whether they exist. */
  private boolean selectSchema(Sql sql, Statement statement) throws SQLException {
    if (schema != null) {
      if (sql.number("SELECT COUNT(*) FROM pg_namespace WHERE nspname = ?", 0, schema) == 0) {
        statement.execute("CREATE SCHEMA \"" + schema + '"');
      }
      statement.execute("SET LOCAL search_path = \"" + schema + '"');
    }
    // A query of the catalog sees what another node has just committed; a cached name may not.
    return sql.first(
            "SELECT set_config('search_path', quote_ident(nearest.schemaname), true) FROM (SELECT schemaname FROM pg_tables"
                + " WHERE tablename = ? AND schemaname = ANY(current_schemas(false))"
                + " ORDER BY array_position(current_schemas(false), schemaname) LIMIT 1) AS nearest",
            row -> true,
            "onward_meta")
        .isPresent();
  }
}
