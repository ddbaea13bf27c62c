package dev.onward;

import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Which parked deliveries a call is about: those that meet every condition. Immutable.
 *
 * <pre>{@code ParkedFilter.ALL.subscription("billing").field("customer.id", "42")}</pre>
 */
public final class ParkedFilter {
  /** Every parked delivery. */
  public static final ParkedFilter ALL = new ParkedFilter(JsonNodeFactory.instance.objectNode());

  private final ObjectNode json;
  private final Fields fields;

  private ParkedFilter(ObjectNode json) {
    this.json = json;
    this.fields = fields(json);
    reason();
    since();
    until();
    headers();
    fields();
    Stream.of("subscription", "topic", "key", "cause")
        .forEach(name -> fields.text(name).ifPresent(text -> Limits.name(name, text)));
    if (text().filter(String::isEmpty).isPresent()) {
      throw new InvalidException("q is empty; give some text or leave it out");
    }
  }

  private static Fields fields(JsonNode json) {
    return Fields.of(
        "",
        json,
        "subscription",
        "topic",
        "reason",
        "key",
        "since",
        "until",
        "q",
        "cause",
        "headers",
        "fields");
  }

  /** The wanted values of a JSON body's fields, by dotted path. */
  public Map<String, String> fields() {
    return fields.textMap("fields");
  }

  /**
   * Reads {@code {subscription, topic, reason, key, since, until, q, cause, headers, fields}}, of
   * which the last two are objects.
   */
  public static ParkedFilter fromJson(JsonNode json) {
    fields(json);
    ObjectNode given = ((ObjectNode) json).deepCopy();
    given.removeIf(value -> value.isNull() || (value.isObject() && value.isEmpty()));
    return new ParkedFilter(given);
  }

  /** Writes the form that {@link #fromJson} reads. It is empty if there is no condition. */
  public ObjectNode toJson() {
    return json.deepCopy();
  }

  /** The wanted subscription. */
  public Optional<String> subscription() {
    return fields.text("subscription");
  }

  /** Only this subscription's. */
  public ParkedFilter subscription(String name) {
    return with("subscription", name);
  }

  /** The wanted topic. */
  public Optional<String> topic() {
    return fields.text("topic");
  }

  /** Only those of this topic. */
  public ParkedFilter topic(String topic) {
    return with("topic", topic);
  }

  /** The wanted reason. */
  public Optional<Parked.Reason> reason() {
    return fields
        .choice("reason", "exhausted", "rejected", "expired", "crashed", "invalid", "unrouted")
        .map(name -> Parked.Reason.valueOf(name.toUpperCase(Locale.ROOT)));
  }

  /** Only those parked for this reason. */
  public ParkedFilter reason(Parked.Reason reason) {
    return with("reason", reason.name().toLowerCase(Locale.ROOT));
  }

  /** The wanted ordering key. */
  public Optional<String> key() {
    return fields.text("key");
  }

  /** Only those of this ordering key. */
  public ParkedFilter key(String key) {
    return with("key", key);
  }

  /** The earliest wanted time. */
  public Optional<Instant> since() {
    return fields.time("since");
  }

  /** Only those parked at or after this time. */
  public ParkedFilter since(Instant time) {
    return with("since", time.toString());
  }

  /** The end of the wanted times. */
  public Optional<Instant> until() {
    return fields.time("until");
  }

  /** Only those parked before this time. */
  public ParkedFilter until(Instant time) {
    return with("until", time.toString());
  }

  /** The wanted text. */
  public Optional<String> text() {
    return fields.text("q");
  }

  /** Only those whose body or error holds this text, literally. */
  public ParkedFilter text(String text) {
    return with("q", text);
  }

  /** The wanted cause. */
  public Optional<String> cause() {
    return fields.text("cause");
  }

  /** Only those with this {@link Parked#cause}. */
  public ParkedFilter cause(String cause) {
    return with("cause", cause);
  }

  /** The wanted values of headers. */
  public Map<String, String> headers() {
    return fields.textMap("headers");
  }

  /** Only those whose header has this value. */
  public ParkedFilter header(String name, String value) {
    return within("headers", name, value);
  }

  /** Only those whose JSON body has this value at a dotted path, such as {@code items.0.sku}. */
  public ParkedFilter field(String path, String value) {
    return within("fields", path, value);
  }

  @Override
  public String toString() {
    return json.toString();
  }

  private ParkedFilter with(String name, String value) {
    return new ParkedFilter(toJson().put(name, value));
  }

  private ParkedFilter within(String object, String name, String value) {
    ObjectNode copy = toJson();
    copy.withObjectProperty(object).put(name, value);
    return new ParkedFilter(copy);
  }
}
