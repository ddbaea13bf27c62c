package dev.onward.server.cli;

import java.util.Map;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The command line's JSON. */
final class Json {
  /** Keeps numbers as they were written, and refuses a field that is given twice. */
  static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
          .build();

  private Json() {}

  static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** The object without its null fields, so that flags that were not given say nothing. */
  static ObjectNode given(ObjectNode object) {
    return object.removeIf(value -> value.isNull() || (value.isObject() && value.isEmpty()));
  }

  static ObjectNode of(Map<String, String> texts) {
    ObjectNode object = object();
    texts.forEach(object::put);
    return object;
  }
}
