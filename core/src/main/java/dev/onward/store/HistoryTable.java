package dev.onward.store;

import dev.onward.Attempt;
import dev.onward.State;
import dev.onward.model.Decoder;
import dev.onward.model.Encoder;
import dev.onward.model.Progress;
import dev.onward.model.Times;
import dev.onward.model.Tries;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** How deliveries ended, with their attempts: a row for each round and 1,024 positions. */
public final class HistoryTable {
  private static final int BUCKET_BITS = 10;
  private static final long OFFSET_MASK = (1 << BUCKET_BITS) - 1;

  /** How one subscription's delivery ended. */
  public record Ending(long subscriptionId, State state, List<Attempt> attempts) {}

  /** The endings of one subscription in one transaction. */
  public static final class Writer {
    private final Map<Long, Encoder> buckets = new TreeMap<>();
    private final long now;

    public Writer(long now) {
      this.now = now;
    }

    public void add(long position, State state, List<Attempt> attempts) {
      Encoder out =
          buckets.computeIfAbsent(position >> BUCKET_BITS, bucket -> new Encoder(256).number(now));
      Tries.writeHistory(
          out.number(position & OFFSET_MASK).number(Progress.STATES.indexOf(state)), attempts, now);
    }

    public void save(Sql sql, long subscriptionId, long version) {
      buckets.forEach((bucket, out) ->
          sql.write(
              "INSERT INTO onward_history (bucket, subscription_id, version, records) VALUES (?, ?, ?, ?)",
              bucket,
              subscriptionId,
              version,
              out.toBytes()));
    }
  }

  private HistoryTable() {}

  public static List<Ending> at(Sql sql, long position) throws SQLException {
    return sql
        .query(
            "SELECT subscription_id, records FROM onward_history WHERE bucket = ?",
            row -> find(row.getLong(1), new Decoder(row.getBytes(2)), position & OFFSET_MASK),
            position >> BUCKET_BITS)
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** The first position, from this one on, of a bucket that has rows. */
  public static long nextFrom(Sql sql, long position) throws SQLException {
    long bucket =
        sql.number(
            "SELECT MIN(bucket) FROM onward_history WHERE bucket >= ?",
            -1,
            position >> BUCKET_BITS);
    return bucket < 0 ? Times.NEVER : bucket << BUCKET_BITS;
  }

  public static long bucketStart(long position) {
    return position & ~OFFSET_MASK;
  }

  /** The first position of the bucket after this position's. */
  public static long bucketEnd(long position) {
    return (position | OFFSET_MASK) + 1;
  }

  /** Deletes the buckets that lie wholly in this range. */
  public static void delete(Sql sql, long from, long to) {
    sql.write(
        "DELETE FROM onward_history WHERE bucket >= ? AND bucket < ?",
        (from + OFFSET_MASK) >> BUCKET_BITS,
        to >> BUCKET_BITS);
  }

  private static Optional<Ending> find(long subscriptionId, Decoder in, long offset) {
    for (long base = in.number(); in.hasMore(); ) {
      boolean wanted = in.number() == offset;
      Ending ending =
          new Ending(
              subscriptionId, Progress.STATES.get(in.integer()), Tries.readHistory(in, base));
      if (wanted) {
        return Optional.of(ending);
      }
    }
    return Optional.empty();
  }
}
