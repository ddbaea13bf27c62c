package dev.onward.bridges.table;

import static java.util.Objects.requireNonNull;

import dev.onward.OnwardException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The statements on a polled table, for the columns that it had when this was made. */
final class Table {
  private final Dialect dialect;
  private final String name;
  private final Map<String, Column> columns;
  private final List<Column> primaryKey;
  private final RowFormat format;
  private final String order;
  private final String waiting;
  private final String retire;
  private final boolean avoidsLists;
  private final List<Object> waitingValues = new ArrayList<>();
  private final List<Object> retireValues = new ArrayList<>();

  Table(Connection connection, Catalog catalog, TableSettings settings) throws SQLException {
    dialect = catalog.dialect;
    name = catalog.qualified(catalog.name);
    columns = catalog.columns(connection);
    primaryKey = columns(catalog.primaryKey());
    format =
        new RowFormat(
            dialect,
            columns(settings.columns().isEmpty() ? columns.keySet() : settings.columns()),
            primaryKey,
            settings.keyColumn() == null ? null : column(settings.keyColumn()));
    // Qualified, or the names would mean the selected text and not the columns.
    order =
        Stream.concat(columns(settings.orderBy()).stream(), primaryKey.stream())
            .distinct()
            .map(column -> name + "." + column.quoted())
            .collect(Collectors.joining(", ", " ORDER BY ", ""));
    TableSettings.Mark mark = settings.mark();
    avoidsLists = mark == null && dialect.mayScanForList();
    if (mark == null) {
      waiting = "1 = 1";
      retire = "DELETE FROM " + name;
      return;
    }
    Column column = column(mark.column());
    if (mark.from() != null) {
      waitingValues.add(column.accept("mark.from", mark.from(), dialect));
    }
    if (mark.to() != null) {
      retireValues.add(column.accept("mark.to", mark.to(), dialect));
    }
    waiting = column.quoted() + (mark.from() == null ? " IS NULL" : " = ?");
    retire =
        "UPDATE "
            + name
            + dialect.byKey()
            + " SET "
            + column.quoted()
            + (mark.to() == null ? " = CURRENT_TIMESTAMP" : " = ?");
  }

  private List<Column> columns(Collection<String> names) {
    return names.stream().map(this::column).distinct().toList();
  }

  private Column column(String wanted) {
    return requireNonNull(columns.get(Catalog.match("column", wanted, columns.keySet())));
  }

  /** Whether any row waits. It takes no lock and writes nothing. */
  boolean hasWaiting(Connection connection) throws SQLException {
    String sql = "SELECT 1 FROM " + name + " WHERE " + waiting + dialect.limit(1);
    try (PreparedStatement query = dialect.prepare(connection, sql, waitingValues)) {
      query.setMaxRows(1);
      try (ResultSet rows = query.executeQuery()) {
        return rows.next();
      }
    }
  }

  /** The first waiting rows that the filter wants. It takes no lock. */
  List<Row> first(Connection connection, Scan scan, Predicate<Row> filter) throws SQLException {
    String sql = "SELECT " + format.selectList() + " FROM " + name + " WHERE " + waiting + order;
    Scan.Reader<Row> reader =
        result -> {
          Row row = format.read(result);
          return filter.test(row) ? row : null;
        };
    return dialect.inUtc(connection, utc -> scan.read(utc, sql, waitingValues, reader, Row::size));
  }

  /** Locks those of the rows that still wait, are as they were read, and are held by nobody. */
  List<Row> lock(Connection connection, List<Row> rows) throws SQLException {
    return unchanged(connection, rows, dialect.locking());
  }

  /**
   * The fingerprints of those of the rows that still wait and are as they were read.
   *
   * @param depth how far into the table they were found
   */
  Set<String> stillWaiting(Connection connection, List<Row> rows, int depth) throws SQLException {
    Set<String> missing = rows.stream().map(Row::fingerprint).collect(Collectors.toSet());
    Set<String> found = new HashSet<>(missing);
    unchanged(connection, rows, "").forEach(row -> missing.remove(row.fingerprint()));
    if (!missing.isEmpty()) {
      // A key such as malformed text does not find its row again, though the row is there.
      first(
          connection,
          new Scan(depth),
          row -> {
            missing.remove(row.fingerprint());
            return false;
          });
    }
    found.removeAll(missing);
    return found;
  }

  private List<Row> unchanged(Connection connection, List<Row> rows, String locking)
      throws SQLException {
    return rows.isEmpty() ? rows : dialect.inUtc(connection, utc -> readAgain(utc, rows, locking));
  }

