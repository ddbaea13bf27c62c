package dev.onward.server;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads YAML as the JSON that the API takes. A scalar keeps its spelling, so {@code 007} and {@code
 * 1.10} stay what they are, and each field decides what its text means.
 */
final class YamlTree {
  private static final int MOST_VALUES = 1_000_000;
  private static final int DEEPEST = 32;
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final Variables variables;
  private final LookalikeCharacters lookalikes;
  private int values;

  private YamlTree(Variables variables, LookalikeCharacters lookalikes) {
    this.lookalikes = lookalikes;
    this.variables = variables;
  }

  /** The text's one document; an empty object if it has none. */
  static JsonNode read(String text, Variables variables) {
    YamlTree tree = new YamlTree(variables, new LookalikeCharacters(text));
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            .setMaxAliasesForCollections(MOST_VALUES)
            .build();
    List<JsonNode> documents = new ArrayList<>();
    try {
      for (Node document : new Compose(settings).composeAllFromString(variables.hide(text))) {
        documents.add(tree.convert(document, 0));
      }
    } catch (MarkedYamlEngineException e) {
      // The exception's own message shows the line, which may hold a secret.
      String problem = line(e.getProblemMark()) + e.getProblem();
      throw new InvalidException(
          e.getProblemMark()
              .flatMap(mark -> tree.lookalikes.describeFirst(0, mark.getLine()))
              .map(cause -> cause + " (parsing failed at " + problem + ")")
              .orElse(
                  problem + "; check the indentation, and quote a value that starts with * or >"));
    } catch (YamlEngineException e) {
      throw new InvalidException("it is not YAML: " + e.getMessage());
    } catch (StackOverflowError e) {
      throw new InvalidException("it is nested too deeply");
    }
    documents.removeIf(JsonNode::isNull);
    if (documents.size() > 1) {
      throw new InvalidException("it holds several documents; remove the --- between them");
    }
    return documents.isEmpty() ? JSON.objectNode() : documents.get(0);
  }

  private JsonNode convert(Node node, int depth) {
    if (++values > MOST_VALUES || depth > DEEPEST) {
      throw error(node, "there are too many values or levels; check the aliases");
    }
    if (!node.getTag().getValue().startsWith(Tag.PREFIX)) {
      throw error(node, "a value starts with !, which is a tag in YAML; put it in quotes");
    }
    if (node instanceof MappingNode mapping) {
      return object(mapping, depth);
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = JSON.arrayNode();
      sequence.getValue().forEach(item -> array.add(convert(item, depth + 1)));
      return array;
    }
    ScalarNode scalar = (ScalarNode) node;
    String text = getValidatedText(scalar);
    if (scalar.isPlain() && text.matches("|~|null|Null|NULL")) {
      return JSON.nullNode();
    }
    try {
      return JSON.stringNode(variables.fill(text));
    } catch (InvalidException e) {
      throw error(node, String.valueOf(e.getMessage()));
    }
  }

  private ObjectNode object(MappingNode mapping, int depth) {
    ObjectNode object = JSON.objectNode();
    Map<String, JsonNode> own = new LinkedHashMap<>();
    for (NodeTuple entry : mapping.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw error(entry.getKeyNode(), "a name must be plain text");
      }
      String name = variables.restore(getValidatedText(key));
      if (own.put(name, convert(entry.getValueNode(), depth + 1)) != null) {
        throw error(key, Limits.quote(name) + " is given twice; keep one");
      }
    }
    JsonNode merged = own.remove("<<");
    object.setAll(own);
    if (merged != null) {
      for (JsonNode defaults : merged.isArray() ? merged.values() : List.of(merged)) {
        if (!defaults.isObject()) {
          throw error(mapping, "<< must name a map, as in <<: *defaults");
        }
        defaults.forEachEntry(object::putIfAbsent);
      }
    }
    return object;
  }

  private String getValidatedText(ScalarNode scalar) {
    if (scalar.isPlain() && LookalikeCharacters.occurIn(scalar.getValue())) {
      lookalikes
          .describeFirst(
              scalar.getStartMark().orElseThrow().getLine(),
              scalar.getEndMark().orElseThrow().getLine())
          .ifPresent(description -> {
            throw new InvalidException(description);
          });
    }
    return scalar.getValue();
  }

  private static InvalidException error(Node node, String text) {
    return new InvalidException(line(node.getStartMark()) + text);
  }

  private static String line(Optional<Mark> mark) {
    return mark.map(at -> "line " + (at.getLine() + 1) + ": ").orElse("");
  }
}
