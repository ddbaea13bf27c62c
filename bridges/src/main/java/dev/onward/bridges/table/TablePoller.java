package dev.onward.bridges.table;

import static java.util.Objects.requireNonNull;

import dev.onward.Limits;
import dev.onward.OnwardException;
import dev.onward.bridges.Incoming;
import dev.onward.bridges.Intake;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls a table in three steps, with no lock held from one to the next.
 *
 * <ol>
 *   <li>Claim: give each of the first rows a token in the {@link Ledger}, unless it has one.
 *   <li>Store the rows, each under an idempotency key made of its token.
 *   <li>Retire: delete or mark the rows that are unchanged, and drop their claims in that commit.
 * </ol>
 *
 * <p>After a crash, or on a second node, a row still has its token and is recognised. A row that
 * was reset has lost it, and is a new message. A row that changed takes over the token of its last
 * version, so that a slow node cannot store that one afterwards; if it is stored already, the new
 * version is refused, and gets a token of its own.
 */
final class TablePoller implements Poller {
  private static final Logger log = LoggerFactory.getLogger(TableSource.class);

  /** In place of the token of a row that is stored, and was locked or refused to be retired. */
  private static final String STORED = "stored";

  private static final int MAX_STORED = 10_000;

  private final Database database;
  private final Intake intake;
  private final TableSettings settings;
  private final Catalog catalog;
  private final Ledger ledger;
  private final Scan scan = new Scan(0);
  private Table table;
  private boolean busy;
  private long nextLeftoversAt = System.nanoTime();
  private String refusal = "";

  /**
   * What the first step gives.
   *
   * @param fresh the rows to store
   * @param leftovers rows that are stored already
   * @param claims the token of each
   */
  private record Batch(List<Row> fresh, List<Row> leftovers, Map<String, String> claims) {
    String token(Row row) {
      return requireNonNull(claims.get(row.fingerprint()));
    }
  }

  /** Takes the third step for each part that the second has finished. */
  private final class Storing implements Intake.Listener<SQLException> {
    private final Batch batch;

    /** Whether this node was ahead of the others with any row. */
    boolean first;

    Storing(Batch batch) {
      this.batch = batch;
    }

    @Override
    public void stored(int from, int to) throws SQLException {
      first |= retire(batch.fresh().subList(from, to), batch.claims());
    }

    /**
     * Another version is stored under the row's token. If the row is still claimed, it is newer.
     */
    @Override
    public Optional<Incoming> conflict(Incoming incoming, Runnable park) throws SQLException {
      Row row =
          batch.fresh().stream()
              .filter(each -> Arrays.equals(each.body(), incoming.body()))
              .filter(each -> each.identity(batch.token(each)).equals(incoming.identity()))
              .findFirst()
              .orElseThrow();
      Optional<String> token = database.transaction(connection -> claimAfresh(connection, row));
      // A token that the ledger lacks keeps the row from being retired.
      batch.claims().put(row.fingerprint(), token.orElseGet(Ledger::token));
      return token.map(fresh -> row.incoming(settings.topic(), fresh));
    }

    private Optional<String> claimAfresh(Connection connection, Row row) throws SQLException {
      ledger.lock(connection);
      Map<String, String> claims = ledger.claims(connection);
      if (claims.replace(row.fingerprint(), batch.token(row), Ledger.token())) {
        ledger.claims(connection, claims);
      }
      return Optional.ofNullable(claims.get(row.fingerprint()))
          .filter(token -> !token.equals(STORED));
    }
  }

  TablePoller(Database database, Intake intake, TableSettings settings) throws SQLException {
    this.database = database;
    this.intake = intake;
    this.settings = settings;
    catalog = database.transaction(connection -> new Catalog(connection, settings));
    table = database.transaction(connection -> new Table(connection, catalog, settings));
    ledger = Ledger.open(database, catalog, settings);
  }

