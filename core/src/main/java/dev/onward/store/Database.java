package dev.onward.store;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import dev.onward.Schema;
import dev.onward.UnavailableException;
import dev.onward.model.TextEncoding;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Transactions on one of the two databases. A value that the database refuses is a {@link
 * ValueRefusedException}. Any other failure is an {@link UnavailableException}, and one that may
 * have come after the commit took effect has a {@link CommitUnknown} as its cause.
 */
public abstract sealed class Database implements AutoCloseable
    permits SqliteDatabase, PostgresDatabase {
  final Dialect dialect;

  /** What a statement fails with on a connection to a store that is not this node's. */
  static final String OTHER_STORE =
      "the connection leads to another Onward store than the one that this node started on";

  private final String prefix;
  private final Map<String, String> texts = new ConcurrentHashMap<>();

  /** What runs in one of the engine's transactions. */
  public interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  /** The commit was sent, and no answer said that it took effect. */
  public static final class CommitUnknown extends SQLException {
    private static final long serialVersionUID = 1;

    CommitUnknown(SQLException cause) {
      super(cause.getMessage(), cause.getSQLState(), cause);
    }
  }

  /**
   * The database works, and refused a value: by a constraint, a trigger, an encoding or a limit.
   */
  public static final class ValueRefusedException extends InvalidException {
    private static final long serialVersionUID = 1;

    ValueRefusedException(SQLException cause) {
      super("the database refused a value: " + reason(cause));
    }
  }

  /**
   * A connection with a transaction open, for a user's code. Closing it rolls back what is left.
   */
  public interface Borrowed extends AutoCloseable {
    Connection connection();

    /** Commits, after the statements that wait. On PostgreSQL they share a round trip. */
    void commit(Sql last) throws SQLException;

    /** Ends the transaction from another thread. */
    void abort();

    @Override
    void close() throws SQLException;
  }

  Database(Dialect dialect, @Nullable String schema) {
    this.dialect = dialect;
    this.prefix = schema == null ? "onward_" : '"' + schema + "\".onward_";
  }

  /** Opens a SQLite file, and makes it and its folder if they are missing. */
  public static Database open(Path file) {
    return new SqliteDatabase(file, null);
  }

  /** Opens the database behind an application's data source. */
  public static Database open(DataSource source, @Nullable String schema) {
    Path file;
    try (Connection connection = source.getConnection()) {
      String product = connection.getMetaData().getDatabaseProductName();
      if (product.equals("PostgreSQL")) {
        return new PostgresDatabase(
            source, schema, String.valueOf(connection.getMetaData().getURL()));
      }
      if (!product.equals("SQLite")) {
        throw new InvalidException("the database is " + product + "; use PostgreSQL or SQLite");
      }
      file = SqliteDatabase.fileOf(connection);
    } catch (SQLException e) {
      throw unavailable(e);
    }
    // Out of autocommit, that connection held a read lock, which the switch to WAL cannot pass.
    return new SqliteDatabase(file, source);
  }

  /** Runs the work in a transaction that ends in a synced commit. */
  public abstract <T> T write(Work<T> work);

  /** Runs the work on one snapshot, without locks. */
  public abstract <T> T read(Work<T> work);

  /**
   * Runs the work in a caller's transaction, which it leaves as it was. Each statement may see
   * later commits than the one before.
   */
  public abstract <T> T readOn(Connection connection, Work<T> work);

  /** Queues or runs a check that a caller's transaction is open, and is on this store. */
  public abstract void checkCallerTransaction(Sql sql, Connection connection) throws SQLException;

  public TextEncoding getTextEncoding() {
    return TextEncoding.UTF8;
  }

  /** Begins a transaction for a user's code. */
  public abstract Borrowed borrow() throws SQLException;

  /** Copies the store to a new file. */
  public abstract void backup(Path file);

  /** What an operator should know of the database itself. */
  public abstract List<String> findProblems(Sql sql, long now) throws SQLException;

  /** Samples what {@link #findProblems} can judge only by its duration. Call it periodically. */
  public void sampleActivity(long now) {}

  /** Whether only one transaction can write at a time. */
  public boolean hasOneWriter() {
    return dialect == Dialect.SQLITE;
  }

  /** Statements in a transaction that a user's code has open. The caller flushes them. */
  public Sql on(Connection connection) {
    return new Sql(this, connection, null, Sql.Visibility.UNKNOWN);
  }

  /** Installs or migrates the schema, checks its version, and returns the store's secret. */
  public String install() {
    if (!read(this::isInstalled) || read(MetaTable::identity).version() < Schema.VERSION) {
      migrateSchema();
    }
    MetaTable.Identity identity = read(MetaTable::identity);
    if (identity.version() != Schema.VERSION) {
      throw new OnwardException(
          "the store has schema version "
              + identity.version()
              + ", and this release of Onward reads version "
              + Schema.VERSION
              + "; run a newer release");
    }
    installed(identity.lockSpace());
    return identity.secret();
  }

  /** The statements that bring the store to the current schema version; empty if it is there. */
  static String selectMigration(Schema schema, Sql sql, boolean installed) throws SQLException {
    if (!installed) {
      return schema.ddl();
    }
    int version = MetaTable.identity(sql).version();
    return version < Schema.VERSION ? schema.migration(version) : "";
  }

  @Override
  public void close() {}

  abstract boolean isInstalled(Sql sql) throws SQLException;

  /** Installs or migrates the schema in one transaction, unless another node has just done so. */
  abstract void migrateSchema();

  void installed(int lockSpace) {}

  void lock(Sql sql, long[] keys) {}

  void joinLease(Sql sql, long token, Duration idleLimit) {}

  void evictLease(Sql sql, long token) {}

  String text(String sql) {
    return texts.computeIfAbsent(sql, raw -> dialect.expand(raw).replace("onward_", prefix));
  }

  public static UnavailableException unavailable(SQLException failure) {
    return new UnavailableException("the database is unavailable: " + reason(failure), failure);
  }

  /** The exception that callers get for a failed statement. */
  public OnwardException translate(SQLException failure) {
    return isValueRefusal(failure) ? new ValueRefusedException(failure) : unavailable(failure);
  }

  /** Whether the failure comes from a value in the statement, so that other statements can work. */
  abstract boolean isValueRefusal(SQLException failure);

  /** Whether the connection was to a store other than this node's. */
  public static boolean isOtherStore(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains(OTHER_STORE);
  }

  /** The first line of the driver's message. Later lines, and a batch's, may hold users' data. */
  public static String reason(SQLException failure) {
    SQLException first = failure.getNextException() == null ? failure : failure.getNextException();
    return isOtherStore(first)
        ? OTHER_STORE
        : String.valueOf(first.getMessage()).lines().findFirst().orElse("");
  }

  /**
   * Whether PostgreSQL itself gave this error, and not for its own shutdown, so nothing was
   * committed.
   */
  public static boolean isRefusal(SQLException failure) {
    return String.valueOf(failure.getSQLState()).matches("(2[2357]|4[024]|5[345]|P0).*");
  }

  /**
   * Whether the database is out of reach, busy, full or read-only, as against refusing what a
   * user's transaction did.
   */
  public boolean isOutage(SQLException failure) {
    return dialect == Dialect.SQLITE
        ? Set.of(5, 8, 10, 13).contains(failure.getErrorCode())
        : String.valueOf(failure.getSQLState()).matches("(08|5[378]).*|25006|25P03");
  }
}
