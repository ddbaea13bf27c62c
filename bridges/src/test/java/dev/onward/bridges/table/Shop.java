package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.onward.fixtures.MariaDb;
import dev.onward.fixtures.TestDatabase;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.function.Executable;

/** An application's empty database, with a way to break the connections that a source is given. */
final class Shop implements AutoCloseable {
  enum Kind {
    SQLITE,
    POSTGRESQL,
    MARIADB,
    /** MariaDB, through MySQL's own driver. */
    MYSQL_DRIVER,
    H2
  }

  /** Runs before a source prepares a statement. */
  interface Hook {
    void before(String sql) throws Exception;
  }

  final Kind kind;
  final String url;
  final HikariDataSource pool;
  volatile Hook hook = sql -> {};
  volatile Executable afterCommit = () -> {};

  Shop(Kind kind, Path folder) {
    this.kind = kind;
    url =
        switch (kind) {
          case SQLITE ->
              "jdbc:sqlite:"
                  + folder.resolve("shop.db")
                  + "?journal_mode=WAL&synchronous=OFF&busy_timeout=30000&foreign_keys=true";
          case POSTGRESQL -> {
            try (TestDatabase database = new TestDatabase(TestDatabase.Kind.POSTGRESQL)) {
              yield database.url();
            }
          }
          case MARIADB -> MariaDb.shared().url(MariaDb.shared().createDatabase());
          case MYSQL_DRIVER ->
              MariaDb.shared().url(MariaDb.shared().createDatabase()).replace("mariadb", "mysql");
          case H2 -> "jdbc:h2:mem:" + UUID.randomUUID();
        };
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMinimumIdle(1);
    pool = new HikariDataSource(config);
  }

  /** The pool, with {@link #hook} before each prepared statement and {@link #afterCommit}. */
  DataSource hooked() {
    return proxy(DataSource.class, pool);
  }

  private <T> T proxy(Class<T> type, T real) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              if (method.getName().equals("prepareStatement")) {
                hook.before((String) arguments[0]);
              }
              try {
                Object result = method.invoke(real, arguments);
                if (method.getName().equals("commit")) {
                  afterCommit.execute();
                }
                return result instanceof Connection connection
                    ? proxy(Connection.class, connection)
                    : result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  /** Whether the statement deletes or marks rows that a source has stored. */
  static boolean retires(String sql) {
    return sql.matches("(?s)(DELETE|UPDATE) .*") && !sql.contains("onward_poll");
  }

  /** Makes every delete or mark fail from now on, and counts the failures. */
  AtomicInteger breakRetiring() {
    AtomicInteger failures = new AtomicInteger();
    hook =
        sql -> {
          if (retires(sql)) {
            failures.incrementAndGet();
            throw new SQLException("the connection was lost", "08006");
          }
        };
    return failures;
  }

  void mend() {
    hook = sql -> {};
  }

  void execute(String... statements) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      for (String sql : statements) {
        Database.execute(connection, sql);
      }
    }
  }

  /** A connection with a transaction open, which has run these statements. */
  Connection begin(String... statements) throws SQLException {
    Connection connection = pool.getConnection();
    connection.setAutoCommit(false);
    for (String sql : statements) {
      Database.execute(connection, sql);
    }
    return connection;
  }

  List<String> column(String sql) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  /** Waits until no row is left in a table, or in a part of one. */
  void awaitNone(String rows) {
    eventually(() -> assertThat(column("SELECT count(*) FROM " + rows)).containsExactly("0"));
  }

  static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(assertion);
  }

  /** {@code (1, ...), (2, ...)}, with each number in place of {@code #}. */
  static String values(int from, int to, String row) {
    return IntStream.rangeClosed(from, to)
        .mapToObj(n -> "(" + row.replace("#", "" + n) + ")")
        .collect(Collectors.joining(", ", " VALUES ", ""));
  }

  @Override
  public void close() {
    pool.close();
  }
}
