package dev.onward.store;

import dev.onward.model.Entries;
import dev.onward.model.Entry;
import dev.onward.model.OutboxRecord;
import dev.onward.model.TextEncoding;
import dev.onward.model.Times;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What callers' transactions have published, until the appender takes it. */
public final class OutboxTable {
  /** The optional text columns, by the names that a message's JSON form gives them. */
  private static final List<String> FIELDS =
      List.of(
          "contentType",
          "idempotencyKey",
          "key",
          "headers",
          "delay",
          "deliverAt",
          "ttl",
          "replyTo");

  /** A command costs several queries, so it counts as 64 KiB more than it holds. */
  private static final String SIZE =
      "COALESCE(octet_length(entry), 0) + COALESCE(octet_length(body), 0) + COALESCE(octet_length(body_bytes), 0)"
          + " + COALESCE(octet_length(headers), 0) + COALESCE(octet_length(command) + 65536, 0)";

  private static final String NOT_SKIPPED = "NOT (seq {in} AND COALESCE(created_at, 0) <= ?)";

  private static final String TAKE =
      "DELETE FROM onward_outbox WHERE seq "
          + Sql.among(
              Sql.leading(
                  "SELECT seq AS k, seq AS rank, "
                      + SIZE
                      + " AS size FROM onward_outbox WHERE seq > CASE WHEN {server} = ? THEN ? ELSE 0 END AND "
                      + NOT_SKIPPED
                      + " ORDER BY seq LIMIT ?"))
          + " RETURNING seq, "
          + SIZE
          + ", {this tx}, {oldest tx}, entry, ";

  private static final String COLUMNS =
      "topic, {bytes body}, body_bytes, content_type, idempotency_key, ordering_key, headers, delay, deliver_at, ttl, reply_to, command, created_at";

  /** The same with text unconverted, since a stored byte sequence may have no Unicode form. */
  private static final String RAW_COLUMNS =
      "{raw topic}, {raw body}, body_bytes, {raw content_type}, {raw idempotency_key}, {raw ordering_key}, {raw headers}, {raw delay},"
          + " {raw deliver_at}, {raw ttl}, {raw reply_to}, command, created_at";

  /**
   * A row: an entry or a command that Onward wrote, or the columns that a user did.
   *
   * @param takenBy the id of the transaction that takes it
   * @param oldestOpen every transaction with a lower id had ended before it was read
   */
  @SuppressWarnings("ArrayRecordComponent") // Read once, and never compared.
  public record Row(
      long seq,
      long createdAt,
      long size,
      long takenBy,
      long oldestOpen,
      byte @Nullable [] entry,
      byte @Nullable [] command,
      @Nullable String topic,
      byte @Nullable [] text,
      byte @Nullable [] bytes,
      Map<String, String> fields) {}

  /** Rows that reads pass over. A number can be reused, so a later row with it does not count. */
  public record Skipped(List<Long> seqs, long lastCreatedAt) {
    public static final Skipped NONE = new Skipped(List.of(), 0);

    public Skipped plus(Row row) {
      return new Skipped(
          Stream.concat(seqs.stream(), Stream.of(row.seq())).toList(),
          Math.max(lastCreatedAt, row.createdAt()));
    }
  }

  private OutboxTable() {}

  public static void insert(Sql sql, List<Entry> entries) {
    entries.forEach(entry -> insertEntry(sql, entry));
  }

  public static void insertRecords(Sql sql, List<OutboxRecord> records) {
    for (OutboxRecord record : records) {
      switch (record) {
        case OutboxRecord.Publish(Entry entry) -> insertEntry(sql, entry);
        case OutboxRecord.Command command -> insertCommand(sql, command);
      }
    }
  }

  /**
   * Deletes exactly the rows that it returns: the first above the floor, in order.
   *
   * @param serverId the server that the floor holds for; on any other the scan starts at 0
   * @param raw whether to read text in the database's own encoding, which cannot fail
   */
  public static List<Row> take(
      Sql sql, long serverId, long floor, Skipped skipped, int limit, long bytes, boolean raw)
      throws SQLException {
    List<Row> rows =
        sql.query(
            TAKE + (raw ? RAW_COLUMNS : COLUMNS),
            row -> readRow(row, raw ? sql.getTextEncoding() : null),
            serverId,
            floor,
            Sql.longs(skipped.seqs()),
            skipped.lastCreatedAt(),
            limit,
            bytes);
    rows.sort(Comparator.comparingLong(Row::seq));
    return rows;
  }

