package dev.onward.bench.chaos;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;

/** Where the store lives, and what can go wrong with it there. */
interface Site extends AutoCloseable {
  /** The URL that the node in this place of the cluster uses. */
  String url(int node);

  /** A URL that no proxy disturbs. */
  String directUrl();

  /** The faults that only this kind of store has. */
  List<Fault> faults(Random random);

  /** Stops the database, if it has a process, with no chance to sync. */
  default void crash() {}

  /** Starts the database, if it has a process that is not running. */
  default void revive() {}

  /** Throws if the database finds its own files damaged. */
  default void checkFiles() throws SQLException {}

  @Override
  default void close() throws IOException {}

  default Connection connect() throws SQLException {
    return DriverManager.getConnection(directUrl());
  }

  /** The first value that a query gives. */
  static String value(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getString(1);
    }
  }
}
