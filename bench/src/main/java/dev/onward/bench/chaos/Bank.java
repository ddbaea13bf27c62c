package dev.onward.bench.chaos;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Two accounts, and a record of each transfer that has no constraint to stop a double. */
final class Bank {
  private Bank() {}

  /** The transfers in the order of their commits, and what the accounts hold. */
  record Books(List<Numbered> transfers, long from, long to) {}

  static void open(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE account (id int PRIMARY KEY, balance bigint, moves bigint)");
      statement.execute("CREATE TABLE transfer (turn bigint, stream int, number int)");
      statement.execute("INSERT INTO account VALUES (1, 0, 0), (2, 0, 0)");
    }
  }

  static void transfer(Connection connection, Numbered transfer) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      String move = "UPDATE account SET moves = moves + 1, balance = balance ";
      statement.execute(move + "- " + transfer.amount() + " WHERE id = 1");
      statement.execute(move + "+ " + transfer.amount() + " WHERE id = 2");
      statement.execute(
          "INSERT INTO transfer SELECT moves, %d, %d FROM account WHERE id = 1"
              .formatted(transfer.stream(), transfer.number()));
    }
  }

  static Books books(Connection connection) throws SQLException {
    List<Numbered> transfers = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery("SELECT stream, number FROM transfer ORDER BY turn")) {
      while (rows.next()) {
        transfers.add(new Numbered(rows.getInt(1), rows.getInt(2)));
      }
    }
    String balance = "SELECT balance FROM account WHERE id = ";
    return new Books(
        transfers,
        Long.parseLong(Site.value(connection, balance + 1)),
        Long.parseLong(Site.value(connection, balance + 2)));
  }
}
