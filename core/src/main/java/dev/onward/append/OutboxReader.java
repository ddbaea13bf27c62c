package dev.onward.append;

import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.model.Composer;
import dev.onward.model.Entries;
import dev.onward.model.Entry;
import dev.onward.model.Errors;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Rejection;
import dev.onward.shared.Context;
import dev.onward.store.OutboxTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes rows from the outbox, in order, and turns each into an entry or a rejection.
 *
 * <p>Sequence order is not commit order, so a scan may skip only numbers that no open transaction
 * can hold. A transaction gets its id before it draws a number. So once every transaction older
 * than one that saw number n has ended, and a read has emptied the outbox, nothing can appear at or
 * below n. Scanning from that floor keeps a held snapshot from slowing each read.
 */
public final class OutboxReader {

  private static final long BYTES = 8 << 20;
  private static final long FULL_SCAN_EVERY = 10_000;
  private static final long SKIP_MILLIS = 3_000;
  private static final String SKIPPED_PROBLEM = "outbox";

  private final Context context;
  private final Composer composer;
  private volatile long floor;
  private volatile long scannedAt;
  private long markSeq;
  private long markTransaction;

  private long serverId;

  /** Rows that could be neither applied nor parked. They are tried again when the skip ends. */
  private OutboxTable.Skipped skipped = OutboxTable.Skipped.NONE;

  private long skippedUntil;
  private int lastRowCount;

  /** The row of the latest read, if that was to park it. */
  private OutboxTable.@Nullable Row lastSingleRow;

  /** What one read took, and whether it left any behind. */
  record Taken(List<OutboxRecord> records, List<Rejection> invalid, boolean more) {}

  OutboxReader(Context context) {
    this.context = context;
    composer = context.composer();
  }

  /**
   * Where a poll may start. Now and then that is the very start, in case the numbers were reset.
   */
  public long pollFloor(long now) {
    if (now - scannedAt < FULL_SCAN_EVERY) {
      return floor;
    }
    scannedAt = now;
    return 0;
  }

  /** Forgets the floor, after a failure or when a row is found below it. */
  public synchronized void reset() {
    floor = 0;
    markSeq = 0;
  }

  /** No row is looked for at or below this number. */
  public long floor() {
    return floor;
  }

  /** How many rows the latest read took, whether or not its transaction committed. */
  public int getLastRowCount() {
    return lastRowCount;
  }

  /**
   * Leaves the one row of the latest read in the outbox for a while, so that later rows can pass.
   */
  public void skipLastRow(RuntimeException failure) {
    OutboxTable.Row row = lastSingleRow;
    if (row == null) {
      throw failure;
    }
    skipped = skipped.plus(row);
    skippedUntil = context.now() + SKIP_MILLIS;
    context
        .problems()
        .report(
            SKIPPED_PROBLEM,
            "outbox row "
                + row.seq()
                + " can be neither applied nor parked, and is retried every few seconds: "
                + failure.getMessage(),
            failure);
  }

  /** Numbers are reused after a failover, so the floor holds for one server only. */
  void followServer(long currentServerId) {
    if (currentServerId != serverId) {
      reset();
      serverId = currentServerId;
    }
  }

  OutboxTable.SeqRange findRemaining(Sql sql) throws SQLException {
    return OutboxTable.findSeqRange(sql, floor, skipped);
  }

  Taken take(Sql sql, AppendPlan plan) throws SQLException {
    lastRowCount = 0;
    lastSingleRow = null;
    if (plan.outboxRowLimit() == 0) {
      return new Taken(List.of(), new ArrayList<>(), false);
    }
    long now = context.now();
    if (!skipped.seqs().isEmpty() && now >= skippedUntil) {
      skipped = OutboxTable.Skipped.NONE;
      reset();
    }
    long from = floor;
    List<OutboxTable.Row> rows =
        OutboxTable.take(
            sql, serverId, from, skipped, plan.outboxRowLimit(), BYTES, plan.rejection() != null);
    lastRowCount = rows.size();
    lastSingleRow = plan.rejection() != null && rows.size() == 1 ? rows.getFirst() : null;
    boolean more =
        rows.size() == plan.outboxRowLimit()
            || rows.stream().mapToLong(OutboxTable.Row::size).sum() >= BYTES;
    if (!rows.isEmpty() && !more && skipped.seqs().isEmpty()) {
      raiseFloor(from, rows.getLast());
    }
    Taken taken = new Taken(new ArrayList<>(), new ArrayList<>(), more);
    rows.forEach(row -> read(row, taken, now));
    if (plan.rejection() != null) {
      rejectAll(taken, plan.rejection());
    }
    return taken;
  }

  /** A cancel or a settlement has no message to park, so it stays and fails again. */
  private static void rejectAll(Taken taken, String error) {
    taken
        .records()
        .forEach(record ->
            record
                .getEntries()
                .forEach(entry ->
                    taken.invalid().add(Rejection.invalid(entry, "outbox row: " + error))));
    taken.records().removeIf(record -> !record.getEntries().isEmpty());
  }

  private synchronized void raiseFloor(long from, OutboxTable.Row last) {
    if (markSeq != 0 && last.oldestOpen() > markTransaction && from == floor) {
      floor = markSeq;
      markSeq = 0;
    }
    if (markSeq == 0) {
      markSeq = last.seq();
      markTransaction = last.takenBy();
    }
  }

  private void read(OutboxTable.Row row, Taken taken, long now) {
    byte[] stored = row.entry();
    byte[] command = row.command();
    byte[] body =
        Stream.of(row.text(), row.bytes(), stored, command)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(new byte[0]);
    try {
      taken
          .records()
          .add(
              command != null
                  ? OutboxRecord.Command.decode(command)
                  : new OutboxRecord.Publish(
                      stored != null
                          ? Entries.decodeOne(stored)
                          : composer.accept(message(row, body), now)));
    } catch (InvalidException | IllegalArgumentException e) {
      Entry kept =
          composer.salvage(Objects.requireNonNullElse(row.topic(), ""), body, salvage(row), now);
      taken.invalid().add(Rejection.invalid(kept, "outbox row: " + e.getMessage()));
    }
  }

  private static Message message(OutboxTable.Row row, byte[] body) {
    if (row.text() != null && row.bytes() != null) {
      throw new InvalidException("body and body_bytes are both given; keep one");
    }
    Message message = envelope(row.topic(), row.fields());
    return (row.text() == null ? message : message.text("")).bytes(body);
  }

  private static Message envelope(@Nullable String topic, Map<String, String> fields) {
    ObjectNode json = Composer.object().put("topic", topic);
    fields.forEach(json::put);
    String headers = fields.get("headers");
    try {
      return Message.fromJson(
          headers == null ? json : json.set("headers", JsonMapper.shared().readTree(headers)));
    } catch (JacksonException e) {
      throw new InvalidException(
          "headers is not JSON; write an object such as {\"region\": \"eu\"}");
    }
  }

  /** The columns that are well formed. The others are kept as headers, for the repair. */
  private static Message salvage(OutboxTable.Row row) {
    Map<String, String> sound = new LinkedHashMap<>();
    Map<String, String> unsound = new LinkedHashMap<>();
    row.fields()
        .forEach((name, value) -> {
          sound.put(name, value);
          try {
            envelope("invalid", sound);
          } catch (InvalidException e) {
            sound.remove(name);
            unsound.put("invalid-" + name, Errors.summary(value));
          }
        });
    Message message = envelope("invalid", sound);
    message = row.text() == null ? message : message.text("");
    try {
      return message.headers(unsound);
    } catch (InvalidException full) {
      return message;
    }
  }
}
