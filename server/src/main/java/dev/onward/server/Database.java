package dev.onward.server;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.onward.InvalidException;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.OnwardException;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

/**
 * The store that {@code --db} names, opened.
 *
 * @param name where it is, safe to show
 * @param builder the builder of a node on it
 * @param pool the connections to PostgreSQL
 * @param urlSchema the URL's {@code currentSchema}, if the connections are not told of it
 */
record Database(
    String name, OnwardBuilder builder, @Nullable HikariDataSource pool, @Nullable String urlSchema)
    implements AutoCloseable {

  private static final int CONNECTIONS = 16;
  private static final Duration POOL_TIMEOUT = Duration.ofSeconds(3);

  static Database open(ServerSettings settings) {
    if (settings.db == null) {
      return sqlite(settings.dataFolder.resolve("onward.db").toString(), settings);
    }
    StoreLocation location = StoreLocation.parse(settings.db);
    return switch (location.kind()) {
      case POSTGRESQL -> postgres(PostgresUrl.parse(location.value()), settings.schema);
      case SQLITE -> sqlite(location.value(), settings);
    };
  }

  private static Database sqlite(String name, ServerSettings settings) {
    if (settings.schema != null) {
      throw new InvalidException("--schema is for PostgreSQL; leave it out, or give --db a URL");
    }
    if (name.contains(":memory:") || name.contains("?")) {
      throw new InvalidException("--db must name a SQLite file on disk, with no options");
    }
    try {
      // SQLite gives its log and index files the permissions of this one.
      PrivateFiles.file(Path.of(name));
    } catch (IOException e) {
      throw new OnwardException(
          "cannot write " + name + ": " + PrivateFiles.reason(e) + "; give --db a writable file",
          e);
    } catch (InvalidPathException e) {
      throw new InvalidException("--db is not a file's name: " + e.getReason());
    }
    return new Database(name, Onward.builder(Path.of(name)), null, null);
  }

  private static Database postgres(PostgresUrl url, @Nullable String chosenSchema) {
    Properties properties = url.properties();
    String inUrl = null;
    // The driver would send it when it connects, and poolers refuse that.
    if (properties.getProperty("currentSchema", "").matches("[a-z_][a-z0-9_]*")) {
      inUrl = (String) properties.remove("currentSchema");
    }
    String schema = chosenSchema == null ? inUrl : chosenSchema;
    if (isBehindPooler(url)) {
      properties.putIfAbsent("prepareThreshold", "0");
    }
    HikariConfig config = new HikariConfig();
    config.setPoolName("onward");
    config.setDriverClassName(Driver.class.getName());
    config.setJdbcUrl(url.jdbcUrl());
    config.setDataSourceProperties(properties);
    config.setMaximumPoolSize(CONNECTIONS);
    config.setMinimumIdle(2);
    config.setConnectionTimeout(POOL_TIMEOUT.toMillis());
    config.setValidationTimeout(1_000);
    config.setInitializationFailTimeout(-1);
    HikariDataSource pool = new HikariDataSource(config);
    OnwardBuilder builder = Onward.builder(pool);
    try {
      return new Database(
          url.address(), schema == null ? builder : builder.schema(schema), pool, inUrl);
    } catch (InvalidException e) {
      pool.close();
      throw e;
    }
  }

  /**
   * A pooler makes up the process id that it announces. It may give each transaction another
   * session, in which the driver's named statements do not exist.
   */
  private static boolean isBehindPooler(PostgresUrl url) {
    try (Connection connection = new Driver().connect(url.jdbcUrl(), url.properties());
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
      return row.next() && row.getInt(1) != connection.unwrap(PGConnection.class).getBackendPID();
    } catch (SQLException e) {
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new OnwardException(
          "cannot connect to PostgreSQL at "
              + url.address()
              + ": "
              + reason.replaceFirst("(?:\\. Check .*|\\.)$", "")
              + "; "
              + remedy(String.valueOf(e.getSQLState())));
    }
  }

  private static String remedy(String state) {
    return switch (state) {
      case "28000", "28P01", "08004" -> "check the user and password in --db";
      case "3D000" -> "create the database, or correct its name in --db";
      default -> "check that it is running, and the host and port in --db";
    };
  }

  /** A folder with room for a copy of a SQLite store: its own. */
  Path scratch() {
    return pool == null
        ? requireNonNull(Path.of(name).toAbsolutePath().getParent())
        : Path.of(System.getProperty("java.io.tmpdir"));
  }

  @Override
  public void close() {
    if (pool != null) {
      pool.close();
    }
  }
}
