package dev.onward;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The JSON form of a {@link Message}. */
final class MessageJson {
  private MessageJson() {}

  static Message read(JsonNode json) {
    Fields fields =
        Fields.of(
            "",
            json,
            "topic",
            "body",
            "bodyBase64",
            "contentType",
            "idempotencyKey",
            "key",
            "delay",
            "deliverAt",
            "ttl",
            "replyTo",
            "replyFrom",
            "headers");
    Message message = body(Message.to(fields.required("topic")), fields);
    message = fields.text("contentType").map(message::contentType).orElse(message);
    message = fields.text("idempotencyKey").map(message::idempotencyKey).orElse(message);
    message = fields.text("key").map(message::key).orElse(message);
    message = fields.duration("delay").map(message::delay).orElse(message);
    message = fields.time("deliverAt").map(message::deliverAt).orElse(message);
    message = fields.duration("ttl").map(message::ttl).orElse(message);
    message = fields.text("replyTo").map(message::replyTo).orElse(message);
    message = fields.text("replyFrom").map(message::replyFrom).orElse(message);
    return message.headers(fields.textMap("headers"));
  }

  private static Message body(Message message, Fields fields) {
    JsonNode text = fields.node("body").orElse(null);
    String base64 = fields.text("bodyBase64").orElse(null);
    if (text != null && base64 != null) {
      throw new InvalidException("body and bodyBase64 are both given; keep one");
    }
    if (text != null && !text.isString()) {
      throw new InvalidException("body must be text; to send JSON, write it as a string");
    }
    if (text != null) {
      return message.text(text.asString());
    }
    try {
      return base64 == null ? message : message.bytes(Base64.getDecoder().decode(base64));
    } catch (IllegalArgumentException e) {
      throw new InvalidException("bodyBase64 is not Base64; use the standard alphabet on one line");
    }
  }

  static ObjectNode write(Message message) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("topic", message.topic());
    byte[] body = message.body();
    String text = new String(body, UTF_8);
    // Text without a content type would gain one when it is read back.
    if (message.contentType().isPresent() && Arrays.equals(text.getBytes(UTF_8), body)) {
      json.put("body", text);
    } else {
      json.put("bodyBase64", Base64.getEncoder().encodeToString(body));
    }
    message.contentType().ifPresent(type -> json.put("contentType", type));
    message.idempotencyKey().ifPresent(key -> json.put("idempotencyKey", key));
    message.key().ifPresent(key -> json.put("key", key));
    message.delay().ifPresent(delay -> json.put("delay", Durations.format(delay)));
    message.deliverAt().ifPresent(at -> json.put("deliverAt", at.toString()));
    message.ttl().ifPresent(ttl -> json.put("ttl", Durations.format(ttl)));
    message.replyTo().ifPresent(topic -> json.put("replyTo", topic));
    message.replyFrom().ifPresent(name -> json.put("replyFrom", name));
    if (!message.headers().isEmpty()) {
      message.headers().forEach(json.putObject("headers")::put);
    }
    return json;
  }
}
