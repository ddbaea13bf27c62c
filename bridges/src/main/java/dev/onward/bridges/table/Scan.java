package dev.onward.bridges.table;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Reads the first rows of a query, again and again, and no more of them than fit in memory. */
final class Scan {
  private static final int MAX_ROWS = 4_000;
  private static final int MAX_BYTES = 8 << 20;
  private static final int FETCH_ROWS = 250;

  /** Makes a value of the current row, or null to pass it by. */
  @FunctionalInterface
  interface Reader<T> {
    @Nullable T read(ResultSet row) throws SQLException;
  }

  // Starts small and doubles, because drivers hold whole rows before their size can be known.
  private int rows = 32;
  private int passed;
  private boolean whole;

  /** A scan that expects to pass this many rows by. */
  Scan(int passed) {
    this.passed = passed;
  }

  <T> List<T> read(
      Connection connection,
      String query,
      List<Object> values,
      Reader<T> reader,
      ToIntFunction<T> size)
      throws SQLException {
    int limit = rows + passed * 2;
    List<T> batch = new ArrayList<>();
    long bytes = 0;
    int seen = 0;
    Dialect dialect = Dialect.of(connection);
    try (PreparedStatement statement =
        dialect.prepare(connection, query + dialect.limit(limit), values)) {
      statement.setMaxRows(limit);
      statement.setFetchSize(Math.min(limit, FETCH_ROWS));
      try (ResultSet result = statement.executeQuery()) {
        while (bytes < MAX_BYTES && batch.size() < rows && result.next()) {
          seen++;
          T value = reader.read(result);
          if (value != null) {
            batch.add(value);
            bytes += size.applyAsInt(value);
          }
        }
      }
    }
    whole = bytes < MAX_BYTES && batch.size() < rows && seen < limit;
    passed = seen - batch.size();
    if (bytes >= MAX_BYTES) {
      rows = batch.size();
    } else if (batch.size() == rows) {
      rows = Math.min(MAX_ROWS, rows * 2);
    }
    return batch;
  }

  /** Whether the last read saw every row of its query. */
  boolean whole() {
    return whole;
  }
}
