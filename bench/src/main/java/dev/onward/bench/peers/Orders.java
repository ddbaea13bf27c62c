package dev.onward.bench.peers;

import dev.onward.bench.load.Bodies;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** The business table that a live publisher's transaction also writes. */
final class Orders {
  static final String TABLE = "CREATE TABLE orders (id bigint PRIMARY KEY, amount bigint NOT NULL)";
  static final String INSERT = "INSERT INTO orders VALUES (?, 100)";

  private Orders() {}

  static void insert(Connection connection, byte[] body) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
      insert.setLong(1, Bodies.number(body));
      insert.executeUpdate();
    }
  }
}