  @Override
  public Found poll() throws SQLException {
    if (!busy
        && database.transaction(
            connection -> !table.hasWaiting(connection) && ledger.claims(connection).isEmpty())) {
      return Found.NOTHING;
    }
    Batch batch = database.transaction(this::claim);
    busy = !scan.whole();
    Storing storing = new Storing(batch);
    intake.store(
        batch.fresh().stream()
            .map(row -> row.incoming(settings.topic(), batch.token(row)))
            .toList(),
        storing);
    if (!batch.leftovers().isEmpty() && System.nanoTime() - nextLeftoversAt >= 0) {
      long start = System.nanoTime();
      retire(batch.leftovers(), batch.claims());
      // Rows that will not go get a tenth of the time at most.
      nextLeftoversAt = System.nanoTime() + 9 * (System.nanoTime() - start);
    }
    if (batch.claims().size() - batch.fresh().size() > MAX_STORED) {
      throw new OnwardException(
          "over "
              + MAX_STORED
              + " rows are stored, and cannot be deleted or marked; "
              + (refusal.isEmpty() ? "end the transaction that locks them" : refusal));
    }
    if (batch.fresh().isEmpty()) {
      return busy ? Found.ROWS : Found.NOTHING;
    }
    return storing.first ? Found.ROWS : Found.RIVAL;
  }

  private Batch claim(Connection connection) throws SQLException {
    ledger.lock(connection);
    // A column may have been added, and a row that is deleted without it has lost it.
    table = new Table(connection, catalog, settings);
    Map<String, String> before = ledger.claims(connection);
    Map<String, String> unseen = new HashMap<>(before);
    Map<String, String> inFlight = new HashMap<>();
    before.forEach((fingerprint, held) -> {
      if (!held.equals(STORED)) {
        inFlight.put(Row.place(fingerprint), fingerprint);
      }
    });
    Map<String, String> claims = new HashMap<>();
    List<Row> leftovers = new ArrayList<>();
    String token = Ledger.token();
    List<Row> fresh =
        table.first(
            connection,
            scan,
            row -> {
              String own = row.fingerprint();
              String last =
                  before.containsKey(own) ? own : inFlight.getOrDefault(Row.place(own), own);
              String held = before.getOrDefault(last, token);
              unseen.remove(last);
              claims.put(own, held);
              if (held.equals(STORED)) {
                leftovers.add(row.withoutBody());
              }
              return !held.equals(STORED);
            });
    // Only a look at every row shows that a claim's row is gone.
    if (!scan.whole()) {
      claims.putAll(unseen);
    }
    if (!claims.equals(before)) {
      ledger.claims(connection, claims);
    }
    return new Batch(fresh, leftovers, claims);
  }

  /** Returns whether any of the rows was still this node's to retire. */
  private boolean retire(List<Row> rows, Map<String, String> tokens) throws SQLException {
    try {
      return !rows.isEmpty()
          && database.transaction(connection -> retire(connection, rows, tokens, true));
    } catch (SQLException | OnwardException e) {
      if (!catalog.dialect.refusedRow(e)) {
        throw e;
      }
      if (rows.size() > 1) {
        retire(rows.subList(0, rows.size() / 2), tokens);
        retire(rows.subList(rows.size() / 2, rows.size()), tokens);
        return true;
      }
      if (refusal.isEmpty()) {
        refusal = "the database said " + Limits.quote(String.valueOf(e.getMessage()));
        log.warn(
            "Source \"{}\" stored a row, and keeps trying to delete or mark it: {}",
            intake.name(),
            refusal);
      }
      return database.transaction(connection -> retire(connection, rows, tokens, false));
    }
  }

  private boolean retire(
      Connection connection, List<Row> rows, Map<String, String> tokens, boolean attempt)
      throws SQLException {
    ledger.lock(connection);
    Map<String, String> claims = ledger.claims(connection);
    // A row whose claim has gone was retired by another node, and may have been reset since.
    List<Row> ours =
        rows.stream()
            .filter(
                row -> Objects.equals(claims.get(row.fingerprint()), tokens.get(row.fingerprint())))
            .toList();
    List<Row> locked = attempt ? table.lock(connection, ours) : List.of();
    table.retire(connection, locked);
    Map<String, String> after = new HashMap<>(claims);
    locked.forEach(row -> after.remove(row.fingerprint()));
    List<Row> missed = ours.stream().filter(row -> after.containsKey(row.fingerprint())).toList();
    missed.forEach(row -> after.remove(row.fingerprint()));
    table
        .stillWaiting(connection, missed, claims.size())
        .forEach(fingerprint -> after.put(fingerprint, STORED));
    if (!after.equals(claims)) {
      ledger.claims(connection, after);
    }
    return !ours.isEmpty();
  }
}
