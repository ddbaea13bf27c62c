package dev.onward.bridges.amqp;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.bridges.broker.Broker;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Template;
import org.jspecify.annotations.Nullable;

/** How to reach RabbitMQ, and what at it. */
record AmqpSettings(Endpoint endpoint, @Nullable String queue, @Nullable String exchange) {
  static final Broker BROKER =
      new Broker(
          "amqp",
          "com.rabbitmq:amqp-client",
          "com.rabbitmq.client.Channel",
          Endpoint.fields("queue", "exchange", "routingKey"));
  static final Template.Syntax ROUTING_KEYS = new Template.Syntax(".", "*", "#");

  static AmqpSettings read(Fields fields) {
    AmqpSettings settings =
        new AmqpSettings(
            Endpoint.read(fields, new Endpoint.Scheme("amqp", 5672, "amqps", 5671, true)),
            Broker.name(fields, "queue").orElse(null),
            fields.text("exchange").orElse(null));
    if (settings.exchange == null
        && (settings.queue == null || fields.text("routingKey").isPresent())) {
      throw new InvalidException(
          "give " + fields.path("queue") + ", or " + fields.path("exchange") + " with routingKey");
    }
    return settings;
  }
}
