package dev.onward.bridges.jms;

import dev.onward.Fields;
import dev.onward.bridges.broker.Broker;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.List;

/** A queue or a topic, by its name at the broker. */
record JmsDestination(String name, boolean isQueue) {
  static Broker broker(String type) {
    return new Broker(
        type,
        "jakarta.jms:jakarta.jms-api",
        "jakarta.jms.Session",
        List.of("queue", "remoteTopic"));
  }

  static JmsDestination read(Fields fields) {
    String field = Broker.either(fields, "queue", "remoteTopic");
    return new JmsDestination(Broker.name(fields, field).orElseThrow(), field.equals("queue"));
  }

  Destination in(Session session) throws JMSException {
    return isQueue ? session.createQueue(name) : session.createTopic(name);
  }
}
