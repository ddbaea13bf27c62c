package dev.onward.bridges.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.OnwardException;
import dev.onward.bridges.Intake;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * A polled table's entries in {@code onward_poll}, which lives beside it so that they commit with
 * the deleting or marking of its rows.
 *
 * <p>Nothing in a row, or in Onward's own database, can tell a row that was marked and then reset
 * from one whose marking was lost in a crash. An entry that goes with the mark can.
 */
final class Ledger {
  /** The entry that always exists, and that nodes lock. */
  private static final String HEAD = "claims";

  private final String table;
  private final String source;
  private final String longText;

  private Ledger(Catalog catalog, TableSettings settings) {
    table = catalog.beside("onward_poll");
    longText = catalog.dialect.longText;
    // Not the source's name: a renamed source, or a second one on the same rows, carries on.
    TableSettings.Mark mark = settings.mark();
    String rows =
        mark == null
            ? ""
            : mark.column().toLowerCase(Locale.ROOT)
                + "="
                + (mark.from() == null ? "" : mark.from().asString());
    source = Intake.digest((catalog.name + "\n" + rows).getBytes(UTF_8));
  }

  /** Makes the table and the head entry if they are missing. Other nodes may be doing the same. */
  static Ledger open(Database database, Catalog catalog, TableSettings settings)
      throws SQLException {
    Ledger ledger = new Ledger(catalog, settings);
    if (!ledger.isReadable(database)) {
      ledger.create(database);
    }
    if (!ledger.hasHead(database)) {
      ledger.addHead(database);
    }
    return ledger;
  }

  private boolean isReadable(Database database) {
    try {
      hasHead(database);
      return true;
    } catch (SQLException | OnwardException missing) {
      return false;
    }
  }

  private boolean hasHead(Database database) throws SQLException {
    return database.transaction(connection -> get(connection, HEAD).isPresent());
  }

  /** Never an update: a head that another node has just added may hold its claims already. */
  private void addHead(Database database) throws SQLException {
    try {
      database.transaction(connection -> insert(connection, HEAD, ""));
    } catch (SQLException | OnwardException e) {
      if (!hasHead(database)) {
        throw e;
      }
    }
  }

  private void create(Database database) {
    String ddl =
        "CREATE TABLE "
            + table
            + " (source VARCHAR(64) NOT NULL, entry VARCHAR(64) NOT NULL, state "
            + longText
            + ", PRIMARY KEY (source, entry))";
    try {
      database.transaction(connection -> Database.execute(connection, ddl));
    } catch (SQLException | OnwardException e) {
      if (!isReadable(database)) {
        throw new OnwardException(
            "onward_poll cannot be read or made; have its owner run "
                + ddl
                + " and grant SELECT, INSERT, UPDATE and DELETE on it",
            e);
      }
    }
  }

  /** A short name that is never used twice. */
  static String token() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  /** Waits for other nodes to end their transactions here. In SQLite it takes the write lock. */
  void lock(Connection connection) throws SQLException {
    Database.update(connection, "UPDATE " + table + " SET state = state" + where(), source, HEAD);
  }

  /** The rows that are on their way to Onward: a token for each fingerprint. */
  Map<String, String> claims(Connection connection) throws SQLException {
    String state =
        get(connection, HEAD)
            .orElseThrow(() ->
                new OnwardException(
                    "the source's entry in onward_poll was deleted; it is made again"));
    Map<String, String> claims = new HashMap<>();
    for (String line : state.lines().toList()) {
      String[] words = line.split(" ", -1);
      Arrays.stream(words, 1, words.length)
          .forEach(fingerprint -> claims.put(fingerprint, words[0]));
    }
    return claims;
  }

  /** Replaces the claims, as a line for each token: the token, and then its fingerprints. */
  void claims(Connection connection, Map<String, String> claims) throws SQLException {
    Map<String, StringBuilder> lines = new HashMap<>();
    claims.forEach((fingerprint, token) ->
        lines
            .computeIfAbsent(token, first -> new StringBuilder(first))
            .append(' ')
            .append(fingerprint));
    put(connection, HEAD, String.join("\n", lines.values()));
  }

  Optional<String> get(Connection connection, String entry) throws SQLException {
    return Optional.ofNullable(select(connection, " = ?", entry).get(entry));
  }

  /** Every entry but the head. */
  Map<String, String> entries(Connection connection) throws SQLException {
    return select(connection, " <> ?", HEAD);
  }

  /** Creates or replaces an entry, and returns whether it is new. */
  boolean put(Connection connection, String entry, String state) throws SQLException {
    if (get(connection, entry).isPresent()) {
      Database.update(
          connection, "UPDATE " + table + " SET state = ?" + where(), state, source, entry);
      return false;
    }
    insert(connection, entry, state);
    return true;
  }

  private int insert(Connection connection, String entry, String state) throws SQLException {
    return Database.update(
        connection,
        "INSERT INTO " + table + " (source, entry, state) VALUES (?, ?, ?)",
        source,
        entry,
        state);
  }

  /** Deletes an entry, and returns whether there was one. */
  boolean remove(Connection connection, String entry) throws SQLException {
    return Database.update(connection, "DELETE FROM " + table + where(), source, entry) > 0;
  }

  private Map<String, String> select(Connection connection, String comparison, String entry)
      throws SQLException {
    Map<String, String> entries = new HashMap<>();
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT entry, state FROM " + table + " WHERE source = ? AND entry" + comparison)) {
      query.setString(1, source);
      query.setString(2, entry);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          entries.put(rows.getString(1), Objects.toString(rows.getString(2), ""));
        }
      }
    }
    return entries;
  }

  private static String where() {
    return " WHERE source = ? AND entry = ?";
  }
}
