package dev.onward.store;

import dev.onward.model.Decoder;
import dev.onward.model.Encoder;
import dev.onward.model.TextEncoding;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one transaction. Writes wait, in order, until a query or the end needs them.
 * They then go as batches and, on PostgreSQL, share a round trip with what follows.
 */
public final class Sql {
  private static final int MAX_PIPELINED = 24;

  /** Reads one row. */
  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** The answer to a query that shares the round trip of whatever is sent next. */
  public interface Later<T> {
    T get() throws SQLException;
  }

  /** A statement that waits, with the parameters of each run. A query has a reader, and one run. */
  private record Waiting(String sql, List<@Nullable Object[]> runs, @Nullable Row<?> reader) {}

  private final Database database;
  private final Connection connection;
  private final @Nullable Map<String, PreparedStatement> cache;
  private final List<Waiting> waiting = new ArrayList<>();
  private final Visibility visibility;
  private final long createdNanos = System.nanoTime();

  /** Which commits of other transactions a statement sees. */
  enum Visibility {
    /** All that precede the statement. */
    LATEST,
    /** All that precede the transaction. */
    SNAPSHOT,
    /** The transaction is a caller's, and its snapshot may have any age. */
    UNKNOWN
  }

  /** Statements are kept in the cache, if the connection has one. */
  Sql(
      Database database,
      Connection connection,
      @Nullable Map<String, PreparedStatement> cache,
      Visibility visibility) {
    this.database = database;
    this.connection = connection;
    this.cache = cache;
    this.visibility = visibility;
  }

  /** Whether it sees every commit from before {@code nanoTime}, a past {@link System#nanoTime}. */
  public boolean seesCommitsBefore(long nanoTime) {
    return visibility == Visibility.LATEST
        || (visibility == Visibility.SNAPSHOT && createdNanos - nanoTime > 0);
  }

  /**
   * Sends the statements that {@code writes} adds within a savepoint.
   *
   * @return the database's reason, if it refused a value and the statements were rolled back
   */
  public Optional<String> tryWrite(Runnable writes) throws SQLException {
    write("SAVEPOINT screened_write");
    flush();
    Optional<String> refusal = Optional.empty();
    try {
      writes.run();
      flush();
    } catch (SQLException e) {
      if (!database.isValueRefusal(e)) {
        throw e;
      }
      refusal = Optional.of(Database.reason(e));
      write("ROLLBACK TO SAVEPOINT screened_write");
    }
    write("RELEASE SAVEPOINT screened_write");
    return refusal;
  }

  /** Descriptive text as a text column can hold it. */
  String toStorable(String text) {
    return getTextEncoding().replaceUnmappable(text);
  }

  TextEncoding getTextEncoding() {
    return database.getTextEncoding();
  }

  /** Takes the append lock until the transaction ends. It comes before any subscription's. */
  public void lockLog() {
    database.lock(this, new long[] {0});
  }

  /** Takes these subscriptions' locks until the transaction ends. Call it once. */
  public void lock(Collection<Long> subscriptionIds) {
    database.lock(this, subscriptionIds.stream().mapToLong(id -> id).sorted().toArray());
  }

  /** Ties this transaction to a lease, and bounds how long it may sit idle. */
  public void joinLease(long token, Duration idleLimit) {
    database.joinLease(this, token, idleLimit);
  }

  /** Ends the transactions that are tied to a lease, so that a frozen node keeps no locks. */
  public void evictLease(long token) {
    database.evictLease(this, token);
  }

  void write(String sql, @Nullable Object... parameters) {
    if (waiting.isEmpty()
        || !waiting.get(waiting.size() - 1).sql().equals(sql)
        || sql.startsWith("SELECT")) {
      waiting.add(new Waiting(sql, new ArrayList<>(), null));
    }
    waiting.get(waiting.size() - 1).runs().add(parameters);
  }

  <T> Later<List<T>> later(String sql, Row<T> reader, @Nullable Object... parameters) {
    List<T> values = new ArrayList<>();
    Waiting query =
        new Waiting(
            sql, Collections.singletonList(parameters), row -> values.add(reader.read(row)));
    waiting.add(query);
    return () -> {
      if (waiting.contains(query)) {
        flush();
      }
      return values;
    };
  }

  <T> List<T> query(String sql, Row<T> reader, @Nullable Object... parameters) throws SQLException {
    return later(sql, reader, parameters).get();
  }

  <T> Optional<T> first(String sql, Row<T> reader, @Nullable Object... parameters)
      throws SQLException {
    return query(sql, reader, parameters).stream().findFirst();
  }

  /** The one number that a query gives, or the fallback for no row or NULL. */
  long number(String sql, long absent, @Nullable Object... parameters) throws SQLException {
    return first(sql, row -> orElse(row, 1, absent), parameters).orElse(absent);
  }

