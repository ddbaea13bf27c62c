package dev.onward.http;

import dev.onward.Durations;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Settlement;
import java.util.LinkedHashMap;
import java.util.Map;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The forms in which the server takes a single message and a settlement. */
final class ClientWire {
  private ClientWire() {}

  /** The headers that say all of a message but its topic and body. */
  static Map<String, String> headers(Message message) {
    Map<String, String> headers = new LinkedHashMap<>();
    message
        .contentType()
        .ifPresent(type -> headers.put("Content-Type", OnwardHeaders.mediaType(type)));
    message
        .idempotencyKey()
        .ifPresent(key -> headers.put(OnwardHeaders.IDEMPOTENCY_KEY, OnwardHeaders.encode(key)));
    message.key().ifPresent(key -> headers.put(OnwardHeaders.KEY, OnwardHeaders.encode(key)));
    message.delay().ifPresent(delay -> headers.put(OnwardHeaders.DELAY, Durations.format(delay)));
    message.deliverAt().ifPresent(at -> headers.put(OnwardHeaders.DELIVER_AT, at.toString()));
    message.ttl().ifPresent(ttl -> headers.put(OnwardHeaders.TTL, Durations.format(ttl)));
    message
        .replyTo()
        .ifPresent(topic -> headers.put(OnwardHeaders.REPLY_TO, OnwardHeaders.encode(topic)));
    message.headers().forEach((name, value) -> OnwardHeaders.write(name, value, headers::put));
    return headers;
  }

  static <T> T read(byte[] body, Class<T> type, ObjectMapper mapper) {
    return mapper
        .readerFor(type)
        .without(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
        .readValue(body);
  }

  static ObjectNode json(Settlement settlement, ObjectMapper mapper) {
    ObjectNode item = JsonNodeFactory.instance.objectNode();
    if (settlement.receipt() != null) {
      item.put("receipt", settlement.receipt());
    } else {
      item.put("messageId", settlement.messageId());
    }
    Outcome outcome = settlement.outcome();
    item.put(
        "outcome",
        switch (outcome.kind()) {
          case DONE -> "done";
          case RETRY, UNAVAILABLE -> "retry";
          case PARK -> "park";
          case DEFERRED -> "extend";
        });
    outcome.after().ifPresent(wait -> item.put("after", Durations.format(wait)));
    outcome.detail().ifPresent(error -> item.put("error", error));
    outcome
        .reply()
        .ifPresent(reply ->
            item.setAll(
                reply.encoded(mapper).toJson().retain("body", "bodyBase64", "contentType")));
    return item;
  }
}
