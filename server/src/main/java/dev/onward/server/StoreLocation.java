package dev.onward.server;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Schema;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parsed value of {@code --db}.
 *
 * @param kind the kind of store
 * @param value a SQLite file's path, or a PostgreSQL URL, which may hold a password
 */
public record StoreLocation(Schema kind, String value) {
  private static final Pattern SQLITE_PREFIX =
      Pattern.compile("(?i)^(?:jdbc:)?sqlite:(?:file:)?(?://)?");
  private static final Pattern POSTGRESQL_PREFIX =
      Pattern.compile("(?i)^(?:jdbc:)?postgres(?:ql)?:");
  private static final Pattern CONNECTION_STRING =
      Pattern.compile(
          "(?i)://|^jdbc:|^[^/\\\\]*:[^/\\\\]*@|\\b(?:host|server|dbname|password|pwd)=");
  private static final Pattern SCHEME = Pattern.compile("(?i)^(?:jdbc:\\w+(?=:)|[\\w+]+(?=://))");

  /**
   * Determines the kind of store without opening it.
   *
   * @throws InvalidException if {@code db} is the connection string of an unsupported database
   */
  public static StoreLocation parse(String db) {
    String value = SQLITE_PREFIX.matcher(db.strip()).replaceFirst("");
    if (POSTGRESQL_PREFIX.matcher(value).find()) {
      return new StoreLocation(Schema.POSTGRESQL, value);
    }
    if (!CONNECTION_STRING.matcher(value).find()) {
      return new StoreLocation(Schema.SQLITE, value);
    }
    Matcher scheme = SCHEME.matcher(value);
    throw new InvalidException(
        (scheme.find()
                ? "--db has the unsupported scheme " + Limits.quote(scheme.group())
                : "--db is an unsupported connection string")
            + "; the supported stores are SQLite and PostgreSQL, so give a file or"
            + " postgresql://user:password@host:port/name");
  }

  /** Omits {@code value}, which may hold a password. */
  @Override
  public String toString() {
    return kind.name();
  }
}
