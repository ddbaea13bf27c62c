package dev.onward.bridges.amqp;

import dev.onward.Fields;
import dev.onward.StoredMessage;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.BrokerTargetType;
import dev.onward.bridges.broker.BrokerWriter;
import dev.onward.bridges.broker.Template;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Targets of type {@code amqp}: a queue, or an exchange and a routing key. */
public final class AmqpTargetType extends BrokerTargetType {
  /** Made by {@link java.util.ServiceLoader}. */
  public AmqpTargetType() {
    super(AmqpSettings.BROKER);
  }

  @Override
  protected BrokerWriter.Opener parse(Fields fields) {
    AmqpSettings settings = AmqpSettings.read(fields);
    Broker.either(fields, "queue", "exchange");
    Function<StoredMessage, String> routingKey = routingKey(fields, settings.queue());
    return timeout -> new AmqpWriter(settings, routingKey);
  }

  private static Function<StoredMessage, String> routingKey(Fields fields, @Nullable String queue) {
    if (queue != null) {
      return message -> queue;
    }
    String given = fields.text("routingKey").orElse(null);
    if (given == null) {
      return StoredMessage::topic;
    }
    return given.isEmpty()
        ? message -> ""
        : Template.target(fields, "routingKey", AmqpSettings.ROUTING_KEYS)::fill;
  }
}
