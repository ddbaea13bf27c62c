package dev.onward.store;

import static java.util.Objects.requireNonNull;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.OnwardException;
import dev.onward.Schema;
import dev.onward.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** SQLite in WAL mode with full syncs: one writer, which this process's threads queue for. */
final class SqliteDatabase extends Database {
  private static final int BUSY_MILLIS = 5_000;
  private static final int SQLITE_BUSY = 5;
  private static final int SQLITE_FULL = 13;

  /** SQLITE_TOOBIG, SQLITE_CONSTRAINT and SQLITE_MISMATCH. */
  private static final Set<Integer> VALUE_ERROR_CODES = Set.of(18, 19, 20);

  private static final int CACHED_STATEMENTS = 200;

  private final Path file;
  private final @Nullable DataSource source;
  private final Semaphore writing = new Semaphore(1, true);
  private final Semaphore reading = new Semaphore(8, true);
  private final Deque<Handle> writers = new ConcurrentLinkedDeque<>();
  private final Deque<Handle> readers = new ConcurrentLinkedDeque<>();
  private final Deque<Connection> spare = new ConcurrentLinkedDeque<>();
  private volatile @Nullable Thread writer;
  private volatile boolean closed;

  private record Handle(Connection connection, Map<String, PreparedStatement> statements) {}

  /** Users' transactions run on their own data source, if they gave one, so its settings apply. */
  SqliteDatabase(Path file, @Nullable DataSource source) {
    super(Dialect.SQLITE, null);
    this.file = file.toAbsolutePath();
    this.source = source;
    try {
      Files.createDirectories(requireNonNull(this.file.getParent()));
      SqliteFiles.createPrivate(this.file);
      writers.add(handle());
    } catch (IOException | SQLException e) {
      throw new OnwardException("cannot open the store " + this.file + ": " + e.getMessage(), e);
    }
  }

