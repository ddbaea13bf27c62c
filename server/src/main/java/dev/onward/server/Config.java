package dev.onward.server;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.OnwardException;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.TargetType;
import dev.onward.Topics;
import dev.onward.bridges.Sources;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A configuration file, read and checked.
 *
 * @param subscriptions in the order written
 * @param sources each one's definition, by name
 * @param dropUnrouted patterns of the topics whose unrouted messages are deleted, not parked
 */
public record Config(
    List<Subscription> subscriptions, Map<String, JsonNode> sources, List<String> dropUnrouted) {
  static final Config EMPTY = new Config(List.of(), Map.of(), List.of());

  private static final int LARGEST_FILE = 16 << 20;

  /**
   * Reads a YAML or JSON file, fills in its variables and checks it. Connects to nothing.
   *
   * @throws OnwardException with one line that names the file, the place and the remedy
   */
  public static Config load(Path file, Map<String, String> variables) {
    Variables references = new Variables(variables);
    try {
      return read(YamlTree.read(text(file), references));
    } catch (InvalidException e) {
      throw new InvalidException(file + ": " + references.redact(String.valueOf(e.getMessage())));
    } catch (CharacterCodingException e) {
      throw new InvalidException(file + ": it is not UTF-8; save it as UTF-8");
    } catch (IOException e) {
      throw new OnwardException("cannot read " + file + ": " + PrivateFiles.reason(e), e);
    }
  }

  private static String text(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(LARGEST_FILE + 1);
      if (bytes.length > LARGEST_FILE) {
        throw new InvalidException("it is larger than 16 MiB; use the API for so many definitions");
      }
      StringWriter text = new StringWriter();
      try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
        reader.transferTo(text);
      }
      return text.toString();
    }
  }

  private static Config read(JsonNode root) {
    if (root instanceof ObjectNode object) {
      // A place for anchors that several definitions share.
      object.remove(object.propertyNames().stream().filter(key -> key.startsWith("x-")).toList());
    }
    Fields fields = Fields.of("", root, "subscriptions", "sources", "dropUnrouted");
    List<Subscription> subscriptions = new ArrayList<>();
    section(fields, "subscriptions")
        .forEach((name, json) -> subscriptions.add(check(Subscription.named(name).withJson(json))));
    Map<String, JsonNode> sources = section(fields, "sources");
    sources.forEach(Sources::check);
    List<String> dropUnrouted = fields.texts("dropUnrouted").orElse(List.of());
    dropUnrouted.forEach(pattern -> Topics.checkPattern("dropUnrouted", pattern));
    return new Config(
        List.copyOf(subscriptions), Collections.unmodifiableMap(sources), dropUnrouted);
  }

  private static Map<String, JsonNode> section(Fields fields, String name) {
    JsonNode section = fields.node(name).orElseGet(JsonNodeFactory.instance::objectNode);
    if (!section.isObject()) {
      throw new InvalidException(name + " must be a map from each name to its definition");
    }
    Map<String, JsonNode> definitions = new LinkedHashMap<>();
    section.forEachEntry(definitions::put);
    return definitions;
  }

  private static Subscription check(Subscription subscription) {
    Target target = subscription.target();
    try {
      if (subscription.topics().isEmpty()) {
        throw new InvalidException("topics is missing; add a pattern, such as order.*");
      }
      checkTarget(target);
      return subscription;
    } catch (InvalidException e) {
      throw new InvalidException(subscription + ": " + e.getMessage());
    }
  }

  private static void checkTarget(Target target) {
    if (Stream.of(Target.PULL, Target.JAVA).anyMatch(plain -> plain.type().equals(target.type()))) {
      Fields.of("target", target.settings(), "type");
      return;
    }
    Set<String> known = new TreeSet<>(Set.of(Target.PULL.type()));
    for (TargetType found : ServiceLoader.load(TargetType.class)) {
      try (TargetType type = found) {
        if (type.name().equals(target.type())) {
          type.prepare(target.settings(), null);
          return;
        }
        known.add(type.name());
      }
    }
    throw new InvalidException(
        "target.type is " + Limits.quote(target.type()) + "; use " + String.join(" or ", known));
  }

  /** Leaves out the definitions, which hold secrets. */
  @Override
  public String toString() {
    return subscriptions.size() + " subscriptions and " + sources.size() + " sources";
  }
}
