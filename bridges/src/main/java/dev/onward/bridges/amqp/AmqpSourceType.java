package dev.onward.bridges.amqp;

import dev.onward.Fields;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.BrokerSourceType;
import dev.onward.bridges.broker.Template;

/** Sources of type {@code amqp}: a queue, or one that Onward binds to an exchange. */
public final class AmqpSourceType extends BrokerSourceType {
  /** Made by {@link java.util.ServiceLoader}. */
  public AmqpSourceType() {
    super(AmqpSettings.BROKER);
  }

  @Override
  protected BrokerReader.Opener parse(Fields fields) {
    AmqpSettings settings = AmqpSettings.read(fields);
    Template binding =
        settings.exchange() == null
            ? null
            : Template.source(fields, "routingKey", AmqpSettings.ROUTING_KEYS);
    return new BrokerReader.Opener() {
      @Override
      public BrokerReader open(String defaultName, SourceState state) throws Exception {
        return new AmqpReader(settings, defaultName, binding, state);
      }

      @Override
      public void unsubscribe(RemoteSubscription subscription) throws Exception {
        AmqpConnections.close(
            AmqpConnections.open(
                settings.endpoint(), channel -> AmqpTopology.unbind(channel, subscription)));
      }
    };
  }
}
