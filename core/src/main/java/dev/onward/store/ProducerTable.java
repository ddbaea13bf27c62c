package dev.onward.store;

import dev.onward.model.Decoder;
import dev.onward.model.Encoder;
import dev.onward.model.Times;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Producers' checkpoints, and the ids of their latest keyed publishes. While a batch has a row, the
 * aliases of its ids are renewed before they can expire. Changed under the append lock.
 */
public final class ProducerTable {
  private static final long MAX_REPEAT_WINDOW_MILLIS = Duration.ofMinutes(10).toMillis();

  private record StoredBatch(long id, List<UUID> messageIds, boolean superseded) {}

  private ProducerTable() {}

  /** Retains these ids, and releases the producer's batches that precede its repeat window. */
  public static void insertBatch(
      Sql sql, String producer, List<UUID> ids, long now, long retentionMillis) {
    // A batch from before a long silence is left for renewal, which grants it a full retention.
    sql.write(
        "DELETE FROM onward_producer_batch WHERE producer = ? AND published_at >= ? AND published_at < ?",
        producer,
        getRenewalCutoff(now, retentionMillis),
        now - getRepeatWindow(retentionMillis));
    Encoder out = new Encoder(16 * ids.size());
    ids.forEach(out::id);
    sql.write(
        "INSERT INTO onward_producer_batch (producer, published_at, renewed_at, message_ids) VALUES (?, ?, ?, ?)",
        producer,
        now,
        now,
        out.toBytes());
  }

  public static boolean isRenewalDue(Sql sql, long now, long retentionMillis) throws SQLException {
    return sql.number("SELECT MIN(renewed_at) FROM onward_producer_batch", Times.NEVER)
        < getRenewalCutoff(now, retentionMillis);
  }

  /** Restarts the retention of some batches' keys: for the last time, if their producer is back. */
  public static void renew(Sql sql, long now, long retentionMillis) throws SQLException {
    List<StoredBatch> batches =
        sql.query(
            "SELECT id, message_ids, (SELECT 1 FROM onward_producer_batch WHERE producer = b.producer AND published_at > b.published_at + ? LIMIT 1)"
                + " FROM onward_producer_batch b WHERE renewed_at < ? ORDER BY renewed_at LIMIT 8",
            row -> new StoredBatch(row.getLong(1), decodeIds(row.getBytes(2)), row.getInt(3) == 1),
            getRepeatWindow(retentionMillis),
            getRenewalCutoff(now, retentionMillis));
    for (StoredBatch batch : batches) {
      AliasTable.renew(sql, batch.messageIds(), now);
      if (batch.superseded()) {
        sql.write("DELETE FROM onward_producer_batch WHERE id = ?", batch.id());
      } else {
        sql.write("UPDATE onward_producer_batch SET renewed_at = ? WHERE id = ?", now, batch.id());
      }
    }
  }

  public static void deleteBatches(Sql sql, String producer) {
    sql.write("DELETE FROM onward_producer_batch WHERE producer = ?", producer);
  }

  public static void saveCheckpoints(Sql sql, String producer, Map<String, String> checkpoints) {
    checkpoints.forEach((name, value) ->
        sql.write(
            "INSERT INTO onward_checkpoint (producer, name, value) VALUES (?, ?, ?) ON CONFLICT (producer, name) DO UPDATE SET value = excluded.value",
            producer,
            name,
            value));
  }

  public static Map<String, String> readCheckpoints(Sql sql, String producer) throws SQLException {
    return sql
        .query(
            "SELECT name, value FROM onward_checkpoint WHERE producer = ?",
            row -> Map.entry(row.getString(1), row.getString(2)),
            producer)
        .stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public static void deleteCheckpoints(Sql sql, String producer) {
    sql.write("DELETE FROM onward_checkpoint WHERE producer = ?", producer);
  }

  /** A producer repeats only what it published within this time before its last publish. */
  private static long getRepeatWindow(long retentionMillis) {
    return Math.min(MAX_REPEAT_WINDOW_MILLIS, retentionMillis / 4);
  }

  private static long getRenewalCutoff(long now, long retentionMillis) {
    return now - retentionMillis / 2;
  }

  private static List<UUID> decodeIds(byte[] bytes) {
    List<UUID> ids = new ArrayList<>();
    for (Decoder in = new Decoder(bytes); in.hasMore(); ) {
      ids.add(in.id());
    }
    return ids;
  }
}
