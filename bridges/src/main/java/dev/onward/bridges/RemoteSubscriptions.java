package dev.onward.bridges;

import dev.onward.Onward;
import dev.onward.Registry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Records in the store what a source has subscribed at its broker, with the definition that last
 * connected, so that any node can remove it after the source is changed or deleted.
 */
public final class RemoteSubscriptions {
  private final Intake intake;
  private final Registry records;

  /** The record of this intake's source. */
  public RemoteSubscriptions(Intake intake) {
    this.intake = intake;
    records = getRegistry(intake.onward());
  }

  static Registry getRegistry(Onward onward) {
    return onward.registry("source-subscriptions");
  }

  static String getTypeName(JsonNode record) {
    return record.at("/definition/type").asString("");
  }

  /** Reads the recorded subscriptions from the store. */
  public List<RemoteSubscription> load() {
    return loadRecord().map(RemoteSubscriptions::parseSubscriptions).orElse(List.of());
  }

  /** Reads the definition that last connected from the store. */
  Optional<ObjectNode> loadDefinition() {
    return loadRecord().map(record -> (ObjectNode) record.get("definition").deepCopy());
  }

  /** Replaces the record, if it differs. */
  public void save(ObjectNode definition, List<RemoteSubscription> subscriptions) {
    ObjectNode record = JsonNodeFactory.instance.objectNode();
    record.set("definition", definition);
    record.set("subscriptions", JsonMapper.shared().valueToTree(subscriptions));
    if (!record.equals(records.all().get(intake.name()))) {
      intake.persist(() -> records.put(intake.name(), record));
    }
  }

  /** Whether another source of this type exists and uses the subscription. */
  public boolean isShared(String typeName, RemoteSubscription subscription) {
    Map<String, JsonNode> definitions = intake.onward().registry(Sources.REGISTRY).all();
    return records.all().entrySet().stream()
        .filter(entry -> !entry.getKey().equals(intake.name()))
        .filter(entry -> definitions.containsKey(entry.getKey()))
        .filter(entry -> getTypeName(entry.getValue()).equals(typeName))
        .flatMap(entry -> parseSubscriptions(entry.getValue()).stream())
        .anyMatch(other -> other.id().equals(subscription.id()));
  }

  void delete() {
    intake.persist(() -> records.delete(intake.name()));
  }

  private Optional<JsonNode> loadRecord() {
    return intake.persist(() -> {
      records.refresh();
      return Optional.ofNullable(records.all().get(intake.name()));
    });
  }

  private static List<RemoteSubscription> parseSubscriptions(JsonNode record) {
    return List.of(
        JsonMapper.shared().treeToValue(record.get("subscriptions"), RemoteSubscription[].class));
  }
}