  private List<Row> readAgain(Connection connection, List<Row> rows, String locking)
      throws SQLException {
    Set<String> found = new HashSet<>();
    for (List<Row> chunk : chunks(rows)) {
      List<Object> values = new ArrayList<>(waitingValues);
      String from =
          " FROM " + name + dialect.byKey() + " WHERE " + waiting + " AND " + keys(chunk, values);
      try (PreparedStatement query =
              dialect.prepare(
                  connection, "SELECT " + format.selectList() + from + locking, values);
          ResultSet result = query.executeQuery()) {
        while (result.next()) {
          found.add(format.read(result).fingerprint());
        }
      }
    }
    return rows.stream().filter(row -> found.contains(row.fingerprint())).toList();
  }

  /** Deletes or marks rows that this transaction has locked. */
  void retire(Connection connection, List<Row> rows) throws SQLException {
    for (List<Row> chunk : chunks(rows)) {
      int count =
          avoidsLists ? deleteWithoutScan(connection, chunk) : retireTogether(connection, chunk);
      // Going on would take the same rows for ever, or delete rows that were never read.
      if (count != chunk.size()) {
        throw new OnwardException(
            "deleting or marking "
                + chunk.size()
                + " rows changed "
                + count
                + ", so it was undone; check the table's triggers, rules and row security");
      }
    }
    if (!rows.isEmpty()) {
      checkRetired(connection, rows.get(0));
    }
  }

  private int retireTogether(Connection connection, List<Row> rows) throws SQLException {
    List<Object> values = new ArrayList<>(retireValues);
    try (PreparedStatement update =
        dialect.prepare(connection, retire + " WHERE " + keys(rows, values), values)) {
      return update.executeUpdate();
    }
  }

  private int deleteWithoutScan(Connection connection, List<Row> rows) throws SQLException {
    Column key = primaryKey.get(0);
    List<Long> numbers =
        rows.stream().flatMap(row -> key.asLong(row.primaryKey().get(0)).stream()).toList();
    if (primaryKey.size() == 1 && numbers.size() == rows.size()) {
      return Database.update(connection, dialect.deleteNumbered(name, key.quoted(), numbers));
    }
    String sql = retire + " WHERE " + keys(rows.subList(0, 1), new ArrayList<>());
    try (PreparedStatement delete = connection.prepareStatement(sql)) {
      for (Row row : rows) {
        dialect.bind(delete, List.copyOf(row.primaryKey()));
        delete.addBatch();
      }
      return Dialect.rowsChanged(delete.executeBatch());
    }
  }

  /** Throws if a row that was just marked still waits, as when a trigger sets it back. */
  private void checkRetired(Connection connection, Row row) throws SQLException {
    List<Object> values = new ArrayList<>(waitingValues);
    String sql =
        "SELECT 1 FROM " + name + " WHERE " + waiting + " AND " + keys(List.of(row), values);
    try (PreparedStatement query = dialect.prepare(connection, sql, values);
        ResultSet result = query.executeQuery()) {
      if (result.next()) {
        throw new OnwardException(
            "a row still waits after it was deleted or marked; check mark.to and the table's triggers");
      }
    }
  }

  /** The condition that finds these rows. It adds its parameters to the values. */
  private String keys(List<Row> rows, List<Object> values) {
    // SQLite allows NULL in a primary key.
    if (primaryKey.size() == 1 && rows.stream().noneMatch(row -> row.primaryKey().contains(null))) {
      rows.forEach(row -> values.add(requireNonNull(row.primaryKey().get(0))));
      Column only = primaryKey.get(0);
      return only.quoted()
          + " IN ("
          + String.join(", ", Collections.nCopies(rows.size(), only.keyParameter()))
          + ")";
    }
    List<String> any = new ArrayList<>();
    for (Row row : rows) {
      List<String> all = new ArrayList<>();
      for (int i = 0; i < primaryKey.size(); i++) {
        Object value = row.primaryKey().get(i);
        Column column = primaryKey.get(i);
        all.add(column.quoted() + (value == null ? " IS NULL" : " = " + column.keyParameter()));
        if (value != null) {
          values.add(value);
        }
      }
      any.add(String.join(" AND ", all));
    }
    return "(" + String.join(" OR ", any) + ")";
  }

  private List<List<Row>> chunks(List<Row> rows) {
    return chunks(rows, primaryKey.size() == 1 ? 500 : 50);
  }

  static <T> List<List<T>> chunks(List<T> all, int size) {
    return IntStream.iterate(0, start -> start < all.size(), start -> start + size)
        .mapToObj(start -> all.subList(start, Math.min(all.size(), start + size)))
        .toList();
  }
}
