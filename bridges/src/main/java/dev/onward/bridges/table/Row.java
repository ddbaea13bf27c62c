package dev.onward.bridges.table;

import dev.onward.Message;
import dev.onward.bridges.Incoming;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of a polled table, as it was when it was read.
 *
 * @param primaryKey the values that find it again
 * @param body its JSON
 * @param key its ordering key
 * @param fingerprint a digest of its primary key, followed by one as long of its body
 */
@SuppressWarnings("ArrayRecordComponent") // A body is bytes, and rows are compared by fingerprint.
record Row(
    List<@Nullable Object> primaryKey, byte[] body, @Nullable String key, String fingerprint) {

  int size() {
    return body.length;
  }

  /** All that it takes to delete or mark the row. */
  Row withoutBody() {
    return new Row(primaryKey, new byte[0], key, fingerprint);
  }

  /** Adds the content type and the key to a message of this row. */
  Message describe(Message message) {
    Message json = message.contentType("application/json");
    return key == null ? json : json.key(key);
  }

  /** The part of a fingerprint that every version of its row has. */
  static String place(String fingerprint) {
    return fingerprint.substring(0, fingerprint.length() / 2);
  }

  /** Names one taking of the row. Only one version of it can be stored under that name. */
  String identity(String token) {
    return "row/" + token + "/" + place(fingerprint);
  }

  /** The row for the intake. */
  Incoming incoming(String topic, String token) {
    String identity = identity(token);
    return new Incoming(
        topic, body, Map.of(), identity, message -> describe(message).idempotencyKey(identity));
  }
}
