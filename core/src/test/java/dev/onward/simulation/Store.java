package dev.onward.simulation;

import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TestDatabase;
import dev.onward.store.Database;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.sqlite.JDBC;

/** An empty database for one run, which each node reaches through a wire that can fail. */
final class Store implements AutoCloseable {
  private static final Pattern WRITES = Pattern.compile("\\b(INSERT|UPDATE|DELETE)\\b");
  private static final Map<String, Boolean> IS_WRITE = new ConcurrentHashMap<>();
  private static final Map<String, Function<Connection, Connection>> TAPPED =
      new ConcurrentHashMap<>();

  /** The engine's own view of the store, and a plain connection. Neither fails. */
  final Database database;

  final Connection connection;

  private final TestDatabase postgres;
  private final Path folder;
  private int wires;

  /** What stands between one node and the database. */
  interface Wire {
    /** Commits a transaction that wrote something, or does not, and may throw either way. */
    Object commit(Callable<Object> commit) throws Exception;
  }

  private interface Interceptor {
    Object call(Method method, Object[] arguments, Callable<Object> real) throws Exception;
  }

  static {
    // Onward opens SQLite through DriverManager, which asks drivers in the order of registration.
    try {
      Driver sqlite = DriverManager.getDriver(JDBC.PREFIX);
      DriverManager.deregisterDriver(sqlite);
      DriverManager.registerDriver(
          new JDBC() {
            @Override
            public Connection connect(String url, Properties properties) throws SQLException {
              Connection opened = super.connect(url, properties);
              return TAPPED.getOrDefault(url, Function.identity()).apply(opened);
            }
          });
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  Store(TestDatabase.Kind kind) throws IOException, SQLException {
    if (kind == TestDatabase.Kind.POSTGRESQL) {
      folder = null;
      postgres = new TestDatabase(kind);
      database = Database.open(postgres.dataSource(), null);
      connection = postgres.dataSource().getConnection();
    } else {
      Path memory = Path.of("/dev/shm");
      postgres = null;
      folder =
          Files.isWritable(memory)
              ? Files.createTempDirectory(memory, "onward")
              : Programs.temporaryFolder("simulation");
      database = Database.open(folder.resolve("onward.db"));
      connection = DriverManager.getConnection(JDBC.PREFIX + folder.resolve("onward.db"));
    }
    database.install();
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE effect (turn integer, subscription text, place bigint, body bytea)");
    }
  }

  OnwardBuilder builder(Wire wire) {
    if (postgres != null) {
      return Onward.builder(
          intercept(
              DataSource.class,
              postgres.dataSource(),
              (method, arguments, real) ->
                  method.getName().equals("getConnection")
                      ? tap((Connection) real.call(), wire)
                      : real.call()));
    }
    // Each node spells the file's path in its own way, which tells its connections from the
    // others'.
    Path file = folder.resolve("./".repeat(++wires) + "onward.db");
    TAPPED.put(JDBC.PREFIX + file.toUri(), opened -> tap(opened, wire));
    return Onward.builder(file);
  }

  /** Runs the statements in one transaction. */
  void execute(List<String> statements) throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
      connection.commit();
    } finally {
      connection.setAutoCommit(true);
    }
  }

  /** The first column of each row, as text. */
  List<String> queryColumn(String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }

  boolean hasOneWriter() {
    return postgres == null;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
    database.close();
    if (postgres != null) {
      postgres.execute(
          "DO $$ BEGIN EXECUTE 'DROP SCHEMA ' || current_schema() || ' CASCADE'; END $$");
      postgres.close();
    } else {
      TAPPED.keySet().removeIf(url -> url.contains(folder.getFileName().toString()));
      Programs.delete(folder);
    }
  }

  private static Connection tap(Connection connection, Wire wire) {
    AtomicBoolean wrote = new AtomicBoolean();
    return intercept(
        Connection.class,
        connection,
        (method, arguments, real) -> {
          if (method.getName().equals("commit") && wrote.getAndSet(false)) {
            return wire.commit(real);
          }
          if (!method.getName().equals("prepareStatement")) {
            return real.call();
          }
          String sql = (String) arguments[0];
          boolean writes = IS_WRITE.computeIfAbsent(sql, text -> WRITES.matcher(text).find());
          boolean commits = sql.endsWith("COMMIT");
          return !writes && !commits
              ? real.call()
              : intercept(
                  PreparedStatement.class,
                  (PreparedStatement) real.call(),
                  (call, given, run) -> {
                    if (!call.getName().startsWith("execute")) {
                      return run.call();
                    }
                    wrote.compareAndSet(false, writes);
                    return commits && wrote.getAndSet(false) ? wire.commit(run) : run.call();
                  });
        });
  }

  private static <T> T intercept(Class<T> type, T target, Interceptor interceptor) {
    return type.cast(
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                method.getName().equals("equals")
                    ? System.identityHashCode(proxy) == System.identityHashCode(arguments[0])
                    : interceptor.call(
                        method,
                        arguments,
                        () -> {
                          try {
                            return method.invoke(target, arguments);
                          } catch (InvocationTargetException e) {
                            throw e.getCause() instanceof Exception cause ? cause : e;
                          }
                        })));
  }
}
