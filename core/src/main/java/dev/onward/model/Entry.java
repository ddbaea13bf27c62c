package dev.onward.model;

import dev.onward.Message;
import dev.onward.StoredMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A message as it is stored. Times are in milliseconds, and a time to live of 0 is none. */
@SuppressWarnings("ArrayRecordComponent") // The bytes are never changed, and leave only as a copy.
public record Entry(
    UUID uuid,
    String topic,
    byte[] bytes,
    @Nullable String type,
    Map<String, String> headers,
    @Nullable String orderingKey,
    long published,
    long due,
    long ttlMillis,
    Reply reply,
    Routing routing)
    implements StoredMessage {

  /** The entry of a message whose body is already encoded. */
  public static Entry of(Message message, Ids ids, long now) {
    UUID id =
        message
            .idempotencyKey()
            .map(key -> Ids.derived(message.topic(), key))
            .orElseGet(() -> ids.next(now));
    long due =
        message.deliverAt().map(Instant::toEpochMilli).orElse(now)
            + message.delay().orElse(Duration.ZERO).toMillis();
    return new Entry(
        id,
        message.topic(),
        message.body(),
        message.contentType().orElse(null),
        message.headers(),
        message.key().orElse(null),
        now,
        Math.max(now, due),
        message.ttl().orElse(Duration.ZERO).toMillis(),
        message
            .replyTo()
            .map(to -> new Reply(to, message.replyFrom().orElse(null), null, null, false))
            .orElse(Reply.NONE),
        Routing.NONE);
  }

  /** Roughly the memory that it takes, and more than its stored form. */
  public int weight() {
    int weight = bytes.length + topic.length() + 128;
    if (!headers.isEmpty()) {
      for (Map.Entry<String, String> header : headers.entrySet()) {
        weight += header.getKey().length() + header.getValue().length() + 32;
      }
    }
    return weight;
  }

  /** Whether it is a copy made for one subscription, as by a replay. */
  public boolean isCopy() {
    return routing.only() != 0;
  }

  public Entry with(Reply changed) {
    return new Entry(
        uuid,
        topic,
        bytes,
        type,
        headers,
        orderingKey,
        published,
        due,
        ttlMillis,
        changed,
        routing);
  }

  public Entry with(Routing changed) {
    return new Entry(
        uuid, topic, bytes, type, headers, orderingKey, published, due, ttlMillis, reply, changed);
  }

  public Entry withContent(
      String newTopic, byte[] body, @Nullable String newType, Map<String, String> newHeaders) {
    return new Entry(
        uuid,
        newTopic,
        body,
        newType,
        newHeaders,
        orderingKey,
        published,
        due,
        ttlMillis,
        reply,
        routing);
  }

  public Entry withBody(byte[] body) {
    return withContent(topic, body, type, headers);
  }

  /** The same content under this id, due no earlier than this time. */
  public Entry reissued(UUID id, long now) {
    return new Entry(
        id,
        topic,
        bytes,
        type,
        headers,
        orderingKey,
        published,
        Math.max(due, now),
        ttlMillis,
        reply,
        routing);
  }

  @Override
  public String id() {
    return uuid.toString();
  }

  @Override
  public byte[] body() {
    return bytes.clone();
  }

  @Override
  public int size() {
    return bytes.length;
  }

  @Override
  public Optional<String> contentType() {
    return Optional.ofNullable(type);
  }

  @Override
  public Optional<String> key() {
    return Optional.ofNullable(orderingKey);
  }

  @Override
  public Instant publishedAt() {
    return Instant.ofEpochMilli(published);
  }

  @Override
  public Instant dueAt() {
    return Instant.ofEpochMilli(due);
  }

  @Override
  public Optional<Duration> ttl() {
    return ttlMillis == 0 ? Optional.empty() : Optional.of(Duration.ofMillis(ttlMillis));
  }

  @Override
  public Optional<String> replyTo() {
    return Optional.ofNullable(reply.to());
  }

  @Override
  public Optional<String> correlationId() {
    return Optional.ofNullable(reply.correlation()).map(UUID::toString);
  }

  @Override
  public boolean failedReply() {
    return reply.failed();
  }

  @Override
  public String toString() {
    return "message " + uuid;
  }
}
