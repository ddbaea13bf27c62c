package dev.onward;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A message as Onward keeps it. */
public interface StoredMessage {
  /** The id, which is unique and holds no dot. */
  String id();

  /** The topic. */
  String topic();

  /** A copy of the body, byte for byte as it was published. */
  byte[] body();

  /** The body read as UTF-8. */
  default String text() {
    return new String(body(), UTF_8);
  }

  /** The body's length in bytes. */
  int size();

  /** The body's media type. */
  Optional<String> contentType();

  /** The headers. Names are as published, and the map matches them without regard to case. */
  Map<String, String> headers();

  /** The ordering key. */
  Optional<String> key();

  /** When it was published. */
  Instant publishedAt();

  /** When it became or becomes due. */
  Instant dueAt();

  /** Its own time to live. */
  Optional<Duration> ttl();

  /** The topic that gets its replies. */
  Optional<String> replyTo();

  /** For a reply, the id of the request; for a group's result, the id of the group. */
  Optional<String> correlationId();

  /**
   * Whether this is a reply that reports a failure. Its body is then JSON with reason and error.
   */
  boolean failedReply();

  /** A new message with this one's topic, body, content type, headers and key. */
  default Message toMessage() {
    Message message = Message.to(topic()).bytes(body()).headers(headers());
    message = contentType().map(message::contentType).orElse(message);
    return key().map(message::key).orElse(message);
  }
}
