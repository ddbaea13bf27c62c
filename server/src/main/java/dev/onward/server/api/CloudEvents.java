package dev.onward.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Durations;
import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Topics;
import dev.onward.http.OnwardHeaders;
import dev.onward.server.Tokens;
import io.vertx.core.MultiMap;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads CloudEvents 1.0 as messages. The data is the body, and each attribute becomes a header
 * {@code ce-NAME}, from which a target in the CloudEvents format writes the same event again.
 */
final class CloudEvents {
  private static final String PREFIX = "ce-";
  private static final Pattern ATTRIBUTE = Pattern.compile("ce-[a-z0-9]+");
  private static final Pattern QUOTED_STRING = Pattern.compile("(?s)\"(?:[^\"\\\\]++|\\\\.)*+\"");
  private static final Pattern QUOTED_PAIR = Pattern.compile("(?s)\\\\(.)");
  private static final Pattern JSON_TYPE = Pattern.compile("(?i)[^/;]+/([^;]*\\+)?json\\s*(;.*)?");

  enum Mode {
    BINARY,
    STRUCTURED,
    BATCH
  }

  private CloudEvents() {}

  static Mode mode(MultiMap headers) {
    String type = Objects.toString(MessageHeaders.contentType(headers), "");
    String media = type.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    if (media.equals("application/cloudevents+json")) {
      return Mode.STRUCTURED;
    }
    if (media.equals("application/cloudevents-batch+json")) {
      return Mode.BATCH;
    }
    if (media.startsWith("application/cloudevents")) {
      throw new Problem(415, "Content-Type names an event format other than JSON; send JSON");
    }
    if (!headers.contains("ce-specversion")) {
      throw new InvalidException(
          "ce-specversion is missing; send the ce- headers, or a Content-Type of"
              + " application/cloudevents+json or application/cloudevents-batch+json");
    }
    return Mode.BINARY;
  }

  static List<Message> read(Mode mode, Call call) {
    MultiMap headers = call.headers();
    List<Message> events;
    if (mode == Mode.BINARY) {
      Map<String, String> attributes = new TreeMap<>();
      MessageHeaders.readPrefixed(headers, PREFIX, CloudEvents::unquoteHeaderValue)
          .forEach((name, value) -> attributes.put(PREFIX + name.toLowerCase(Locale.ROOT), value));
      events = List.of(message(attributes, call.body(), MessageHeaders.contentType(headers)));
    } else {
      MessageHeaders.refuseContentEncoding(headers);
      byte[] body = call.jsonBody();
      events = Json.batch(body, parser -> structured(parser, body));
    }
    if (mode == Mode.BATCH) {
      MessageHeaders.refuseOptions(headers);
      return events;
    }
    if (events.size() != 1) {
      throw new InvalidException(
          "the body is not one event; send several as application/cloudevents-batch+json");
    }
    // The event's own identity and trace context stand.
    Message event = events.get(0);
    return List.of(
        MessageHeaders.options(event, headers)
            .headers(event.headers())
            .idempotencyKey(event.idempotencyKey().orElseThrow()));
  }

  /** Unescapes a value that is one RFC 9110 quoted-string, and returns any other unchanged. */
  private static String unquoteHeaderValue(String value) {
    return QUOTED_STRING.matcher(value).matches()
        ? QUOTED_PAIR.matcher(value.substring(1, value.length() - 1)).replaceAll("$1")
        : value;
  }

  private static Message structured(JsonParser parser, byte[] source) {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw new InvalidException("an event must be a JSON object");
    }
    ObjectNode json = Json.object();
    byte[] data = null;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      JsonToken token = parser.nextToken();
      if (name.equals("data") && token != JsonToken.VALUE_NULL) {
        long start = parser.currentTokenLocation().getByteOffset();
        if (token == JsonToken.VALUE_STRING) {
          json.put(name, parser.getString());
        }
        data = written(parser, source, start);
      } else {
        json.set(name, Json.tree(parser));
      }
    }
    Fields fields = Fields.of("", json, json.propertyNames().toArray(String[]::new));
    Map<String, String> attributes = new TreeMap<>();
    for (String name : json.propertyNames()) {
      if (!List.of("data", "data_base64", "datacontenttype").contains(name)) {
        fields.text(name).ifPresent(value -> attributes.put(PREFIX + name, value));
      }
    }
    String type = fields.text("datacontenttype").orElse(null);
    String base64 = fields.text("data_base64").orElse(null);
    if (data == null) {
      return message(attributes, base64 == null ? new byte[0] : decode(base64), type);
    }
    if (base64 != null) {
      throw new InvalidException("data and data_base64 are both given; keep one");
    }
    if (type == null || JSON_TYPE.matcher(type).matches()) {
      return message(attributes, data, type == null ? Reply.JSON : type);
    }
    return message(
        attributes, fields.text("data").map(text -> text.getBytes(UTF_8)).orElse(data), type);
  }

  /** The value at the parser's token, byte for byte, so that no digit or spacing changes. */
  private static byte[] written(JsonParser parser, byte[] source, long start) {
    if (start < 0) {
      throw new InvalidException("the body is not UTF-8; send it as UTF-8");
    }
    parser.skipChildren();
    return Arrays.copyOfRange(source, (int) start, (int) parser.currentLocation().getByteOffset());
  }

  private static byte[] decode(String base64) {
    try {
      return Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException e) {
      throw new InvalidException(
          "data_base64 is not Base64; use the standard alphabet on one line");
    }
  }

  private static Message message(
      Map<String, String> attributes, byte[] data, @Nullable String type) {
    for (String name : attributes.keySet()) {
      if (!ATTRIBUTE.matcher(name).matches()) {
        throw new InvalidException(
            "attribute "
                + Limits.quote(name.substring(PREFIX.length()))
                + " is not allowed; name it with lower-case letters and digits");
      }
    }
    if (!required(attributes, "specversion").equals("1.0")) {
      throw new InvalidException("specversion is not 1.0; send CloudEvents 1.0");
    }
    Optional.ofNullable(attributes.get("ce-time"))
        .ifPresent(time -> Durations.parseTime("time", time));
    Message message =
        Message.to(Topics.check("type", required(attributes, "type")))
            .bytes(data)
            .idempotencyKey(identity(required(attributes, "source"), required(attributes, "id")))
            .headers(attributes);
    for (String name : List.of(OnwardHeaders.TRACEPARENT, OnwardHeaders.TRACESTATE)) {
      String trace = attributes.get(PREFIX + name);
      message = trace == null ? message : message.header(name, trace);
    }
    String key = attributes.get("ce-partitionkey");
    message = key == null ? message : message.key(Limits.name("partitionkey", key));
    return type == null ? message : message.contentType(type);
  }

  /** Encoded, the source holds no space, so no two pairs give the same key. */
  private static String identity(String source, String id) {
    String key = OnwardHeaders.encode(source) + " " + OnwardHeaders.encode(id);
    return key.length() > Limits.NAME_BYTES ? Tokens.hash(key) : key;
  }

  private static String required(Map<String, String> attributes, String name) {
    String value = attributes.getOrDefault(PREFIX + name, "");
    if (value.isEmpty()) {
      throw new InvalidException("the event's " + name + " is missing; add it");
    }
    return value;
  }
}
