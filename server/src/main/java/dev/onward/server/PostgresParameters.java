package dev.onward.server;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.postgresql.PGProperty;

/**
 * Validates the query of a PostgreSQL URL. The driver ignores unknown names and several kinds of
 * invalid value, so a typo would otherwise select the wrong schema or disable TLS.
 */
final class PostgresParameters {
  private static final Map<String, String> DRIVER_NAMES_BY_LIBPQ_NAME =
      Map.of(
          "connect_timeout", "connectTimeout",
          "application_name", "ApplicationName",
          "channel_binding", "channelBinding",
          "gssencmode", "gssEncMode",
          "keepalives", "tcpKeepAlive",
          "sslnegotiation", "sslNegotiation",
          "target_session_attrs", "targetServerType");
  private static final Map<String, String> DRIVER_VALUES_BY_LIBPQ_PARAMETER =
      Map.of(
          "target_session_attrs=read-write", "primary",
          "keepalives=0", "false",
          "keepalives=1", "true",
          "ssl=", "true");
  private static final Pattern SCHEMA_NAMES = Pattern.compile("(?i)schema|search_?path");

  /** The driver reads these only from a URL that it parses itself. */
  private static final Pattern ADDRESS_NAMES =
      Pattern.compile("(?i)(?:pg)?(?:host|hostaddr|port|dbname|database|service)");

  private static final Pattern NUMBER = Pattern.compile("-?\\d+(?:\\.\\d+)?");
  private static final List<String> BOOLEANS = List.of("true", "false");

  private final Map<String, String> values = new LinkedHashMap<>();

  /** Adds one parameter of the query, under the driver's name for it. */
  void addParameter(String name, String value) {
    String driverName = DRIVER_NAMES_BY_LIBPQ_NAME.getOrDefault(name, name);
    String driverValue = DRIVER_VALUES_BY_LIBPQ_PARAMETER.getOrDefault(name + "=" + value, value);
    PGProperty property = PGProperty.forName(driverName);
    if (property == null || ADDRESS_NAMES.matcher(name).matches()) {
      throw new InvalidException("--db has " + describeUnsupportedParameter(name));
    }
    validateValue(name, property, driverValue);
    if (values.put(driverName, driverValue) != null) {
      throw new InvalidException(
          "--db has the parameter " + Limits.quote(name) + " twice; keep one");
    }
  }

  Map<String, String> getValues() {
    return values;
  }

  private String describeUnsupportedParameter(String name) {
    String parameter = "the unsupported parameter " + Limits.quote(name) + "; ";
    if (SCHEMA_NAMES.matcher(name).matches()) {
      return parameter
          + "remove it, and use --schema NAME unless Onward's tables already exist in the default"
          + " schema";
    }
    if (ADDRESS_NAMES.matcher(name).matches()) {
      return parameter + "give the address as postgresql://user:password@host:port/name";
    }
    for (PGProperty property : PGProperty.values()) {
      if (property.getName().equalsIgnoreCase(name.replace("_", ""))) {
        return parameter + "write " + property.getName();
      }
    }
    String remedy = "use only parameters of the PostgreSQL JDBC driver";
    // The name may be the remainder of a password with an unencoded & or ?.
    return name.matches("\\w+")
            && values.keySet().stream().noneMatch(key -> key.endsWith("password"))
        ? parameter + remedy
        : "an unsupported parameter at position "
            + (values.size() + 1)
            + " of its query; "
            + remedy
            + ", and percent-encode & and ? in a password";
  }

  private static void validateValue(String name, PGProperty property, String value) {
    String defaultValue = Objects.toString(property.getDefaultValue(), "");
    String[] declaredChoices = property.getChoices();
    List<String> choices =
        property == PGProperty.SSL || BOOLEANS.contains(defaultValue)
            ? BOOLEANS
            : declaredChoices == null ? List.of() : List.of(declaredChoices);
    String problem = "--db has an invalid value for " + Limits.quote(name) + "; use ";
    if (!choices.isEmpty() && choices.stream().noneMatch(value::equalsIgnoreCase)) {
      throw new InvalidException(problem + "one of " + String.join(", ", choices));
    }
    if (choices.isEmpty()
        && NUMBER.matcher(defaultValue).matches()
        && !NUMBER.matcher(value).matches()) {
      throw new InvalidException(problem + "a number without a unit");
    }
  }
}
