package dev.onward.bridges.jms;

import dev.onward.Fields;
import dev.onward.bridges.broker.BrokerTargetType;
import dev.onward.bridges.broker.BrokerWriter;
import jakarta.jms.ConnectionFactory;

/**
 * Targets that send to a JMS queue or topic. Give one to {@link
 * dev.onward.OnwardBuilder#targetType}. The factory brings the address, credentials and TLS.
 */
public final class JmsTargetType extends BrokerTargetType {
  private final ConnectionFactory factory;

  /** The type {@code jms}. */
  public JmsTargetType(ConnectionFactory factory) {
    this("jms", factory);
  }

  /** A type with another name, for a second factory. */
  public JmsTargetType(String type, ConnectionFactory factory) {
    super(JmsDestination.broker(type), "format");
    this.factory = factory;
  }

  @Override
  protected BrokerWriter.Opener parse(Fields fields) {
    JmsDestination destination = JmsDestination.read(fields);
    boolean text = fields.choice("format", "bytes", "text").orElse("bytes").equals("text");
    return timeout -> new JmsWriter(factory, destination, text);
  }
}
