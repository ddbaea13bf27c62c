package dev.onward.store;

import dev.onward.InvalidException;
import dev.onward.UnavailableException;
import dev.onward.model.TextEncoding;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * PostgreSQL, on connections borrowed for one transaction each. Every lock and setting ends with
 * its transaction, so a pooler in transaction mode works. Locks are advisory: taking one writes
 * nothing.
 */
final class PostgresDatabase extends Database {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresDatabase.class);
  static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final String IN_FAILED_TRANSACTION = "25P02";

  /** Queue tables swing between empty and huge, so a plan must never rest on their statistics. */
  private static final String USE_INDEXES =
      "set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),"
          + " set_config('jit', 'off', true)";

  private static final String SYNC =
      "CASE WHEN current_setting('synchronous_commit') IN ('off', 'local') THEN set_config('synchronous_commit', 'on', true) END";

  private static final String WRITE_SETTINGS =
      "SELECT "
          + USE_INDEXES
          + ", set_config('plan_cache_mode', 'force_generic_plan', true),"
          + " set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),"
          + " set_config('idle_in_transaction_session_timeout', '3s', true),"
          + " set_config('lock_timeout', '4s', true), set_config('statement_timeout', '10s', true), "
          + SYNC;
  private static final String READ_SETTINGS =
      "SELECT "
          + USE_INDEXES
          + ", set_config('idle_in_transaction_session_timeout', '10s', true),"
          + " set_config('statement_timeout', '14s', true)";

  /** The database's name and the outbox's random comment. Reading it needs no table privilege. */
  private static final String STORE_NAME =
      "concat(current_database(), ' ', (SELECT description FROM pg_description WHERE objoid = 'onward_outbox'::regclass"
          + " AND classoid = 'pg_class'::regclass AND objsubid = 0))";

  /** Fails in the server, so that a COMMIT in the same round trip does not run. */
  private static final String CHECK_STORE =
      "SELECT CAST('"
          + OTHER_STORE
          + ": ' || current_database() AS integer) WHERE "
          + STORE_NAME
          + " <> ?";

  private static final String END_HOLDERS =
      "SELECT pg_terminate_backend(l.pid) FROM pg_locks l JOIN pg_stat_activity a USING (pid)"
          + " WHERE l.locktype = 'advisory' AND l.granted AND a.datname = current_database()"
          + " AND a.usename = current_user AND l.pid <> pg_backend_pid() AND ";

  private final DataSource source;
  private final @Nullable String schema;
  private final boolean multiHost;
  private final PostgresHealthCheck healthCheck = new PostgresHealthCheck();
  private volatile int lockSpace;
  private volatile @Nullable String storeName;
  private volatile TextEncoding textEncoding = TextEncoding.UTF8;

  PostgresDatabase(DataSource source, @Nullable String schema, String url) {
    super(Dialect.POSTGRESQL, schema);
    this.source = source;
    this.schema = schema;
    multiHost = url.matches("[^/]*//[^/?]*,.*");
  }

  @Override
  public <T> T write(Work<T> work) {
    try {
      return transact("READ COMMITTED", WRITE_SETTINGS, Sql.Visibility.LATEST, work);
    } catch (UnavailableException e) {
      if (e.getCause() instanceof SQLException cause
          && LOCK_NOT_AVAILABLE.equals(cause.getSQLState())) {
        evictFrozenHolders();
      }
      throw e;
    }
  }

  @Override
  public <T> T read(Work<T> work) {
    return transact("REPEATABLE READ, READ ONLY", READ_SETTINGS, Sql.Visibility.SNAPSHOT, work);
  }

  /** The rollback to the savepoint undoes the planner's settings, and any failure. */
  @Override
  public <T> T readOn(Connection connection, Work<T> work) {
    try {
      Sql sql = on(connection);
      sql.write("SAVEPOINT engine_read");
      sql.write("SELECT " + USE_INDEXES);
      sql.flush();
      try {
        checkStore(sql);
        return work.run(sql);
      } finally {
        Sql rollback = on(connection);
        rollback.write("ROLLBACK TO SAVEPOINT engine_read");
        rollback.write("RELEASE SAVEPOINT engine_read");
        rollback.flush();
      }
    } catch (SQLException e) {
      if (IN_FAILED_TRANSACTION.equals(e.getSQLState())) {
        throw new InvalidException(
            "an SQL error has aborted the calling thread's transaction, so nothing can be read in it; roll it back first");
      }
      throw translate(e);
    }
  }

  @Override
  public void checkCallerTransaction(Sql sql, Connection connection) {
    checkStore(sql);
  }

  /** A data source that routes by thread can give a connection to a tenant's database. */
  private void checkStore(Sql sql) {
    if (storeName != null) {
      sql.write(CHECK_STORE, storeName);
    }
  }

  @Override
  public TextEncoding getTextEncoding() {
    return textEncoding;
  }

  /** The classes of data, constraint, trigger, check option, size limit and raised errors. */
  @Override
  boolean isValueRefusal(SQLException failure) {
    return String.valueOf(failure.getSQLState()).matches("(22|23|27|44|54|P0).*")
        && !isOtherStore(failure);
  }

  private <T> T transact(
      String isolation, String settings, Sql.Visibility visibility, Work<T> work) {
    try (Borrowed borrowed = borrow()) {
      borrowed.connection().setNetworkTimeout(Runnable::run, 15_000);
      Sql sql = new Sql(this, borrowed.connection(), null, visibility);
      sql.write("SET TRANSACTION ISOLATION LEVEL " + isolation);
      sql.write(settings);
      checkStore(sql);
      T result = work.run(sql);
      try {
        sql.write("COMMIT");
        sql.flush();
      } catch (SQLException e) {
        throw isRefusal(e) ? e : new CommitUnknown(e);
      }
      return result;
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  @Override
  public Borrowed borrow() throws SQLException {
    Connection connection = source.getConnection();
    try {
      return new UserTransaction(connection);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private final class UserTransaction implements Borrowed {
    private final Connection connection;
    private final boolean autoCommit;
    private final int networkTimeout;
    private boolean ended;

    UserTransaction(Connection connection) throws SQLException {
      this.connection = connection;
      autoCommit = connection.getAutoCommit();
      networkTimeout = connection.getNetworkTimeout();
      connection.setAutoCommit(false);
    }

    @Override
    public Connection connection() {
      return connection;
    }

    /**
     * The driver's commit returns normally on an aborted transaction, so a statement that fails on
     * one goes first, in the same round trip. It also makes sure that the commit is synced.
     */
    @Override
    public void commit(Sql last) throws SQLException {
      checkStore(last);
      last.write("SELECT " + SYNC);
      last.write("COMMIT");
      last.flush();
    }

    @Override
    public synchronized void abort() {
      try {
        if (!ended) {
          connection.abort(Runnable::run);
        }
      } catch (SQLException e) {
        LOG.debug("A connection could not be aborted", e);
      }
    }

    @Override
    public void close() {
      synchronized (this) {
        ended = true;
      }
      try (connection) {
        connection.rollback();
        connection.setAutoCommit(autoCommit);
        connection.setNetworkTimeout(Runnable::run, networkTimeout);
      } catch (SQLException e) {
        LOG.debug("A connection was broken when it was returned", e);
      }
    }
  }

  @Override
  public void backup(Path file) {
    throw new InvalidException("this store is on PostgreSQL; back it up with pg_dump");
  }

  @Override
  public List<String> findProblems(Sql sql, long now) throws SQLException {
    return healthCheck.findProblems(sql, multiHost, now);
  }

  @Override
  public void sampleActivity(long now) {
    read(sql -> healthCheck.findHeldSnapshot(sql, now));
  }

  @Override
  boolean isInstalled(Sql sql) throws SQLException {
    return sql.number("SELECT COUNT(to_regclass('onward_meta'))", 0) > 0;
  }

  @Override
  void migrateSchema() {
    new PostgresMigrator(this, schema).migrate();
  }

  @Override
  void installed(int space) {
    lockSpace = space;
    List<String> settings =
        read(sql ->
            sql.first(
                    "SELECT " + STORE_NAME + ", current_setting('server_encoding')",
                    row -> List.of(row.getString(1), row.getString(2)))
                .orElseThrow());
    storeName = settings.get(0);
    textEncoding = TextEncoding.ofPostgres(settings.get(1));
  }

  @Override
  void lock(Sql sql, long[] keys) {
    sql.write(
        "SELECT pg_advisory_xact_lock(?, CAST(value AS integer)) FROM {each}", lockSpace, keys);
  }

  @Override
  void joinLease(Sql sql, long token, Duration idleLimit) {
    sql.write(
        "SELECT pg_advisory_xact_lock_shared(?), set_config('idle_in_transaction_session_timeout', ?, true)",
        token,
        Long.toString(Math.min(Integer.MAX_VALUE, idleLimit.toMillis())));
  }

  @Override
  void evictLease(Sql sql, long token) {
    sql.write(
        END_HOLDERS + "l.objsubid = 1 AND (l.classid::bigint << 32 | l.objid::bigint) = ?", token);
  }

  /** No time-out of the server's covers a node that froze in the middle of sending or receiving. */
  private void evictFrozenHolders() {
    try {
      read(sql ->
          sql.query(
              END_HOLDERS
                  + "l.objsubid = 2 AND l.classid::bigint = ? AND a.wait_event_type = 'Client'"
                  + " AND a.state_change < now() - interval '3 seconds'",
              row -> true,
              lockSpace));
    } catch (UnavailableException e) {
      LOG.debug("Could not look for a frozen holder of a lock", e);
    }
  }
}
