package dev.onward.bridges.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.bridges.Incoming;
import dev.onward.bridges.Intake;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A broker's message, as a {@link BrokerReader} fills it in. Setters ignore null and "". */
public final class Received {
  private static final String REMOTE_TOPIC = "remote-topic";
  private static final String BINARY = "base64:";

  private final String name;
  private final byte[] body;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> typeHints = new TreeMap<>();
  private final Map<String, String> own = new HashMap<>();
  private @Nullable String position;
  private @Nullable String problem;

  /**
   * A message with no headers yet.
   *
   * @param name the far side's name, which is its topic unless the source sets one
   */
  public Received(String name, byte @Nullable [] body) {
    this.name = name;
    this.body = body == null ? new byte[0] : body;
  }

  /** Adds a header. The values of a repeated one are joined with commas, as in HTTP. */
  public Received header(String header, String value) {
    String lower = header.toLowerCase(Locale.ROOT);
    if (WireHeaders.OWN.contains(lower)) {
      return set(lower, value);
    }
    headers.merge(header, value, (first, next) -> first + ", " + next);
    return this;
  }

  /** Keeps a property of the broker's message as a header, replacing one of that name. */
  public Received property(String header, @Nullable Object value) {
    if (value != null) {
      headers.put(header, value.toString());
    }
    return this;
  }

  /**
   * Adds a header from which a target of the same broker restores values that are not text. It is
   * omitted if it would take the headers over their size limit.
   */
  public Received typeHint(String header, String value) {
    typeHints.put(header, value);
    return this;
  }

  /** Keeps the subject, routing key or topic that a wildcard matched, as a header. */
  public Received matched(String remote) {
    headers.put(REMOTE_TOPIC, remote);
    return this;
  }

  /** The id that its publisher gave it. */
  public Received id(@Nullable String id) {
    return set(WireHeaders.ID, id);
  }

  /** What the broker knows it by, which serves if its publisher gave it no id. */
  public Received position(@Nullable String position) {
    this.position = position;
    return this;
  }

  /** The ordering key. */
  public Received key(@Nullable String key) {
    return set(WireHeaders.KEY, key);
  }

  /** The body's media type. */
  public Received contentType(@Nullable String type) {
    return set(WireHeaders.CONTENT_TYPE, type);
  }

  /** Has it parked, for this reason. */
  public Received refuse(String reason) {
    problem = reason;
    return this;
  }

  /** The bytes as text if they are UTF-8, and otherwise as {@code base64:...}. */
  public static String text(byte[] bytes) {
    return utf8(bytes).orElseGet(() -> BINARY + Base64.getEncoder().encodeToString(bytes));
  }

  /** The bytes as text, if they are UTF-8. */
  public static Optional<String> utf8(byte[] bytes) {
    try {
      return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    } catch (CharacterCodingException e) {
      return Optional.empty();
    }
  }

  /** Any bytes as a valid ordering key: their text, else their Base64, else their digest. */
  public static String keyOf(byte[] bytes) {
    String key = text(bytes);
    if (key.chars().anyMatch(Character::isISOControl)) {
      key = BINARY + Base64.getEncoder().encodeToString(bytes);
    }
    return key.getBytes(UTF_8).length > Limits.NAME_BYTES ? "sha256:" + Intake.digest(bytes) : key;
  }

  /** Why it must be parked, if it must. Final once {@link #incoming} has returned. */
  @Nullable String getProblem() {
    return problem;
  }

  int size() {
    return body.length;
  }

  Incoming incoming(@Nullable String topic, boolean originalTopic) {
    unescape();
    typeHints.forEach(this::addHeaderIfWithinLimit);
    String fallback = originalTopic ? own.getOrDefault(WireHeaders.TOPIC, name) : name;
    String id = own.get(WireHeaders.ID);
    return new Incoming(
        topic == null ? fallback : topic,
        body,
        headers,
        id != null ? "id/" + id : position,
        this::details);
  }

  private void addHeaderIfWithinLimit(String header, String value) {
    headers.put(header, value);
    long headerBytes =
        headers.entrySet().stream()
            .mapToLong(entry -> entry.getKey().length() + entry.getValue().getBytes(UTF_8).length)
            .sum();
    if (headerBytes > Limits.HEADER_BYTES) {
      headers.remove(header);
    }
  }

  private Message details(Message message) {
    String key = own.get(WireHeaders.KEY);
    String type = own.get(WireHeaders.CONTENT_TYPE);
    Message keyed = key == null ? message : message.key(key);
    return type == null ? keyed : keyed.contentType(type);
  }

  private void unescape() {
    String escaped = own.remove(WireHeaders.ESCAPED);
    if (escaped == null) {
      return;
    }
    try {
      JsonNode json = JsonMapper.shared().readTree(escaped);
      json.path(WireHeaders.ESCAPED_HEADERS)
          .forEachEntry((header, value) -> headers.put(header, value.asString()));
      WireHeaders.OWN.forEach(field -> set(field, json.path(field).stringValue(null)));
    } catch (JacksonException e) {
      headers.put(WireHeaders.ESCAPED, escaped);
      refuse("header " + WireHeaders.ESCAPED + " is not the JSON that Onward writes; remove it");
    }
  }

  private Received set(String field, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      own.put(field, value);
    }
    return this;
  }
}
