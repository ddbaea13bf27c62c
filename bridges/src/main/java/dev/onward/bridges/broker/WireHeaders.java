package dev.onward.bridges.broker;

import dev.onward.Delivery;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * How a message's headers, key, content type and identity travel as a broker's headers. What a
 * broker cannot carry as it is, and a user's header that has one of Onward's names, goes in one
 * header of ASCII JSON, which a source unpacks.
 */
public final class WireHeaders {
  /** The delivery's idempotency key. */
  public static final String ID = "idempotency-key";

  /** The ordering key. */
  public static final String KEY = "onward-key";

  /** The body's media type. */
  public static final String CONTENT_TYPE = "content-type";

  /** The topic that the message had in the Onward that sent it. */
  public static final String TOPIC = "onward-topic";

  static final String ESCAPED = "onward-escaped";
  static final String ESCAPED_HEADERS = "headers";
  static final Set<String> OWN = Set.of(ID, KEY, CONTENT_TYPE, TOPIC, ESCAPED);

  private static final JsonMapper ASCII_JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  private final BiPredicate<String, String> carries;
  private final Set<String> elsewhere;

  /**
   * The mapping for one broker.
   *
   * @param carries whether a header of this name and value would arrive unchanged
   * @param elsewhere those of Onward's own headers that have a field of their own at this broker
   */
  public WireHeaders(BiPredicate<String, String> carries, String... elsewhere) {
    this.carries = carries;
    this.elsewhere = Set.of(elsewhere);
  }

  /** The headers to publish a delivery with. */
  public Map<String, String> of(Delivery delivery) {
    return of(delivery, new OutgoingHeaders(delivery));
  }

  /** As {@link #of(Delivery)}, without the headers that have become properties. */
  public Map<String, String> of(Delivery delivery, OutgoingHeaders headers) {
    Map<String, String> wire = new LinkedHashMap<>();
    ObjectNode escaped = ASCII_JSON.createObjectNode();
    headers
        .getRemaining()
        .forEach((name, value) -> {
          if (!OWN.contains(name.toLowerCase(Locale.ROOT)) && carries.test(name, value)) {
            wire.put(name, value);
          } else {
            escaped.withObjectProperty(ESCAPED_HEADERS).put(name, value);
          }
        });
    BiConsumer<String, String> own =
        (name, value) -> {
          if (!carries.test(name, value)) {
            escaped.put(name, value);
          } else if (!elsewhere.contains(name)) {
            wire.put(name, value);
          }
        };
    own.accept(ID, delivery.idempotencyKey());
    own.accept(TOPIC, delivery.topic());
    delivery.key().ifPresent(key -> own.accept(KEY, key));
    delivery.contentType().ifPresent(type -> own.accept(CONTENT_TYPE, type));
    delivery
        .correlationId()
        .ifPresent(request -> {
          wire.put("onward-correlation-id", request);
          wire.put("onward-reply-status", delivery.failedReply() ? "failed" : "ok");
        });
    if (!escaped.isEmpty()) {
      wire.put(ESCAPED, ASCII_JSON.writeValueAsString(escaped).replace("\177", "\\u007f"));
    }
    return wire;
  }
}
