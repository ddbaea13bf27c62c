package dev.onward.bench.harness;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;

/** A database for one run: a SQLite file, or a database of the shared PostgreSQL. */
public final class Database implements AutoCloseable {
  /** Enough for 16 publishers and 20 workers to hold one each. */
  public static final int POOL_SIZE = 40;

  private final Store store;
  private final Path file;
  private final int port;
  private final String name = "run_" + UUID.randomUUID().toString().replace("-", "");
  private final List<HikariDataSource> pools = new CopyOnWriteArrayList<>();

  Database(Store store, Path folder, int port) throws SQLException {
    this.store = store;
    this.port = port;
    file = folder.resolve("onward.db");
    administer("CREATE DATABASE " + name);
  }

  public Store store() {
    return store;
  }

  /** PostgreSQL's port. */
  public int port() {
    return port;
  }

  /** The JDBC URL. */
  public String url() {
    return store == Store.SQLITE ? "jdbc:sqlite:" + file : url(port, name);
  }

  /** The JDBC URL of this PostgreSQL database behind a proxy. */
  public String urlThrough(int proxyPort) {
    return url(proxyPort, name);
  }

  private static String url(int port, String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=onward";
  }

  /** A new pool, which is closed with this database. It is full, so no run pays to connect. */
  public DataSource pool(String url) throws SQLException {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(POOL_SIZE);
    HikariDataSource pool = new HikariDataSource(config);
    pools.add(pool);
    List<Connection> all = new ArrayList<>();
    while (all.size() < POOL_SIZE) {
      all.add(pool.getConnection());
    }
    for (Connection connection : all) {
      connection.close();
    }
    return pool;
  }

  /** A node with default settings: on the file, or on a pool of its own. */
  public OnwardBuilder onward() throws SQLException {
    return store == Store.SQLITE ? Onward.builder(file) : Onward.builder(pool(url()));
  }

  /** Runs a statement on a connection of its own. */
  public void execute(String sql) throws SQLException {
    execute(url(), sql);
  }

  private static void execute(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The one number that a query gives, on a connection of its own. */
  public long number(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url())) {
      return number(connection, sql);
    }
  }

  /** The one number that a query gives. */
  public static long number(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  /** Its size on disk: with SQLite's write-ahead log, and without PostgreSQL's, which is shared. */
  public long bytes() throws SQLException {
    return store == Store.SQLITE
        ? file.toFile().length() + Path.of(file + "-wal").toFile().length()
        : number("SELECT pg_database_size(current_database())");
  }

  /**
   * Counts writes from now on: rows on PostgreSQL, and on SQLite commits, where a burst may count
   * as one.
   */
  public Callable<Long> watchWrites(Trial trial) throws SQLException {
    Connection connection = trial.closing(DriverManager.getConnection(url()));
    String sql =
        store == Store.SQLITE
            ? "PRAGMA data_version"
            : "SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables";
    long before = number(connection, sql);
    return () -> number(connection, sql) - before;
  }

  private void administer(String sql) throws SQLException {
    if (store == Store.POSTGRESQL) {
      execute(url(port, "postgres"), sql);
    }
  }

  @Override
  public void close() throws SQLException {
    pools.forEach(HikariDataSource::close);
    // This also makes a checkpoint, so the next run inherits no unwritten pages.
    administer("DROP DATABASE " + name + " WITH (FORCE)");
  }
}
