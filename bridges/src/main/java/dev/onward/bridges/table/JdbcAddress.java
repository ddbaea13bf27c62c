package dev.onward.bridges.table;

import dev.onward.Fields;
import dev.onward.InvalidException;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code url}, {@code user} and {@code password} of a source's definition. */
final class JdbcAddress {
  /** What PostgreSQL's driver can parse. It logs any other URL whole, with its password. */
  private static final Pattern POSTGRES =
      Pattern.compile("jdbc:postgresql://[^/?@]+/[^/?]*(\\?.*)?");

  private static final Pattern USER_INFO = Pattern.compile("jdbc:\\w+://[^/?]*@.*");

  private final String url;
  private final @Nullable MariaDbUrl mariaDbUrl;
  private final Properties properties = new Properties();

  JdbcAddress(Fields fields) {
    String given = fields.required("url").strip();
    if (!given.startsWith("jdbc:")
        || USER_INFO.matcher(given).matches()
        || (given.startsWith("jdbc:postgresql:") && !POSTGRES.matcher(given).matches())) {
      throw new InvalidException(
          "url is not a JDBC URL; write it as jdbc:postgresql://host:5432/name,"
              + " jdbc:mariadb://host:3306/name or jdbc:sqlite:FILE, and give user and password"
              + " as fields of their own");
    }
    // MariaDB's driver talks to MySQL too, under its own scheme.
    url =
        findDriver(given).isPresent() ? given : given.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
    Driver driver =
        findDriver(url)
            .orElseThrow(() ->
                new InvalidException(
                    "no JDBC driver takes this url; check its spelling, or add the driver to the class path"));
    mariaDbUrl =
        driver.getClass().getName().startsWith("org.mariadb.") ? new MariaDbUrl(given) : null;
    fields.text("user").ifPresent(user -> properties.put("user", user));
    fields.text("password").ifPresent(password -> properties.put("password", password));
    if (url.startsWith("jdbc:postgresql:")) {
      properties.put("socketTimeout", "60");
    } else if (mariaDbUrl != null) {
      // Otherwise the database could ask for any file of this machine.
      properties.put("allowLocalInfile", "false");
    } else if (url.startsWith("jdbc:sqlite:")) {
      // Read and write, but do not create: a mistyped path must not become an empty database.
      properties.put("open_mode", "2");
    }
  }

  private static Optional<Driver> findDriver(String url) {
    try {
      return Optional.of(DriverManager.getDriver(url));
    } catch (SQLException e) {
      return Optional.empty();
    }
  }

  Database connect() throws SQLException {
    return Database.of(
        mariaDbUrl == null
            ? DriverManager.getConnection(url, properties)
            : mariaDbUrl.connect(properties));
  }
}
