package dev.onward.bridges.table;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds a table and its columns by the names that a user gave. Only the database's own spelling,
 * quoted, ever reaches a statement.
 */
final class Catalog {
  final Dialect dialect;

  /** The table's name as the database spells it. */
  final String name;

  private final String quote;
  private final String prefix;
  private final List<String> primaryKey;
  private final String selectList;

  Catalog(Connection connection, TableSettings settings) throws SQLException {
    String wantedSchema = settings.schema();
    DatabaseMetaData meta = connection.getMetaData();
    dialect = Dialect.of(connection);
    // SQLite takes an unknown name in double quotes for text.
    quote = dialect == Dialect.SQLITE ? "`" : meta.getIdentifierQuoteString();
    String catalog = connection.getCatalog();
    String schema = connection.getSchema();
    if (wantedSchema != null && dialect == Dialect.MYSQL) {
      catalog = match("schema", wantedSchema, names(meta.getCatalogs(), "TABLE_CAT"));
    } else if (wantedSchema != null) {
      schema = match("schema", wantedSchema, names(meta.getSchemas(), "TABLE_SCHEM"));
    }
    String owner = dialect == Dialect.MYSQL ? catalog : schema;
    prefix = owner == null ? "" : quote(owner) + ".";
    String pattern = schema == null ? null : escapePattern(meta, schema);
    name =
        match(
            "table",
            settings.table(),
            names(meta.getTables(catalog, pattern, "%", null), "TABLE_NAME"));
    primaryKey =
        dialect == Dialect.SQLITE
            ? sqliteKey(connection)
            : key(meta.getPrimaryKeys(catalog, schema, name));
    if (primaryKey.isEmpty()) {
      throw new InvalidException("table " + Limits.quote(name) + " has no primary key; add one");
    }
    // The user may have privileges on the configured columns only. SQLite has no privileges.
    selectList =
        settings.columns().isEmpty() || dialect == Dialect.SQLITE
            ? "*"
            : listUsedColumns(
                settings,
                names(
                    meta.getColumns(catalog, pattern, escapePattern(meta, name), "%"),
                    "COLUMN_NAME"));
  }

  private String listUsedColumns(TableSettings settings, List<String> columnNames) {
    return Stream.concat(primaryKey.stream(), settings.getReferencedColumns().stream())
        .map(column -> quote(match("column", column, columnNames)))
        .distinct()
        .collect(Collectors.joining(", "));
  }

  private static String escapePattern(DatabaseMetaData meta, String identifier)
      throws SQLException {
    return identifier.replaceAll(
        "[_%\\\\]", Matcher.quoteReplacement(meta.getSearchStringEscape()) + "$0");
  }

  /** A table of the same schema, as it stands in a statement. */
  String qualified(String table) {
    return prefix + quote(table);
  }

  /** Onward's own table of this name, in the same schema and in the database's usual case. */
  String beside(String table) {
    return prefix + table;
  }

  List<String> primaryKey() {
    return primaryKey;
  }

  /** The columns that the source uses, as they are now, by name and in order. */
  Map<String, Column> columns(Connection connection) throws SQLException {
    Map<String, Column> columns = new LinkedHashMap<>();
    try (Statement statement = connection.createStatement();
        ResultSet none =
            statement.executeQuery(
                "SELECT " + selectList + " FROM " + qualified(name) + " WHERE 1 = 0")) {
      ResultSetMetaData meta = none.getMetaData();
      for (int i = 1; i <= meta.getColumnCount(); i++) {
        columns.put(
            meta.getColumnName(i), Column.of(dialect, meta, i, quote(meta.getColumnName(i))));
      }
    }
    return columns;
  }

  /** The name itself, or else the only one that differs from it in letter case alone. */
  static String match(String what, String wanted, Collection<String> names) {
    List<String> alike = names.stream().filter(wanted::equalsIgnoreCase).toList();
    if (alike.contains(wanted) || alike.size() == 1) {
      return alike.size() == 1 ? alike.get(0) : wanted;
    }
    if (alike.isEmpty()) {
      String remedy =
          what.equals("table") && wanted.contains(".")
              ? "give its schema in the field schema"
              : "check its spelling, and that this user may read it";
      throw new InvalidException(
          "there is no " + what + " " + Limits.quote(wanted) + "; " + remedy);
    }
    throw new InvalidException(
        what
            + " "
            + Limits.quote(wanted)
            + " could be any of "
            + alike
            + "; match the letter case");
  }

  private String quote(String identifier) {
    return quote + identifier.replace(quote, quote + quote) + quote;
  }

  private static List<String> names(ResultSet rows, String column) throws SQLException {
    try (rows) {
      List<String> names = new ArrayList<>();
      while (rows.next()) {
        names.add(rows.getString(column));
      }
      return names;
    }
  }

  private static List<String> key(ResultSet rows) throws SQLException {
    try (rows) {
      SortedMap<Integer, String> key = new TreeMap<>();
      while (rows.next()) {
        key.put(rows.getInt("KEY_SEQ"), rows.getString("COLUMN_NAME"));
      }
      return List.copyOf(key.values());
    }
  }

  /** The driver finds a key by matching patterns in the table's DDL, which odd names defeat. */
  private List<String> sqliteKey(Connection connection) throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk")) {
      query.setString(1, name);
      return names(query.executeQuery(), "name");
    }
  }
}
