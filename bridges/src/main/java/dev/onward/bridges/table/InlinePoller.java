package dev.onward.bridges.table;

import dev.onward.Message;
import dev.onward.OnwardException;
import dev.onward.Parked;
import dev.onward.Retry;
import dev.onward.TooLargeException;
import dev.onward.bridges.Intake;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Takes each row in a transaction of Onward's, which locks it, publishes it to inline handlers, and
 * deletes or marks it. The row's own lock keeps nodes apart; the {@link Ledger} counts failures.
 */
final class InlinePoller implements Poller {
  /** With this many rows waiting to be tried again, it is an outage, and no more are taken. */
  private static final int MAX_FAILING = 10_000;

  private static final Duration LONGEST_PASS = Duration.ofSeconds(1);
  private static final Duration REFUSED_WAIT = Duration.ofMinutes(1);

  private final Database local;
  private final Database joined;
  private final Intake intake;
  private final TableSettings settings;
  private final Catalog catalog;
  private final Ledger ledger;
  private final Scan scan = new Scan(0);
  private Table table;

  /**
   * Prepares the polling.
   *
   * @param local the table's database, for bookkeeping
   * @param joined the same database, in transactions that a publish joins
   */
  InlinePoller(Database local, Intake intake, TableSettings settings, Database joined)
      throws SQLException {
    this.local = local;
    this.joined = joined;
    this.intake = intake;
    this.settings = settings;
    catalog = local.transaction(connection -> new Catalog(connection, settings));
    table = local.transaction(connection -> new Table(connection, catalog, settings));
    ledger = Ledger.open(local, catalog, settings);
    if (joined instanceof Enlisted other) {
      other.prove(local, ledger);
    }
  }

  @Override
  public Found poll() throws SQLException {
    Map<String, String> failing = local.transaction(ledger::entries);
    Set<String> absent = new HashSet<>(failing.keySet());
    List<Row> rows = local.transaction(connection -> due(connection, failing, absent));
    if (scan.whole()) {
      for (String fingerprint : absent) {
        local.transaction(connection -> forget(connection, fingerprint, failing));
      }
    }
    Set<String> heldKeys = new HashSet<>();
    boolean worked = false;
    long deadline = System.nanoTime() + LONGEST_PASS.toNanos();
    for (Row row : rows) {
      if (heldKeys.contains(row.key())) {
        continue;
      }
      Result result =
          take(row, Optional.ofNullable(failing.get(row.fingerprint())).map(Failure::parse));
      worked |= result != Result.NOT_OURS;
      if (result != Result.DONE && row.key() != null) {
        heldKeys.add(row.key());
      }
      if (System.nanoTime() - deadline > 0 || !intake.pause(Duration.ZERO)) {
        break;
      }
    }
    return worked || (rows.isEmpty() && !scan.whole() && failing.size() < MAX_FAILING)
        ? Found.ROWS
        : Found.NOTHING;
  }

  /** The first rows that wait neither for their next attempt nor behind a row of their key. */
  private List<Row> due(Connection connection, Map<String, String> failing, Set<String> absent)
      throws SQLException {
    table = new Table(connection, catalog, settings);
    long now = System.currentTimeMillis();
    Set<String> heldKeys = new HashSet<>();
    return table.first(
        connection,
        scan,
        row -> {
          String state = failing.get(row.fingerprint());
          absent.remove(row.fingerprint());
          Failure failure = state == null ? null : Failure.parse(state);
          boolean waits = failure == null ? failing.size() >= MAX_FAILING : failure.dueAt() > now;
          if (waits && row.key() != null && (failure == null || !failure.parked())) {
            heldKeys.add(row.key());
          }
          return !waits && !heldKeys.contains(row.key());
        });
  }

  private boolean forget(Connection connection, String fingerprint, Map<String, String> failing)
      throws SQLException {
    ledger.lock(connection);
    return Objects.equals(
            ledger.get(connection, fingerprint).orElse(null), failing.get(fingerprint))
        && ledger.remove(connection, fingerprint);
  }

  private enum Result {
    DONE,
    FAILED,
    /** Another node or the application has it, or has changed it. */
    NOT_OURS
  }

  private Result take(Row row, Optional<Failure> failure) throws SQLException {
    if (row.size() > intake.onward().operations().maxBody()) {
      String error =
          "the row is "
              + row.size()
              + " bytes as JSON, over the limit of a body; name fewer columns, or raise the limit";
      return failure.isPresent()
          ? park(row, failure.get(), Parked.Reason.INVALID, error)
          : fail(row, new TooLargeException(error), Retry.DEFAULT.maxAttempts(1));
    }
    if (failure.isPresent() && settings.retry().exhaustedBy(failure.get().count())) {
      return park(
          row,
          failure.get(),
          Parked.Reason.EXHAUSTED,
          "the row failed " + failure.get().count() + " times: " + failure.get().error());
    }
    AtomicBoolean began = new AtomicBoolean();
    try {
      joined.transaction(connection -> {
        began.set(lock(connection, row, failure));
        if (began.get()) {
          retire(connection, row, failure);
          intake.onward().publish(row.describe(Message.to(settings.topic()).bytes(row.body())));
        }
        return true;
      });
    } catch (SQLException
        | RuntimeException
        | AssertionError
        | LinkageError
        | StackOverflowError e) {
      if (!began.get()) {
        throw e;
      }
      return fail(row, e, settings.retry());
    }
    if (!began.get()) {
      return Result.NOT_OURS;
    }
    intake.published(1);
    return Result.DONE;
  }

  /** Locks the row, and returns whether it and its record of failures are as they were read. */
  private boolean lock(Connection connection, Row row, Optional<Failure> failure)
      throws SQLException {
    return !table.lock(connection, List.of(row)).isEmpty()
        && ledger.get(connection, row.fingerprint()).map(Failure::parse).equals(failure);
  }

  private void retire(Connection connection, Row row, Optional<Failure> failure)
      throws SQLException {
    table.retire(connection, List.of(row));
    if (failure.isPresent()) {
      ledger.remove(connection, row.fingerprint());
    }
  }

  private Result fail(Row row, Throwable thrown, Retry retry) throws SQLException {
    local.transaction(connection -> {
      ledger.lock(connection);
      Failure before =
          ledger.get(connection, row.fingerprint()).map(Failure::parse).orElseGet(Failure::none);
      return ledger.put(
          connection,
          row.fingerprint(),
          before.again(thrown, retry, System.currentTimeMillis()).format());
    });
    return Result.FAILED;
  }

  private Result park(Row row, Failure failure, Parked.Reason reason, String error)
      throws SQLException {
    Optional<Failure> known = Optional.of(failure);
    // Once this has had the lock, no node is running the row and none will start to.
    if (!local.transaction(connection -> lock(connection, row, known))) {
      return Result.NOT_OURS;
    }
    if (!failure.parked()) {
      intake.park(row.incoming(settings.topic(), failure.token()), reason, error);
    }
    try {
      return local.transaction(connection -> {
        if (!lock(connection, row, known)) {
          return Result.NOT_OURS;
        }
        retire(connection, row, known);
        return Result.DONE;
      });
    } catch (SQLException | OnwardException e) {
      if (!catalog.dialect.refusedRow(e)) {
        throw e;
      }
      Failure later = failure.parkedUntil(System.currentTimeMillis() + REFUSED_WAIT.toMillis());
      local.transaction(connection -> ledger.put(connection, row.fingerprint(), later.format()));
      return Result.DONE;
    }
  }
}
