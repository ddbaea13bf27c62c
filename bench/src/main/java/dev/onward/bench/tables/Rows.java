package dev.onward.bench.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.bench.harness.Database;
import dev.onward.bench.load.Bodies;
import dev.onward.bridges.table.OutboxSchema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A table of numbered small bodies, through plain JDBC. */
final class Rows {
  private static final int BATCH = 1_000;

  private final Connection connection;
  private final String table;

  Rows(Connection connection, String table) {
    this.connection = connection;
    this.table = table;
  }

  void create(OutboxSchema schema) throws SQLException {
    if (schema == OutboxSchema.SQLITE) {
      execute("PRAGMA journal_mode = WAL");
    }
    execute(schema.ddl());
    execute("CREATE TABLE orders (seq BIGINT PRIMARY KEY, topic TEXT, body TEXT)");
  }

  void fill(String topic, int count) throws SQLException {
    boolean numbered = table.equals("orders");
    String sql =
        "INSERT INTO "
            + table
            + (numbered ? " (topic, body, seq) VALUES (?, ?, ?)" : " (topic, body) VALUES (?, ?)");
    connection.setAutoCommit(false);
    try (PreparedStatement insert = connection.prepareStatement(sql)) {
      for (int n = 0; n < count; n++) {
        insert.setString(1, topic);
        insert.setString(2, new String(Bodies.SMALL.body(n), UTF_8));
        if (numbered) {
          insert.setLong(3, n);
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
    connection.setAutoCommit(true);
  }

  /** Reads a thousand rows, deletes exactly those in one commit, and so on to the end. */
  void readAndDelete(int count) throws SQLException {
    int read = 0;
    while (true) {
      List<String> keys = new ArrayList<>();
      try (Statement query = connection.createStatement();
          ResultSet rows =
              query.executeQuery(
                  "SELECT seq, topic, body FROM " + table + " ORDER BY seq LIMIT " + BATCH)) {
        while (rows.next()) {
          keys.add(rows.getString(1));
          read += rows.getString(3).isEmpty() ? 0 : 1;
        }
      }
      if (keys.isEmpty()) {
        break;
      }
      execute("DELETE FROM " + table + " WHERE seq IN (" + String.join(",", keys) + ")");
    }
    if (read != count) {
      throw new IllegalStateException("read " + read + " rows of " + count);
    }
  }

  long count() throws SQLException {
    return Database.number(connection, "SELECT count(*) FROM " + table);
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
