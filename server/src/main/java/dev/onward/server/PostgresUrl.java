package dev.onward.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A PostgreSQL URL, in libpq's form or JDBC's, taken apart so that the password is never in text
 * that a driver or pool might log.
 *
 * @param address the hosts and the database, safe to show
 * @param properties the driver's settings, with the user and password
 */
record PostgresUrl(String address, Properties properties) {
  private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])?(?::\\d{1,5})?";
  private static final Pattern URL =
      Pattern.compile(
          "(?<jdbc>jdbc:)?postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + ("(?<hosts>" + HOST + "(?:," + HOST + ")*)")
              + "(?:/(?<database>[^/?@;=\\s]*))?(?:\\?(?<query>.*))?",
          Pattern.CASE_INSENSITIVE);

  static PostgresUrl parse(String text) {
    Matcher url = URL.matcher(text.replaceFirst("^jdbc:postgresql:(?!/)", "jdbc:postgresql:///"));
    if (!url.matches()) {
      throw malformed();
    }
    Properties properties = new Properties();
    // A database that has stopped answering must become an error, not a wait.
    properties.setProperty("connectTimeout", "3");
    properties.setProperty("loginTimeout", "10");
    properties.setProperty("socketTimeout", "30");
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("ApplicationName", "onward");
    if (url.group("hosts").contains(",")) {
      properties.setProperty("targetServerType", "primary");
    }
    for (String part : List.of("user", "password")) {
      if (url.group(part) != null) {
        properties.setProperty(part, decode(url.group(part), false));
      }
    }
    PostgresParameters parameters = new PostgresParameters();
    for (String pair : Objects.toString(url.group("query"), "").split("&", -1)) {
      if (!pair.isEmpty()) {
        String[] parts = pair.split("=", 2);
        parameters.addParameter(
            parts[0], parts.length == 1 ? "" : decode(parts[1], url.group("jdbc") != null));
      }
    }
    properties.putAll(parameters.getValues());
    String hosts = url.group("hosts");
    return new PostgresUrl(
        (hosts.isEmpty() || hosts.startsWith(":") ? "localhost" + hosts : hosts)
            + "/"
            + Objects.toString(url.group("database"), ""),
        properties);
  }

  String jdbcUrl() {
    return "jdbc:postgresql://" + address;
  }

  private static String decode(String text, boolean plusIsSpace) {
    try {
      return URLDecoder.decode(plusIsSpace ? text : text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static InvalidException malformed() {
    return new InvalidException(
        "--db is a malformed PostgreSQL URL; write postgresql://user:password@host:port/name,"
            + " with / ? and % in the password percent-encoded");
  }

  @Override
  public String toString() {
    return address;
  }
}
