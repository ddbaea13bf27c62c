package dev.onward.bridges.mqtt;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Template;

/** What MQTT's sources and targets both read. */
final class MqttSettings {
  static final Broker BROKER =
      new Broker(
          "mqtt",
          "com.hivemq:hivemq-mqtt-client",
          "com.hivemq.client.mqtt.MqttClient",
          Endpoint.fields("remoteTopic"));
  static final Template.Syntax TOPICS = new Template.Syntax("/", "+", "#");

  private MqttSettings() {}

  static Endpoint endpoint(Fields fields) {
    Endpoint endpoint =
        Endpoint.read(fields, new Endpoint.Scheme("mqtt", 1883, "mqtts", 8883, false));
    if (endpoint.hosts().size() > 1) {
      throw new InvalidException(fields.path("url") + " has several hosts; give one");
    }
    return endpoint;
  }
}
