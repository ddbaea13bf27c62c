package dev.onward;

import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Where a subscription's deliveries go, as data.
 *
 * @param type {@code java}, {@code pull}, or the name of a {@link TargetType}
 * @param settings the type's own settings, which may hold secrets
 */
public record Target(String type, ObjectNode settings) {
  /** A Java handler, on the nodes that have it. */
  public static final Target JAVA = new Target("java", JsonNodeFactory.instance.objectNode());

  /** Consumers that call {@link Subscriptions#pull}. */
  public static final Target PULL = new Target("pull", JsonNodeFactory.instance.objectNode());

  /** Copies the settings. */
  public Target {
    settings = settings.deepCopy();
  }

  /** A copy of the settings. */
  @Override
  public ObjectNode settings() {
    return settings.deepCopy();
  }

  @Override
  public String toString() {
    return type + " target";
  }
}
