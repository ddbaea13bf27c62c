package dev.onward.bridges.mqtt;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.BrokerSourceType;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Template;
import java.util.Optional;

/** Sources of type {@code mqtt}: a subscription at QoS 1, in a session that persists. */
public final class MqttSourceType extends BrokerSourceType {
  /** Made by {@link java.util.ServiceLoader}. */
  public MqttSourceType() {
    super(MqttSettings.BROKER, "clientId");
  }

  @Override
  protected BrokerReader.Opener parse(Fields fields) {
    Endpoint endpoint = MqttSettings.endpoint(fields);
    Template topics = Template.source(fields, "remoteTopic", MqttSettings.TOPICS);
    if (!topics.filter().matches("((\\+|[^+#/]*)/)*(\\+|#|[^+#/]*)")) {
      throw new InvalidException(
          "remoteTopic is "
              + Limits.quote(topics.filter())
              + "; use + for one whole level, and a last # for the rest");
    }
    Optional<String> clientId = Broker.name(fields, "clientId");
    return new BrokerReader.Opener() {
      @Override
      public BrokerReader open(String defaultName, SourceState state) throws Exception {
        return new MqttReader(endpoint, topics, clientId.orElse(defaultName), state);
      }

      @Override
      public void unsubscribe(RemoteSubscription subscription) throws Exception {
        MqttClients.deleteSession(endpoint, subscription.id());
      }
    };
  }
}