  /** The lowest and highest numbers among committed rows. Without rows, the range is empty. */
  public record SeqRange(long first, long last) {
    public static final SeqRange EMPTY = new SeqRange(Long.MAX_VALUE, 0);
  }

  public static SeqRange findSeqRange(Sql sql, long floor, Skipped skipped) throws SQLException {
    String rows =
        "(SELECT seq FROM onward_outbox WHERE seq > ? AND " + NOT_SKIPPED + " ORDER BY seq";
    return sql.first(
            "SELECT " + rows + " LIMIT 1), " + rows + " DESC LIMIT 1)",
            row -> new SeqRange(Sql.orElse(row, 1, Long.MAX_VALUE), row.getLong(2)),
            floor,
            Sql.longs(skipped.seqs()),
            skipped.lastCreatedAt(),
            floor,
            Sql.longs(skipped.seqs()),
            skipped.lastCreatedAt())
        .orElseThrow();
  }

  /** The message with this id, if it waits in the outbox. This scans the outbox. */
  public static Optional<Entry> findEntry(Sql sql, UUID id) throws SQLException {
    byte[] idBytes = Sql.bytesOf(id);
    // An encoded entry starts with up to two bytes of flags, and then its id.
    return sql
        .query(
            "SELECT entry, command FROM (SELECT seq, entry, command, substr(entry, 1, 18) AS prefix FROM onward_outbox) AS o"
                + " WHERE {find prefix} OR {find command} ORDER BY seq",
            row -> {
              byte[] entry = row.getBytes(1);
              return entry != null
                  ? List.of(Entries.decodeOne(entry))
                  : OutboxRecord.Command.decode(row.getBytes(2)).getEntries();
            },
            idBytes,
            idBytes)
        .stream()
        .flatMap(List::stream)
        .filter(entry -> entry.uuid().equals(id))
        .findFirst();
  }

  /** Whether any command waits. */
  static final String ANY_COMMAND =
      "(SELECT 1 FROM onward_outbox WHERE command_message_id IS NOT NULL ORDER BY command_message_id LIMIT 1)";

  /** The commands on these messages that have yet to be applied. */
  public static List<OutboxRecord.Command> findCommands(Sql sql, Collection<UUID> messageIds)
      throws SQLException {
    return sql.query(
        "SELECT command FROM onward_outbox WHERE command_message_id {in ids} AND command_message_id IS NOT NULL",
        row -> OutboxRecord.Command.decode(row.getBytes(1)),
        (Object) messageIds.toArray(UUID[]::new));
  }

  private static void insertEntry(Sql sql, Entry entry) {
    sql.write(
        "INSERT INTO onward_outbox (topic, entry) VALUES (?, ?)",
        sql.toStorable(entry.topic()),
        Entries.encode(entry));
  }

  private static void insertCommand(Sql sql, OutboxRecord.Command command) {
    sql.write(
        "INSERT INTO onward_outbox (command, command_message_id) VALUES (?, ?)",
        command.encode(),
        command.messageId());
  }

  public static long oldestAt(Sql sql) throws SQLException {
    return sql.number("SELECT created_at FROM onward_outbox ORDER BY seq LIMIT 1", Times.NEVER);
  }

  private static @Nullable String readText(
      ResultSet row, int column, @Nullable TextEncoding rawEncoding) throws SQLException {
    if (rawEncoding == null) {
      return row.getString(column);
    }
    byte[] bytes = row.getBytes(column);
    return bytes == null ? null : new String(bytes, rawEncoding.charset());
  }

  /** {@code rawEncoding} is that of the text columns, if they were not converted. */
  private static Row readRow(ResultSet row, @Nullable TextEncoding rawEncoding)
      throws SQLException {
    byte[] entry = row.getBytes(5);
    byte[] text = row.getBytes(7);
    Map<String, String> fields = new LinkedHashMap<>();
    for (int i = 0; entry == null && i < FIELDS.size(); i++) {
      String value = readText(row, 9 + i, rawEncoding);
      if (value != null) {
        fields.put(FIELDS.get(i), value);
      }
    }
    return new Row(
        row.getLong(1),
        row.getLong(18),
        row.getLong(2),
        row.getLong(3),
        row.getLong(4),
        entry,
        row.getBytes(17),
        readText(row, 6, rawEncoding),
        text == null || rawEncoding == null ? text : rawEncoding.toUtf8IfValid(text),
        row.getBytes(8),
        fields);
  }
}
