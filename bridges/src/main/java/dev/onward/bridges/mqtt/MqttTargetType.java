package dev.onward.bridges.mqtt;

import dev.onward.Fields;
import dev.onward.bridges.broker.BrokerTargetType;
import dev.onward.bridges.broker.BrokerWriter;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Template;

/** Targets of type {@code mqtt}: a topic, or one for each key, at QoS 1. */
public final class MqttTargetType extends BrokerTargetType {
  /** Made by {@link java.util.ServiceLoader}. */
  public MqttTargetType() {
    super(MqttSettings.BROKER, "retain");
  }

  @Override
  protected BrokerWriter.Opener parse(Fields fields) {
    Endpoint endpoint = MqttSettings.endpoint(fields);
    Template topics = Template.target(fields, "remoteTopic", MqttSettings.TOPICS);
    boolean retain = fields.bool("retain").orElse(false);
    return timeout -> new MqttWriter(endpoint, topics, retain);
  }
}
