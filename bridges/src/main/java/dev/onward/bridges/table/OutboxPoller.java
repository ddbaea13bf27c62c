package dev.onward.bridges.table;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import dev.onward.bridges.Incoming;
import dev.onward.bridges.Intake;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Drains an outbox: reads its first rows, stores them, and deletes exactly those.
 *
 * <p>It holds no lock meanwhile. Every node stores from the front, in order, and each row has its
 * own idempotency key, so a second node or a second try can neither repeat nor overtake a row.
 */
final class OutboxPoller implements Poller {
  private final Database database;
  private final Intake intake;
  private final Scan scan = new Scan(0);

  OutboxPoller(Database database, Intake intake) {
    this.database = database;
    this.intake = intake;
  }

  @Override
  public Found poll() throws SQLException {
    List<OutboxRow> rows = database.transaction(this::read);
    if (rows.isEmpty()) {
      return Found.NOTHING;
    }
    List<Incoming> batch = new ArrayList<>(rows.size());
    List<OutboxRow> valid = new ArrayList<>(rows.size());
    List<OutboxRow> parked = new ArrayList<>();
    for (OutboxRow row : rows) {
      try {
        batch.add(row.incoming());
        valid.add(row);
      } catch (InvalidException e) {
        intake.park(row.malformed(), String.valueOf(e.getMessage()));
        parked.add(row);
      }
    }
    AtomicInteger deleted = new AtomicInteger(parked.isEmpty() ? 0 : delete(parked));
    intake.store(batch, (from, to) -> deleted.addAndGet(delete(valid.subList(from, to))));
    return deleted.get() == 0 ? Found.RIVAL : Found.ROWS;
  }

  private List<OutboxRow> read(Connection connection) throws SQLException {
    try {
      return scan.read(connection, OutboxRow.SELECT, List.of(), OutboxRow::new, OutboxRow::size);
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("42")
          || String.valueOf(e.getMessage()).contains("no such")) {
        throw new OnwardException(
            "onward_outbox cannot be read; make it with the DDL for an outbox in another database,"
                + " and grant SELECT and DELETE on it",
            e);
      }
      throw e;
    }
  }

  private int delete(List<OutboxRow> rows) throws SQLException {
    return database.transaction(connection -> delete(connection, rows));
  }

  /** Names {@code uid} too, since the table may have been made again with the same numbers. */
  private static int delete(Connection connection, List<OutboxRow> rows) throws SQLException {
    Dialect dialect = Dialect.of(connection);
    int deleted = 0;
    for (List<OutboxRow> chunk : Table.chunks(rows, 500)) {
      String sql =
          dialect.deleteNumbered(
                  "onward_outbox", "seq", chunk.stream().map(row -> row.seq).toList())
              + " AND uid IN (?"
              + ", ?".repeat(chunk.size() - 1)
              + ")";
      deleted +=
          Database.update(
              connection, sql, chunk.stream().map(row -> row.uid).toArray(String[]::new));
    }
    return deleted;
  }
}