  /** Sends the statements that wait. */
  public void flush() throws SQLException {
    List<Waiting> all = List.copyOf(waiting);
    waiting.clear();
    int mostRuns = database.dialect == Dialect.POSTGRESQL ? MAX_PIPELINED : 1;
    List<Waiting> together = new ArrayList<>();
    for (Waiting each : all) {
      if (each.runs().size() > mostRuns) {
        execute(together);
        batch(each);
      } else {
        together.add(each);
      }
      if (mostRuns == 1) {
        execute(together);
      }
    }
    execute(together);
  }

  static long orElse(ResultSet row, int column, long absent) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? absent : value;
  }

  /** Reads bytes. SQLite's driver may give null for none. */
  static byte[] bytes(ResultSet row, int column) throws SQLException {
    return Objects.requireNonNullElse(row.getBytes(column), new byte[0]);
  }

  static UUID id(ResultSet row, int column) throws SQLException {
    return new Decoder(row.getBytes(column)).id();
  }

  static long[] longs(Collection<Long> values) {
    return values.stream().mapToLong(value -> value).toArray();
  }

  /**
   * A query for the {@code k} of the leading rows of another, up to a parameter's worth of bytes
   * and at least one row. The other gives {@code k}, {@code size} and {@code rank}, its order.
   */
  static String leading(String rows) {
    return "SELECT k FROM (SELECT k, SUM(size) OVER (ORDER BY rank, k) - size AS ahead FROM ("
        + rows
        + ") AS sized) AS summed WHERE ahead < ?";
  }

  /**
   * Tests a key against what a query gives. If this were a join, PostgreSQL would run the query
   * once for each row, whenever it last found the table empty.
   */
  static String among(String keys) {
    return "{among}(" + keys + "){end among}";
  }

  /**
   * A condition for those of one subscription's rows whose keys a query gives. Its first parameter
   * is the subscription. It looks each up, where PostgreSQL would read all the subscription's rows,
   * whenever it last found the table empty.
   */
  static String rowsAt(String table, String key, String keys) {
    return "{at " + table + " " + key + "}(" + keys + "){end at}";
  }

  /** As {@link #rowsAt(String, String, String)}, with the keys as the second parameter. */
  static String rowsAt(String table, String key) {
    return rowsAt(table, key, "SELECT value FROM {each}");
  }

  /** Runs the statements as one, gives each query its rows, and empties the list. */
  private void execute(List<Waiting> together) throws SQLException {
    if (together.isEmpty()) {
      return;
    }
    List<String> texts = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    List<@Nullable Row<?>> readers = new ArrayList<>();
    for (Waiting each : together) {
      for (@Nullable Object[] run : each.runs()) {
        texts.add(database.text(each.sql()));
        Collections.addAll(values, run);
        readers.add(each.reader());
      }
    }
    together.clear();
    use(
        texts.size() == 1 ? texts.get(0) : String.join(";", texts),
        statement -> {
          bind(statement, values.toArray());
          statement.execute();
          for (int i = 0; i < readers.size(); i++) {
            if (i > 0) {
              statement.getMoreResults();
            }
            read(statement, readers.get(i));
          }
        });
  }

  private static void read(PreparedStatement statement, @Nullable Row<?> reader)
      throws SQLException {
    if (reader != null) {
      try (ResultSet rows = statement.getResultSet()) {
        while (rows.next()) {
          reader.read(rows);
        }
      }
    }
  }

  private void batch(Waiting write) throws SQLException {
    use(
        database.text(write.sql()),
        statement -> {
          for (@Nullable Object[] row : write.runs()) {
            bind(statement, row);
            statement.addBatch();
          }
          statement.executeBatch();
        });
  }

  private interface Use {
    void accept(PreparedStatement statement) throws SQLException;
  }

  private void use(String text, Use use) throws SQLException {
    PreparedStatement kept = cache == null ? null : cache.remove(text);
    PreparedStatement statement = kept == null ? connection.prepareStatement(text) : kept;
    boolean keep = false;
    try {
      use.accept(statement);
      if (cache != null) {
        statement.clearParameters();
        cache.put(text, statement);
        keep = true;
      }
    } finally {
      if (!keep) {
        statement.close();
      }
    }
  }

  private void bind(PreparedStatement statement, @Nullable Object[] values) throws SQLException {
    Dialect dialect = database.dialect;
    for (int i = 0; i < values.length; i++) {
      switch (values[i]) {
        case Long number -> statement.setLong(i + 1, number);
        case UUID id -> statement.setBytes(i + 1, bytesOf(id));
        case long[] array -> statement.setObject(i + 1, dialect.array(array));
        case String[] array -> statement.setObject(i + 1, dialect.array(array));
        case UUID[] array ->
            statement.setObject(
                i + 1, dialect.array(Stream.of(array).map(Sql::bytesOf).toArray(byte[][]::new)));
        case null, default -> statement.setObject(i + 1, values[i]);
      }
    }
  }

  static byte[] bytesOf(UUID id) {
    return new Encoder(16).id(id).toBytes();
  }
}
