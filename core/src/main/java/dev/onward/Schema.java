package dev.onward;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The DDL of Onward's tables, for teams that apply it themselves. */
public enum Schema {
  SQLITE,
  POSTGRESQL;

  /** The version of the schema that this release reads and writes. */
  public static final int VERSION = 2;

  /** The statements that make every table in the current schema, each ending in a semicolon. */
  public String ddl() {
    return readScript(1) + "\n" + migration(1);
  }

  /**
   * The statements that bring the tables of an earlier schema version to {@link #VERSION}. Run them
   * in one transaction.
   */
  public String migration(int fromVersion) {
    if (fromVersion < 1 || fromVersion >= VERSION) {
      throw new InvalidException(
          "fromVersion is "
              + fromVersion
              + "; give a schema version below "
              + VERSION
              + ", from 1");
    }
    return IntStream.rangeClosed(fromVersion + 1, VERSION)
        .mapToObj(this::readScript)
        .collect(Collectors.joining("\n"));
  }

  private String readScript(int version) {
    String resource = name().toLowerCase(Locale.ROOT) + "-" + version + ".sql";
    try (InputStream in = requireNonNull(Schema.class.getResourceAsStream(resource), resource)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String checkName(String name) {
    if (!name.matches("[a-z_][a-z0-9_]{0,62}")) {
      throw new InvalidException(
          "schema is " + Limits.quote(name) + "; use lower-case letters, digits and underscores");
    }
    return name;
  }
}
