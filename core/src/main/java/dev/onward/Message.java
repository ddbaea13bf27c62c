package dev.onward;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * What is published: a topic, a body and, optionally, headers, keys and times. Immutable; each
 * setter checks its argument and returns a copy.
 *
 * <pre>{@code Message.to("order.placed").key(order.id()).json(order)}</pre>
 *
 * <p>W3C trace context travels in the headers {@code traceparent} and {@code tracestate}.
 */
public final class Message {
  private static final Pattern HEADER_NAME = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]{1,255}");
  private static final byte[] EMPTY = {};

  private String topic;
  private byte[] body = EMPTY;
  private @Nullable Object value;
  private @Nullable String contentType;
  private Map<String, String> headers = Map.of();
  private @Nullable String key;
  private @Nullable String idempotencyKey;
  private @Nullable Duration delay;
  private @Nullable Instant deliverAt;
  private @Nullable Duration ttl;
  private @Nullable String replyTo;
  private @Nullable String replyFrom;

  private Message(String topic) {
    this.topic = topic;
  }

  /** A message with an empty body. */
  public static Message to(String topic) {
    return new Message(Topics.check("topic", topic));
  }

  /**
   * Reads {@code {topic, body or bodyBase64, contentType, idempotencyKey, key, delay, deliverAt,
   * ttl, replyTo, headers}}, the form of the HTTP API's batches.
   */
  public static Message fromJson(JsonNode json) {
    return MessageJson.read(json);
  }

  /** Writes the form that {@link #fromJson} reads. */
  public ObjectNode toJson() {
    return MessageJson.write(this);
  }

  /** The topic. */
  public String topic() {
    return topic;
  }

  /** Moves the message to another topic. */
  public Message topic(String topic) {
    return with(copy -> copy.topic = Topics.check("topic", topic));
  }

  /** Sets the body to a copy of these bytes. */
  public Message bytes(byte[] bytes) {
    return body(bytes.clone(), null, contentType);
  }

  /** Sets the body to this text in UTF-8. The content type defaults to {@code text/plain}. */
  public Message text(String text) {
    return body(text.getBytes(UTF_8), null, typeOr("text/plain; charset=utf-8"));
  }

  /**
   * Sets the body to this value as JSON, written at the publish by the node's mapper. The content
   * type defaults to {@code application/json}.
   */
  public Message json(Object value) {
    return body(EMPTY, requireNonNull(value, "value"), typeOr("application/json"));
  }

  /** This message with the value given to {@link #json}, if any, written by the mapper. */
  public Message encoded(ObjectMapper mapper) {
    if (value == null) {
      return this;
    }
    try {
      return body(
          mapper
              .writer()
              .with(SerializationFeature.FAIL_ON_EMPTY_BEANS)
              .with(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
              .writeValueAsBytes(value),
          null,
          contentType);
    } catch (JacksonException e) {
      throw new InvalidException("the body cannot be written as JSON: " + e.getOriginalMessage());
    }
  }

  /** A copy of the body's bytes. */
  public byte[] body() {
    return encoded(JsonMapper.shared()).body.clone();
  }

  private Message body(byte[] bytes, @Nullable Object json, @Nullable String type) {
    return with(copy -> {
      copy.body = bytes;
      copy.value = json;
      copy.contentType = type;
    });
  }

  /** The body's media type. */
  public Optional<String> contentType() {
    return Optional.ofNullable(contentType);
  }

  /** Sets the body's media type. */
  public Message contentType(String type) {
    return with(copy -> copy.contentType = Limits.name("contentType", type));
  }

  /**
   * Adds a header. Its name keeps its letter case and matches without it; its value is any text.
   */
  public Message header(String name, String value) {
    return headers(Map.of(name, value));
  }

  /** The headers. The map matches names without regard to letter case. */
  public Map<String, String> headers() {
    return headers;
  }

  /** Adds headers. Each replaces one whose name differs only in letter case. */
  public Message headers(Map<String, String> more) {
    if (more.isEmpty()) {
      return this;
    }
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    more.forEach((name, text) -> {
      if (all.put(checkHeaderName(name), text) != null) {
        throw new InvalidException("header \"" + name + "\" is given twice; keep one");
      }
    });
    headers.forEach(all::putIfAbsent);
    long size = 0;
    for (Map.Entry<String, String> header : all.entrySet()) {
      size += header.getKey().length() + header.getValue().getBytes(UTF_8).length;
    }
    if (size > Limits.HEADER_BYTES) {
      throw new InvalidException(
          "headers are " + size + " bytes, over the limit of 64 KiB; move data to the body");
    }
    return with(copy -> copy.headers = Collections.unmodifiableMap(all));
  }

  static String checkHeaderName(String name) {
    if (!HEADER_NAME.matcher(name).matches()) {
      throw new InvalidException(
          "header name "
              + Limits.quote(name)
              + " is not allowed; use 1 to 255 letters, digits and - _ .");
    }
    return name;
  }

  /** The ordering key. */
  public Optional<String> key() {
    return Optional.ofNullable(key);
  }

  /** Sets the key that an ordered subscription keeps the order of. */
  public Message key(String key) {
    return with(copy -> copy.key = Limits.name("key", key));
  }

  /** The idempotency key. */
  public Optional<String> idempotencyKey() {
    return Optional.ofNullable(idempotencyKey);
  }

  /** While a message of this topic and key is kept, a repeat gets its id and is not stored. */
  public Message idempotencyKey(String key) {
    return with(copy -> copy.idempotencyKey = Limits.name("idempotencyKey", key));
  }

  /** How long after the publish the message becomes due. */
  public Optional<Duration> delay() {
    return Optional.ofNullable(delay);
  }

  /** Holds the message for this long after its publish. */
  public Message delay(Duration delay) {
    return due(Durations.notNegative("delay", delay), deliverAt);
  }

  /** When the message becomes due. */
  public Optional<Instant> deliverAt() {
    return Optional.ofNullable(deliverAt);
  }

  /** Holds the message until this time. */
  public Message deliverAt(Instant time) {
    return due(delay, Durations.inRange("deliverAt", time));
  }

  /** The time to live. */
  public Optional<Duration> ttl() {
    return Optional.ofNullable(ttl);
  }

  /** Parks a delivery as expired if it is still undelivered this long after it became due. */
  public Message ttl(Duration ttl) {
    return with(copy -> copy.ttl = Durations.positive("ttl", ttl));
  }

  /** The reply topic. */
  public Optional<String> replyTo() {
    return Optional.ofNullable(replyTo);
  }

  /**
   * Publishes each target's response, or its final failure, on this topic. A reply has this
   * message's key and headers, and its id as {@link StoredMessage#correlationId}. A delivery that
   * is parked gives a failed reply, and another reply after an operator's retry.
   */
  public Message replyTo(String topic) {
    return with(copy -> copy.replyTo = Topics.check("replyTo", topic));
  }

  /** The one subscription whose reply counts. */
  public Optional<String> replyFrom() {
    return Optional.ofNullable(replyFrom);
  }

  /** Lets only this subscription reply. A request that several match must name one. */
  public Message replyFrom(String subscription) {
    return with(copy -> copy.replyFrom = Limits.name("subscription", subscription));
  }

  @Override
  public String toString() {
    return "message to " + topic;
  }

  private String typeOr(String fallback) {
    return contentType == null ? fallback : contentType;
  }

  private Message due(@Nullable Duration after, @Nullable Instant at) {
    if (after != null && at != null) {
      throw new InvalidException("delay and deliverAt are both given; keep one");
    }
    return with(copy -> {
      copy.delay = after;
      copy.deliverAt = at;
    });
  }

  private Message with(Consumer<Message> change) {
    Message copy = new Message(topic);
    copy.body = body;
    copy.value = value;
    copy.contentType = contentType;
    copy.headers = headers;
    copy.key = key;
    copy.idempotencyKey = idempotencyKey;
    copy.delay = delay;
    copy.deliverAt = deliverAt;
    copy.ttl = ttl;
    copy.replyTo = replyTo;
    copy.replyFrom = replyFrom;
    change.accept(copy);
    return copy;
  }
}
