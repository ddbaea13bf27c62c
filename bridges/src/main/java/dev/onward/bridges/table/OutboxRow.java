package dev.onward.bridges.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.TooLargeException;
import dev.onward.bridges.Incoming;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A row of an outbox as it was written, and the mapping of its columns to a message. */
final class OutboxRow {
  /** The text columns, and their names in {@link Message#fromJson}. */
  private static final List<Map.Entry<String, String>> TEXTS =
      List.of(
          Map.entry("topic", "topic"),
          Map.entry("content_type", "contentType"),
          Map.entry("idempotency_key", "idempotencyKey"),
          Map.entry("ordering_key", "key"),
          Map.entry("headers", "headers"),
          Map.entry("delay", "delay"),
          Map.entry("deliver_at", "deliverAt"),
          Map.entry("ttl", "ttl"),
          Map.entry("reply_to", "replyTo"));

  private static final String COLUMNS =
      TEXTS.stream()
          .map(Map.Entry::getKey)
          .collect(Collectors.joining(", ", "", ", body, body_bytes"));
  static final String SELECT = "SELECT " + COLUMNS + ", seq, uid FROM onward_outbox ORDER BY seq";

  private static final JsonMapper STRICT =
      JsonMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  final long seq;
  final String uid;
  private final ObjectNode fields = JsonNodeFactory.instance.objectNode();
  private final byte @Nullable [] text;
  private final byte @Nullable [] bytes;
  private int size;

  /** Reads the current row of {@link #SELECT}. */
  OutboxRow(ResultSet row) throws SQLException {
    int index = 0;
    for (Map.Entry<String, String> column : TEXTS) {
      String value = row.getString(++index);
      if (value != null) {
        fields.put(column.getValue(), value);
        size += value.length();
      }
    }
    // SQLite lets a blob into a text column.
    Object body = row.getObject(++index);
    text =
        body == null
            ? null
            : body instanceof byte[] blob ? blob : row.getString(index).getBytes(UTF_8);
    bytes = row.getBytes(++index);
    seq = row.getLong(++index);
    uid = row.getString(++index);
    size += body().length;
  }

  int size() {
    return size;
  }

  private byte[] body() {
    return text != null ? text : bytes != null ? bytes : new byte[0];
  }

  /**
   * The row's message. Its idempotency key is the writer's, or else one made of {@code uid}.
   *
   * @throws InvalidException if the row is malformed
   */
  Incoming incoming() {
    if (text != null && bytes != null) {
      throw new InvalidException("body and body_bytes are both given; keep one");
    }
    ObjectNode json = fields.deepCopy();
    if (text != null) {
      // Stands in for the body, so that the content type gets text's default.
      json.put("body", "");
    }
    if (!json.has("idempotencyKey")) {
      json.put("idempotencyKey", "outbox/" + uid);
    }
    if (json.has("headers")) {
      try {
        json.set("headers", STRICT.readTree(json.get("headers").asString()));
      } catch (JacksonException e) {
        throw new InvalidException(
            "headers is not JSON ("
                + e.getOriginalMessage()
                + "); write an object of names and values");
      }
    }
    Message message = Message.fromJson(json).bytes(body());
    return new Incoming(message.topic(), body(), message.headers(), uid, _ -> message);
  }

  /** The row as it is parked: each of its other columns is kept in a header. */
  Incoming malformed() {
    Map<String, String> kept = new TreeMap<>();
    for (Map.Entry<String, String> column : TEXTS.subList(1, TEXTS.size())) {
      if (fields.has(column.getValue())) {
        kept.put("outbox." + column.getKey(), fields.get(column.getValue()).asString());
      }
    }
    if (text != null && bytes != null) {
      kept.put("outbox.body_bytes", Column.text(bytes));
    }
    return new Incoming(fields.path("topic").asString(""), body(), kept, uid, message -> message);
  }

  static void insert(Connection connection, List<Message> messages) throws SQLException {
    String sql =
        "INSERT INTO onward_outbox ("
            + COLUMNS
            + ") VALUES (?"
            + ", ?".repeat(TEXTS.size() + 1)
            + ")";
    try (PreparedStatement insert = connection.prepareStatement(sql)) {
      for (Message message : messages) {
        bind(insert, message);
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static void bind(PreparedStatement insert, Message message) throws SQLException {
    byte[] body = message.body();
    if (body.length > Limits.MAX_BODY_BYTES) {
      throw new TooLargeException(
          "the body is " + body.length + " bytes, over the limit of 64 MiB");
    }
    if (message.replyFrom().isPresent()) {
      throw new InvalidException("an outbox has no column for replyFrom; leave it out");
    }
    ObjectNode json = message.toJson();
    int index = 0;
    for (Map.Entry<String, String> column : TEXTS) {
      JsonNode value = json.path(column.getValue());
      insert.setString(++index, value.isObject() ? value.toString() : value.stringValue(null));
    }
    // Text is easier on whoever looks at the table, but PostgreSQL's cannot hold a NUL.
    String text = json.path("body").stringValue(null);
    boolean asText = text != null && text.indexOf(0) < 0;
    insert.setString(++index, asText ? text : null);
    insert.setBytes(++index, asText ? null : body);
  }
}
