package dev.onward.server.api;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.TooLargeException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads the JSON that clients send, strictly and within limits, and writes the answers. */
final class Json {
  private static final int NODE_BYTES = 128;
  private static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(200)
                          .maxStringLength(Limits.BATCH_BYTES)
                          .build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .build())
          .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  static <T> ObjectNode items(List<T> items, Function<T, JsonNode> view) {
    return object().set("items", array(items, view));
  }

  static <T> ArrayNode array(List<T> items, Function<T, JsonNode> view) {
    ArrayNode array = JsonNodeFactory.instance.arrayNode(items.size());
    items.forEach(item -> array.add(view.apply(item)));
    return array;
  }

  static byte[] bytes(JsonNode json) {
    return MAPPER.writeValueAsBytes(json);
  }

  /** One value; an empty object if the body is blank. */
  static JsonNode read(byte[] body) {
    return parse(
        body,
        parser -> {
          JsonNode value = parser.nextToken() == null ? object() : tree(parser);
          requireEnd(parser);
          return value;
        });
  }

  /**
   * The items of a batch, which is an array or one value after another, as in NDJSON.
   *
   * @param reader reads the value that starts at the parser's token
   */
  static <T> List<T> batch(byte[] body, Function<JsonParser, T> reader) {
    return parse(
        body,
        parser -> {
          JsonToken token = parser.nextToken();
          if (token == null) {
            throw new InvalidException("the body is empty; send a JSON array or NDJSON");
          }
          boolean array = token == JsonToken.START_ARRAY;
          List<T> items = new ArrayList<>();
          token = array ? parser.nextToken() : token;
          for (; token != null && token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            checkCount(items.size() + 1);
            int number = array ? items.size() + 1 : parser.currentTokenLocation().getLineNr();
            items.add(at(array ? "item" : "line", number, () -> reader.apply(parser)));
          }
          requireEnd(parser);
          return items;
        });
  }

  /** The items of an array that a field holds. */
  static <T> List<T> list(Fields fields, String name, Function<JsonNode, T> reader) {
    JsonNode array =
        fields
            .node(name)
            .filter(JsonNode::isArray)
            .orElseThrow(() -> new InvalidException(name + " must be an array of objects"));
    checkCount(array.size());
    List<T> items = new ArrayList<>();
    for (JsonNode item : array) {
      items.add(at("item", items.size() + 1, () -> reader.apply(item)));
    }
    return items;
  }

  static JsonNode tree(JsonParser parser) {
    return MAPPER.readTree(parser);
  }

  /**
   * The memory that the body's values take beyond their text once they are parsed. A megabyte of
   * {@code [{},{},...]} becomes dozens.
   */
  static long overhead(byte[] body) {
    long values = 0;
    boolean inText = false;
    for (int i = 0; i < body.length; i++) {
      byte c = body[i];
      if (c == '"') {
        inText = !inText;
      } else if (inText && c == '\\') {
        i++;
      } else if (c == 0 || (!inText && (c == ',' || c == '[' || c == '{'))) {
        // A zero means UTF-16 or UTF-32, whose quotes cannot be followed byte by byte.
        values++;
      }
    }
    return values * NODE_BYTES;
  }

  private static <T> T parse(byte[] body, Function<JsonParser, T> reader) {
    try (JsonParser parser = MAPPER.createParser(body)) {
      return reader.apply(parser);
    } catch (JacksonException e) {
      TokenStreamLocation at = e.getLocation();
      String reason = String.valueOf(e.getOriginalMessage());
      throw new InvalidException(
          (at == null || at.getLineNr() < 1 ? "" : "line " + at.getLineNr() + ": ")
              + "the body is not valid JSON in UTF-8: "
              + reason.replaceFirst(
                  "(?s)(?:\\s*\\([^(]*(?:\\[Source|`)|[,;] (?:from|enable) `).*", ""));
    } catch (NumberFormatException e) {
      throw new InvalidException("the body holds a number that is out of range; send it as text");
    }
  }

  private static <T> T at(String unit, int number, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (InvalidException e) {
      throw new InvalidException(unit + " " + number + ": " + e.getMessage());
    }
  }

  private static void checkCount(int count) {
    if (count > Limits.BATCH_MESSAGES) {
      throw new TooLargeException(
          "the batch has over " + Limits.BATCH_MESSAGES + " items; split it");
    }
  }

  private static void requireEnd(JsonParser parser) {
    if (parser.nextToken() != null) {
      throw new InvalidException(
          "line "
              + parser.currentTokenLocation().getLineNr()
              + ": more follows the JSON value; send one value");
    }
  }
}
