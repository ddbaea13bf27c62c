package dev.onward.http;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A message as a spool keeps it. What only the server should act on travels in one header, so that
 * the body stays as it is and a parked message can be searched and edited.
 */
final class Spooled {
  private static final String HEADER = "onward-spool";

  private Spooled() {}

  /** The message must have an idempotency key. */
  static Message wrap(Message message, Instant now) {
    if (Topics.isSystem(message.topic())) {
      throw new InvalidException(
          "topic " + Limits.quote(message.topic()) + " is Onward's own; use another");
    }
    ObjectNode json = message.toJson();
    ObjectNode later =
        json.deepCopy()
            .retain("idempotencyKey", "delay", "deliverAt", "ttl", "replyTo", "replyFrom");
    json.remove(List.of("delay", "deliverAt", "ttl", "replyTo", "replyFrom"));
    ObjectNode headers = json.withObjectProperty("headers");
    // A header of the publisher's that has the envelope's name is carried inside the envelope.
    for (String name : List.copyOf(headers.propertyNames())) {
      if (name.equalsIgnoreCase(HEADER)) {
        later.putObject("headers").set(name, headers.remove(name));
      }
    }
    Message local = Message.fromJson(json).header(HEADER, later.toString());
    Duration untilDue = Duration.between(now, due(message, now));
    return message.ttl().map(ttl -> local.ttl(ttl.plus(untilDue))).orElse(local);
  }

  /** The message to forward. Time spent in the spool counts towards its delay and time to live. */
  static Message unwrap(Delivery delivery, Instant now) {
    ObjectNode json = delivery.toMessage().toJson();
    JsonNode later = json.withObjectProperty("headers").remove(HEADER);
    if (later != null
        && JsonMapper.shared().readTree(later.asString()) instanceof ObjectNode fields) {
      if (fields.remove("headers") instanceof ObjectNode shadowedHeaders) {
        json.withObjectProperty("headers").setAll(shadowedHeaders);
      }
      json.setAll(fields);
    }
    Message message = Message.fromJson(json);
    if (message.idempotencyKey().isEmpty() || !delivery.idempotencyKey().equals(delivery.id())) {
      // It was edited, and the server would refuse the old key with another body.
      message = message.idempotencyKey(delivery.idempotencyKey());
    }
    Duration late =
        Duration.ofMillis(Duration.between(due(message, delivery.publishedAt()), now).toMillis());
    if (message.delay().isPresent()) {
      message = message.delay(late.isNegative() ? late.negated() : Duration.ZERO);
    }
    // One that is past its time to live is here because an operator retried it, and starts afresh.
    return message
        .ttl()
        .filter(ttl -> !late.isNegative() && ttl.compareTo(late) > 0)
        .map(ttl -> ttl.minus(late))
        .map(message::ttl)
        .orElse(message);
  }

  private static Instant due(Message message, Instant published) {
    return message
        .deliverAt()
        .filter(published::isBefore)
        .orElse(published.plus(message.delay().orElse(Duration.ZERO)));
  }
}
