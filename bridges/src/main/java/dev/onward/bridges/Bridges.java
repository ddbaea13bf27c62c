package dev.onward.bridges;

import dev.onward.Target;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Broker targets for subscriptions that are written in Java. */
public final class Bridges {
  private Bridges() {}

  /**
   * A target with the fields that the HTTP API takes. They are checked when the subscription is
   * stored.
   *
   * @param type {@code nats}, {@code amqp}, {@code kafka}, {@code mqtt} or {@code jms}
   */
  public static Target target(String type, Map<String, ?> settings) {
    return new Target(type, JsonMapper.shared().valueToTree(settings));
  }
}
