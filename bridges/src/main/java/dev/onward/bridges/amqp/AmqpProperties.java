package dev.onward.bridges.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import dev.onward.Delivery;
import dev.onward.bridges.broker.OutgoingHeaders;
import dev.onward.bridges.broker.Received;
import dev.onward.bridges.broker.WireHeaders;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Maps AMQP's message properties to headers, and back. */
final class AmqpProperties {
  private static final String CONTENT_ENCODING = "Content-Encoding";
  private static final String MESSAGE_ID = "amqp-message-id";
  private static final String CORRELATION_ID = "amqp-correlation-id";
  private static final String REPLY_TO = "amqp-reply-to";
  private static final String TYPE = "amqp-type";
  private static final String APP_ID = "amqp-app-id";
  private static final String PRIORITY = "amqp-priority";
  private static final String TIMESTAMP = "amqp-timestamp";
  private static final String EXPIRATION = "amqp-expiration";
  private static final String TYPED_HEADERS = "amqp-typed-headers";

  /** Never mapped back: RabbitMQ refuses a user-id other than the publisher's own. */
  private static final String USER_ID = "amqp-user-id";

  /** RabbitMQ refuses this reply-to from a channel that does not consume it. */
  private static final String DIRECT_REPLY_TO = "amq.rabbitmq.reply-to";

  private static final int PERSISTENT = 2;
  private static final int MAX_OCTET = 255;
  private static final long MAX_EXPIRATION_MILLIS = 315_360_000_000L;

  /** A quorum queue adds these. They describe the delivery, not the message. */
  private static final Set<String> REDELIVERY_HEADERS =
      Set.of("x-delivery-count", "x-acquired-count");

  /** RabbitMQ reads these as further routing keys, and closes the channel if they are text. */
  private static final Set<String> ROUTING_HEADERS = Set.of("CC", "BCC");

  private static final WireHeaders HEADERS =
      new WireHeaders(
          (name, _) -> !ROUTING_HEADERS.contains(name), WireHeaders.ID, WireHeaders.CONTENT_TYPE);

  private AmqpProperties() {}

  /** Copies a consumed message's properties and headers. */
  static void read(AMQP.BasicProperties properties, Received received) {
    Map<String, Object> headers =
        new HashMap<>(Objects.requireNonNullElse(properties.getHeaders(), Map.of()));
    headers.keySet().removeAll(REDELIVERY_HEADERS);
    headers.forEach((name, value) -> received.header(name, AmqpFields.format(value)));
    if (headers.get(HeaderCheckingFrameHandler.UNDECODABLE_TABLE) instanceof byte[]) {
      received.refuse(
          "the header table is malformed or nested more than 32 levels deep; its bytes are in "
              + HeaderCheckingFrameHandler.UNDECODABLE_TABLE);
    } else {
      AmqpFields.encodeTyped(headers).ifPresent(table -> received.typeHint(TYPED_HEADERS, table));
    }
    // Onward's own targets send idempotency-key only beside a message-id that they forward.
    boolean sentByOnward = headers.containsKey(WireHeaders.TOPIC);
    boolean forwardedId = sentByOnward && headers.containsKey(WireHeaders.ID);
    received
        .id(forwardedId ? null : properties.getMessageId())
        .contentType(properties.getContentType())
        .property(MESSAGE_ID, sentByOnward && !forwardedId ? null : properties.getMessageId())
        .property(CONTENT_ENCODING, properties.getContentEncoding())
        .property(CORRELATION_ID, properties.getCorrelationId())
        .property(REPLY_TO, properties.getReplyTo())
        .property(TYPE, properties.getType())
        .property(APP_ID, properties.getAppId())
        .property(USER_ID, properties.getUserId())
        .property(PRIORITY, properties.getPriority())
        .property(EXPIRATION, properties.getExpiration())
        .property(
            TIMESTAMP,
            Optional.ofNullable(properties.getTimestamp()).map(Date::toInstant).orElse(null));
  }

  /** The properties and headers to publish a delivery with. */
  static AMQP.BasicProperties create(Delivery delivery) {
    OutgoingHeaders headers = new OutgoingHeaders(delivery);
    AMQP.BasicProperties.Builder builder =
        new AMQP.BasicProperties.Builder()
            .deliveryMode(PERSISTENT)
            .contentType(delivery.contentType().orElse(null));
    headers
        .removeIf(CONTENT_ENCODING, AmqpProperties::isShortString)
        .ifPresent(builder::contentEncoding);
    headers
        .removeIf(CORRELATION_ID, AmqpProperties::isShortString)
        .ifPresent(builder::correlationId);
    headers.removeIf(TYPE, AmqpProperties::isShortString).ifPresent(builder::type);
    headers.removeIf(APP_ID, AmqpProperties::isShortString).ifPresent(builder::appId);
    headers
        .removeIf(REPLY_TO, value -> isShortString(value) && !value.equals(DIRECT_REPLY_TO))
        .ifPresent(builder::replyTo);
    headers
        .removeIf(EXPIRATION, value -> isNumberUpTo(value, MAX_EXPIRATION_MILLIS))
        .ifPresent(builder::expiration);
    headers
        .removeIf(PRIORITY, value -> isNumberUpTo(value, MAX_OCTET))
        .map(Integer::valueOf)
        .ifPresent(builder::priority);
    headers
        .removeParsed(TIMESTAMP, value -> Date.from(Instant.parse(value)))
        .ifPresent(builder::timestamp);
    // After an edit or newKey, consumers that deduplicate by message-id must see a new one.
    boolean keyUnchanged = delivery.idempotencyKey().equals(delivery.id());
    Optional<String> forwardedId =
        headers.removeIf(MESSAGE_ID, value -> keyUnchanged && isShortString(value));
    Map<String, Object> typed =
        headers.removeParsed(TYPED_HEADERS, AmqpFields::decodeTyped).orElse(Map.of());
    Map<String, Object> table = new HashMap<>(HEADERS.of(delivery, headers));
    // A header that was edited or removed since is not restored.
    typed.forEach((name, value) -> table.replace(name, AmqpFields.format(value), value));
    forwardedId.ifPresent(_ -> table.put(WireHeaders.ID, delivery.idempotencyKey()));
    return builder.messageId(forwardedId.orElse(delivery.idempotencyKey())).headers(table).build();
  }

  /** The idempotency key of the delivery that {@link #create} made these properties for. */
  static String getIdempotencyKey(AMQP.BasicProperties properties) {
    return Objects.toString(properties.getHeaders().get(WireHeaders.ID), properties.getMessageId());
  }

  private static boolean isShortString(String value) {
    return value.getBytes(UTF_8).length <= MAX_OCTET;
  }

  private static boolean isNumberUpTo(String value, long maximum) {
    return value.matches("[0-9]{1,18}") && Long.parseLong(value) <= maximum;
  }
}
