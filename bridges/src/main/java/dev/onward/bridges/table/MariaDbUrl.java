package dev.onward.bridges.table;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A {@code jdbc:mariadb:} or {@code jdbc:mysql:} URL for MariaDB's driver. That driver ignores
 * options that it does not know, so Connector/J's TLS options are translated. It also lacks
 * Connector/J's default mode, PREFERRED: TLS without verification if the server offers it.
 */
final class MariaDbUrl {
  private static final String SSL_MODE = "sslMode";
  private static final String PREFERRED = "preferred";
  private static final String DISABLE = "disable";
  private static final String TRUST = "trust";
  private static final String VERIFY_FULL = "verify-full";
  private static final String TLS_NOT_OFFERED = "ssl not enabled in the server";

  /** Connector/J's names and the driver's. The driver itself translates the key store options. */
  private static final Map<String, String> RENAMED_OPTIONS =
      Map.of(
          "tlsVersions", "enabledSslProtocolSuites",
          "enabledTLSProtocols", "enabledSslProtocolSuites",
          "tlsCiphersuites", "enabledSslCipherSuites");

  private final String address;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final String sslMode;

  MariaDbUrl(String url) {
    String[] parts = url.split("\\?", 2);
    address = parts[0].replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
    for (String option : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
      String[] nameAndValue = option.split("=", 2);
      options.put(nameAndValue[0], nameAndValue.length == 1 ? "" : nameAndValue[1]);
    }
    RENAMED_OPTIONS.forEach((name, driverName) ->
        removeOption(name).ifPresent(value -> options.putIfAbsent(driverName, value)));
    String impliedMode = removeLegacyTlsOptions(url.startsWith("jdbc:mysql:"));
    sslMode = removeOption(SSL_MODE).orElse(impliedMode).toLowerCase(Locale.ROOT);
  }

  /** Returns the mode that applies without {@code sslMode}. */
  private String removeLegacyTlsOptions(boolean mysqlScheme) {
    Optional<Boolean> useSsl = removeBoolean("useSSL");
    boolean requireSsl = removeBoolean("requireSSL").orElse(false);
    boolean verifyCa = removeBoolean("verifyServerCertificate").orElse(false);
    boolean skipVerification = removeBoolean("trustServerCertificate").orElse(false);
    boolean skipHostName = removeBoolean("disableSslHostnameVerification").orElse(false);
    if (!useSsl.orElse(true)) {
      return DISABLE;
    }
    if (verifyCa) {
      return "verify-ca";
    }
    boolean driverVerifies =
        (useSsl.isPresent() && !mysqlScheme)
            || options.containsKey("serverSslCert")
            || options.containsKey("trustStore");
    if (driverVerifies && !skipVerification) {
      return skipHostName ? "verify-ca" : VERIFY_FULL;
    }
    return requireSsl || useSsl.isPresent() ? TRUST : PREFERRED;
  }

  Connection connect(Properties properties) throws SQLException {
    if (!sslMode.equals(PREFERRED)) {
      return connect(sslMode, properties);
    }
    try {
      return connect(TRUST, properties);
    } catch (SQLException e) {
      if (!String.valueOf(e.getMessage()).contains(TLS_NOT_OFFERED)) {
        throw e;
      }
      return connect(DISABLE, properties);
    }
  }

  private Connection connect(String mode, Properties properties) throws SQLException {
    String query =
        options.entrySet().stream()
            .map(option -> "&" + option.getKey() + "=" + option.getValue())
            .collect(Collectors.joining());
    // The driver adds the URL's options to the properties that it is given.
    Properties copy = new Properties();
    copy.putAll(properties);
    return DriverManager.getConnection(address + "?" + SSL_MODE + "=" + mode + query, copy);
  }

  private Optional<String> removeOption(String name) {
    return Optional.ofNullable(options.remove(name));
  }

  private Optional<Boolean> removeBoolean(String name) {
    return removeOption(name)
        .map(value ->
            switch (value.toLowerCase(Locale.ROOT)) {
              case "true", "yes", "1", "" -> true;
              case "false", "no", "0" -> false;
              default ->
                  throw new InvalidException(
                      "url option " + name + " is " + Limits.quote(value) + "; use true or false");
            });
  }
}
