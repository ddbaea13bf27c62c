package dev.onward.server.console.view;

import dev.onward.InvalidException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A control of a form.
 *
 * @param example shown while it is empty
 * @param types the target types that it is shown for, separated by spaces; null for all
 */
public record Field(
    Kind kind,
    String name,
    String label,
    String example,
    String hint,
    List<String> options,
    @Nullable String types,
    boolean wide) {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  /** The kinds of control. */
  public enum Kind {
    TEXT,
    AREA,
    CHOICE,
    CHECK
  }

  public static Field text(String name, String label, String example, String hint) {
    return new Field(Kind.TEXT, name, label, example, hint, List.of(), null, false);
  }

  public static Field area(String name, String label, String example, String hint) {
    return new Field(Kind.AREA, name, label, example, hint, List.of(), null, true);
  }

  public static Field choice(String name, String label, String hint, String... options) {
    return new Field(Kind.CHOICE, name, label, "", hint, List.of(options), null, false);
  }

  public static Field check(String name, String label, String hint) {
    return new Field(Kind.CHECK, name, label, "", hint, List.of(), null, false);
  }

  public Field onlyFor(String targetTypes) {
    return new Field(kind, name, label, example, hint, options, targetTypes, wide);
  }

  public Field widened() {
    return new Field(kind, name, label, example, hint, options, types, true);
  }

  public boolean isFor(String targetType) {
    return types == null || List.of(types.split(" ", -1)).contains(targetType);
  }

  /** The options, and the present value even if it is not among them, so that saving keeps it. */
  public List<String> choices(String value) {
    return value.isEmpty() || options.contains(value)
        ? options
        : Stream.concat(options.stream(), Stream.of(value)).toList();
  }

  /** What was typed here, as a JSON object. Nothing is the empty object. */
  public ObjectNode object(Params form) {
    String remedy = "; write a JSON object, such as " + example;
    try {
      if (JSON.readTree(form.trimmed(name).orElse("{}")) instanceof ObjectNode object) {
        return object;
      }
      throw new InvalidException(label + " is not an object" + remedy);
    } catch (JacksonException e) {
      TokenStreamLocation at = e.getLocation();
      String where =
          at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
      throw new InvalidException(label + " cannot be read" + where + remedy);
    }
  }
}
