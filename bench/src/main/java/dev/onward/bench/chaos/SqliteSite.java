package dev.onward.bench.chaos;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;

/** One SQLite file that every process opens. */
record SqliteSite(Path file) implements Site {
  static final String PREFIX = "jdbc:sqlite:";

  @Override
  public String url(int node) {
    return directUrl();
  }

  @Override
  public String directUrl() {
    return PREFIX + file;
  }

  @Override
  public List<Fault> faults(Random random) {
    return List.of();
  }

  @Override
  public void checkFiles() throws SQLException {
    try (Connection connection = connect()) {
      String result = Site.value(connection, "PRAGMA integrity_check");
      if (!result.equals("ok")) {
        throw new SQLException("the file is damaged: " + result);
      }
    }
  }
}
