package dev.onward.bridges.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.bridges.broker.Received;
import dev.onward.bridges.broker.WireHeaders;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message of a stream, however it was read.
 *
 * @param receipt the subject that acknowledges it
 */
@SuppressWarnings("ArrayRecordComponent") // A body is bytes, and these are never compared.
record StreamMessage(
    String subject,
    byte @Nullable [] body,
    Collection<Map.Entry<String, List<String>>> headers,
    long sequence,
    Instant storedAt,
    String receipt) {

  Received received(String stream) {
    // A stream that is made again repeats its numbers, but not their times.
    Received received =
        new Received(subject, body).position(stream + "/" + sequence + "/" + storedAt);
    boolean hasMessageId = false;
    String idempotencyKey = "";
    for (Map.Entry<String, List<String>> header : headers) {
      String value = String.join(", ", header.getValue());
      if (header.getKey().equalsIgnoreCase(NatsWriter.MESSAGE_ID)) {
        hasMessageId = true;
      } else if (header.getKey().equalsIgnoreCase(WireHeaders.ID)) {
        idempotencyKey = value;
      } else if (!header.getKey().startsWith("Nats-")) {
        received.header(header.getKey(), value);
      }
    }
    // Nats-Msg-Id is no identity: the stream has applied it, and allows its reuse after a window.
    // A target sets it, and can send one idempotency key to several subjects.
    return received.id(
        hasMessageId && !idempotencyKey.isEmpty()
            ? qualifyKey(idempotencyKey, subject)
            : idempotencyKey);
  }

  static String qualifyKey(String idempotencyKey, String subject) {
    return idempotencyKey + "@" + URLEncoder.encode(subject, UTF_8);
  }
}
