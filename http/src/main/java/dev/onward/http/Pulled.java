package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Outcome;
import dev.onward.Settlement;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/**
 * A delivery that a pull consumer holds, to be settled within the subscription's {@code
 * ackTimeout}.
 */
public final class Pulled {
  private final JsonNode item;
  private final ObjectMapper mapper;

  Pulled(JsonNode item, ObjectMapper mapper) {
    this.item = item;
    this.mapper = mapper;
  }

  /** Names this attempt in a settlement. */
  public String receipt() {
    return item.path("receipt").asString();
  }

  /** The message's id. */
  public String id() {
    return item.path("id").asString();
  }

  /** The topic. */
  public String topic() {
    return item.path("topic").asString();
  }

  /** The ordering key. */
  public Optional<String> key() {
    return item.path("key").stringValueOpt();
  }

  /** The number of this attempt, from 1. */
  public int attempt() {
    return item.path("attempt").asInt();
  }

  /** A key by which a repeat can be recognised. See {@link dev.onward.Delivery#idempotencyKey}. */
  public String idempotencyKey() {
    return item.path("idempotencyKey").stringValue(id());
  }

  /** For a reply, the id of its request. */
  public Optional<String> correlationId() {
    return item.path("correlationId").stringValueOpt();
  }

  /** Whether this is a reply that reports a failure. */
  public boolean failedReply() {
    return item.path("replyStatus").stringValue("").equals("failed");
  }

  /** The body's media type. */
  public Optional<String> contentType() {
    return item.path("contentType").stringValueOpt();
  }

  /** The headers. Names keep their letter case, and are matched without it. */
  public Map<String, String> headers() {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    item.path("headers").forEachEntry((name, value) -> headers.put(name, value.asString()));
    return Collections.unmodifiableMap(headers);
  }

  /** A copy of the body, byte for byte as it was published. */
  public byte[] body() {
    return Base64.getDecoder().decode(item.path("bodyBase64").stringValue(""));
  }

  /** The body read as UTF-8. */
  public String text() {
    return new String(body(), UTF_8);
  }

  /** The body read as JSON, by the client's mapper. */
  public <T> T json(Class<T> type) {
    return ClientWire.read(body(), type, mapper);
  }

  /** The settlement that gives this delivery the outcome. */
  public Settlement settlement(Outcome outcome) {
    return Settlement.ofReceipt(receipt(), outcome);
  }
}
