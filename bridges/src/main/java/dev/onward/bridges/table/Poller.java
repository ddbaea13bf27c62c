package dev.onward.bridges.table;

import dev.onward.bridges.Intake;
import java.sql.SQLException;

/** One look at a table. */
@FunctionalInterface
interface Poller {
  /** What a look found. */
  enum Found {
    /** Rows, and more may be waiting. */
    ROWS,
    NOTHING,
    /** Rows that another node finished first. */
    RIVAL
  }

  Found poll() throws SQLException;

  /** Prepares the polling of a database. */
  @FunctionalInterface
  interface Factory {
    Poller open(Database database, Intake intake) throws SQLException;
  }
}
