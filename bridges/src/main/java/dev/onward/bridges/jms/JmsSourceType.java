package dev.onward.bridges.jms;

import dev.onward.Fields;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.BrokerSourceType;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/**
 * Sources that read a JMS queue, or a topic through a shared durable subscription. Give one to
 * {@link dev.onward.bridges.Sources}. The factory brings the address, credentials and TLS.
 */
public final class JmsSourceType extends BrokerSourceType {
  private final ConnectionFactory factory;

  /** The type {@code jms}. */
  public JmsSourceType(ConnectionFactory factory) {
    this("jms", factory);
  }

  /** A type with another name, for a second factory. */
  public JmsSourceType(String type, ConnectionFactory factory) {
    super(JmsDestination.broker(type));
    this.factory = factory;
  }

  @Override
  protected BrokerReader.Opener parse(Fields fields) {
    JmsDestination destination = JmsDestination.read(fields);
    return new BrokerReader.Opener() {
      @Override
      public BrokerReader open(String defaultName, SourceState state) throws JMSException {
        return new JmsReader(factory, destination, defaultName);
      }

      @Override
      public void unsubscribe(RemoteSubscription subscription) throws JMSException {
        try (Connection connection = factory.createConnection();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
          session.unsubscribe(subscription.id());
        } catch (InvalidDestinationException alreadyRemoved) {
          // An earlier attempt, or an operator, has removed it.
        }
      }
    };
  }
}
