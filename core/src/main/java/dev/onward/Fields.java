package dev.onward;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Reads the fields of a JSON object that a user wrote. Each error names the field and the remedy,
 * and a field that is not expected is an error, so a typo never becomes a default.
 *
 * <p>Numbers and booleans may be given as text, as they are in properties and variables. A null
 * counts as absent.
 */
public final class Fields {
  private final String prefix;
  private final JsonNode object;

  private Fields(String prefix, JsonNode object) {
    this.prefix = prefix;
    this.object = object;
  }

  /**
   * Checks that the node is an object with none but the known fields.
   *
   * @param path the object's name in errors, such as {@code target}, or empty at the top
   */
  public static Fields of(String path, JsonNode node, String... known) {
    if (!node.isObject()) {
      throw new InvalidException(
          (path.isEmpty() ? "the value" : path)
              + " must be an object with fields among "
              + String.join(", ", known));
    }
    String prefix = path.isEmpty() ? "" : path + ".";
    List<String> names = Arrays.asList(known);
    for (String name : node.propertyNames()) {
      if (!names.contains(name)) {
        throw new InvalidException(
            "unknown field " + Limits.quote(prefix + name) + "; use " + String.join(", ", known));
      }
    }
    return new Fields(prefix, node);
  }

  /** The field's full name, for an error. */
  public String path(String name) {
    return prefix + name;
  }

  /** The field's value, whatever its type. */
  public Optional<JsonNode> node(String name) {
    return Optional.ofNullable(object.get(name)).filter(value -> !value.isNull());
  }

  /** The field as text. */
  public Optional<String> text(String name) {
    return node(name).map(value -> scalar(path(name), value));
  }

  /** The field as text, which must be there. */
  public String required(String name) {
    return text(name).orElseThrow(() -> new InvalidException(path(name) + " is missing; add it"));
  }

  /** The field as a whole number. */
  public Optional<Integer> integer(String name) {
    return text(name).map(text -> integer(path(name), text));
  }

  static int integer(String path, String text) {
    try {
      return Integer.parseInt(text.strip());
    } catch (NumberFormatException e) {
      throw new InvalidException(path + " is " + Limits.quote(text) + "; give a whole number");
    }
  }

  /** The field as true or false. */
  public Optional<Boolean> bool(String name) {
    return choice(name, "true", "false").map(Boolean::valueOf);
  }

  /** The field as a duration. */
  public Optional<Duration> duration(String name) {
    return text(name).map(text -> Durations.parse(path(name), text));
  }

  /** The field as a time. */
  public Optional<Instant> time(String name) {
    return text(name).map(text -> Durations.parseTime(path(name), text));
  }

  /** The one of the choices that the field names, in any letter case. */
  public Optional<String> choice(String name, String... choices) {
    return text(name)
        .map(text -> {
          for (String choice : choices) {
            if (choice.equalsIgnoreCase(text.strip())) {
              return choice;
            }
          }
          throw new InvalidException(
              path(name) + " is " + Limits.quote(text) + "; use " + String.join(" or ", choices));
        });
  }

  /** The field as a list of texts. A single value is a list of one. */
  public Optional<List<String>> texts(String name) {
    return node(name).map(value -> scalars(path(name), value));
  }

  /** The field as a map of texts, in the order written; empty if it is absent. */
  public Map<String, String> textMap(String name) {
    Map<String, String> map = new LinkedHashMap<>();
    entries(name)
        .forEach((key, value) -> map.put(key, scalar(path(name) + "." + Limits.quote(key), value)));
    return map;
  }

  Map<String, JsonNode> entries(String name) {
    Map<String, JsonNode> map = new LinkedHashMap<>();
    JsonNode value = node(name).orElseGet(JsonNodeFactory.instance::objectNode);
    if (!value.isObject()) {
      throw new InvalidException(path(name) + " must be an object of names and values");
    }
    value.properties().forEach(entry -> map.put(entry.getKey(), entry.getValue()));
    return map;
  }

  /** The field as an object with none but the known fields. */
  public Optional<Fields> object(String name, String... known) {
    return node(name).map(value -> of(path(name), value, known));
  }

  static List<String> scalars(String path, JsonNode value) {
    return value.isArray()
        ? value.valueStream().map(item -> scalar(path, item)).toList()
        : List.of(scalar(path, value));
  }

  private static String scalar(String path, JsonNode value) {
    if (!value.isValueNode() || value.isNull()) {
      throw new InvalidException(path + " must be a single value, not a list, an object or null");
    }
    return value.asString();
  }
}