  static Path fileOf(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery("SELECT file FROM pragma_database_list WHERE name = 'main'")) {
      if (!row.next() || row.getString(1).isEmpty()) {
        throw new InvalidException(
            "the SQLite database is in memory, where nothing is durable; use a file");
      }
      return Path.of(row.getString(1));
    }
  }

  @Override
  public <T> T write(Work<T> work) {
    enter();
    try {
      return transact(writers, "BEGIN IMMEDIATE", Sql.Visibility.LATEST, work);
    } finally {
      leave();
    }
  }

  @Override
  public <T> T read(Work<T> work) {
    reading.acquireUninterruptibly();
    try {
      return transact(readers, "BEGIN", Sql.Visibility.SNAPSHOT, work);
    } finally {
      reading.release();
    }
  }

  @Override
  public <T> T readOn(Connection connection, Work<T> work) {
    try {
      checkSameFile(connection);
      return work.run(on(connection));
    } catch (SQLException e) {
      throw translate(e);
    }
  }

  @Override
  public void checkCallerTransaction(Sql sql, Connection connection) throws SQLException {
    checkSameFile(connection);
    SqliteRollbackGuard.checkTransactionIsOpen(connection);
  }

  private void checkSameFile(Connection connection) throws SQLException {
    try {
      if (!Files.isSameFile(file, fileOf(connection))) {
        throw new SQLException(OTHER_STORE);
      }
    } catch (IOException e) {
      throw new SQLException("cannot compare the connection's file with " + file, e);
    }
  }

  @Override
  boolean isValueRefusal(SQLException failure) {
    return VALUE_ERROR_CODES.contains(failure.getErrorCode() & 0xFF);
  }

  private <T> T transact(
      Deque<Handle> pool, String begin, Sql.Visibility visibility, Work<T> work) {
    Handle handle = pool.poll();
    try {
      handle = handle == null ? handle() : handle;
      Sql sql = new Sql(this, handle.connection(), handle.statements(), visibility);
      sql.write(begin);
      sql.flush();
      T result = work.run(sql);
      sql.flush();
      try {
        sql.write("COMMIT");
        sql.flush();
      } catch (SQLException e) {
        throw e.getErrorCode() == SQLITE_FULL || isValueRefusal(e) ? e : new CommitUnknown(e);
      }
      if (!closed && handle.statements().size() < CACHED_STATEMENTS) {
        pool.push(handle);
        handle = null;
      }
      return result;
    } catch (SQLException e) {
      throw (e.getErrorCode() & 0xFF) == SQLITE_BUSY ? busy(e) : translate(e);
    } finally {
      // Closing rolls back, whatever state a failure left the connection in.
      if (handle != null) {
        discard(handle.connection());
      }
    }
  }

  @Override
  public Borrowed borrow() throws SQLException {
    enter();
    Connection connection = spare.poll();
    try {
      connection =
          connection != null ? connection : source != null ? source.getConnection() : connect();
      if (source != null) {
        checkSameFile(connection);
      }
      return new UserTransaction(connection);
    } catch (SQLException | RuntimeException e) {
      if (connection != null) {
        discard(connection);
      }
      leave();
      throw e;
    }
  }

  private final class UserTransaction implements Borrowed {
    private final Connection connection;
    private final boolean autoCommit;
    private final AtomicBoolean ended = new AtomicBoolean();

    UserTransaction(Connection connection) throws SQLException {
      this.connection = connection;
      autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(false);
      // The driver has begun a deferred transaction, which could fail on its first write.
      run(connection, "COMMIT; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; BEGIN IMMEDIATE");
    }

    @Override
    public Connection connection() {
      return connection;
    }

    @Override
    public void commit(Sql last) throws SQLException {
      last.flush();
      connection.commit();
    }

    @Override
    public void abort() {
      if (!ended.getAndSet(true)) {
        discard(connection);
        leave();
      }
    }

    @Override
    public void close() {
      if (ended.getAndSet(true)) {
        return;
      }
      try {
        connection.rollback();
        connection.setAutoCommit(autoCommit);
        if (source == null && !closed) {
          spare.push(connection);
        } else {
          connection.close();
        }
      } catch (SQLException e) {
        discard(connection);
      } finally {
        leave();
      }
    }
  }

  @Override
  public void backup(Path target) {
    if (Files.exists(target)) {
      throw new ConflictException("the backup " + target + " already exists; choose a new name");
    }
    try (Connection connection = connect();
        PreparedStatement copy = connection.prepareStatement("VACUUM INTO ?")) {
      SqliteFiles.createPrivate(target);
      copy.setString(1, target.toAbsolutePath().toString());
      copy.execute();
    } catch (IOException | SQLException e) {
      SqliteFiles.deleteIncomplete(target);
      throw new InvalidException("cannot write the backup " + target + ": " + e.getMessage());
    }
  }

  @Override
  public List<String> findProblems(Sql sql, long now) {
    return SqliteFiles.findProblems(file);
  }

  @Override
  boolean isInstalled(Sql sql) throws SQLException {
    return sql.number("SELECT COUNT(*) FROM sqlite_schema WHERE name = 'onward_meta'", 0) > 0;
  }

  @Override
  void migrateSchema() {
    write(sql -> {
      Stream.of(selectMigration(Schema.SQLITE, sql, isInstalled(sql)).split(";\\R"))
          .filter(statement -> !statement.isBlank())
          .forEach(sql::write);
      return true;
    });
  }

  @Override
  public void close() {
    closed = true;
    spare.forEach(SqliteDatabase::discard);
    readers.forEach(handle -> discard(handle.connection()));
    writers.forEach(handle -> discard(handle.connection()));
  }

  private void enter() {
    if (Thread.currentThread().equals(writer)) {
      throw new InvalidException(
          "SQLite has one writer, and this thread is it, so a second transaction would wait for ever;"
              + " do this after the transaction, or use PostgreSQL");
    }
    try {
      if (!writing.tryAcquire(60, TimeUnit.SECONDS)) {
        throw busy(null);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("interrupted while waiting for SQLite's writer", e);
    }
    writer = Thread.currentThread();
  }

  private void leave() {
    writer = null;
    writing.release();
  }

  private static UnavailableException busy(@Nullable SQLException cause) {
    return new UnavailableException(
        "another transaction holds SQLite's one write lock; if it is the caller's own, publish on its"
            + " connection with publish(connection, message)",
        cause);
  }

  private Handle handle() throws SQLException {
    Properties properties = new Properties();
    // The driver would otherwise follow each INSERT with a query, for keys that only users need.
    properties.setProperty("jdbc.get_generated_keys", "false");
    Connection connection = connect(properties);
    // Out of autocommit, and with the driver's own transaction ended, it leaves BEGIN to us.
    connection.setAutoCommit(false);
    run(connection, "COMMIT");
    return new Handle(connection, new HashMap<>());
  }

  private Connection connect() throws SQLException {
    return connect(new Properties());
  }

  private Connection connect(Properties properties) throws SQLException {
    properties.setProperty("busy_timeout", Integer.toString(BUSY_MILLIS));

    Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri(), properties);
    for (int tries = 1; ; tries++) {
      try {
        run(
            connection,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = OFF;"
                + " PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864");
        return connection;
      } catch (SQLException e) {
        // The switch to WAL does not wait for a lock, as when two processes make one file at once.
        if ((e.getErrorCode() & 0xFF) != SQLITE_BUSY || tries == 5) {
          discard(connection);
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(50L * tries).toNanos());
      }
    }
  }

  private static void run(Connection connection, String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(statements);
    }
  }

  private static void discard(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(SqliteDatabase.class).debug("A connection did not close", e);
    }
  }
}
