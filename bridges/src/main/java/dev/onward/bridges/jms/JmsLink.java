package dev.onward.bridges.jms;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import org.jspecify.annotations.Nullable;

/**
 * A connection with one transacted session, so that a batch is sent or acknowledged by one commit.
 *
 * @param <T> its producer or consumer
 */
final class JmsLink<T> {
  /** Makes the producer or consumer. */
  interface Maker<T> {
    T make(Session session) throws JMSException;
  }

  final Session session;
  final T end;
  private final Connection connection;
  private volatile @Nullable JMSException failure;

  JmsLink(ConnectionFactory factory, Maker<T> maker) throws JMSException {
    connection = factory.createConnection();
    try {
      connection.setExceptionListener(cause -> failure = cause);
      session = connection.createSession(true, Session.SESSION_TRANSACTED);
      end = maker.make(session);
      connection.start();
    } catch (JMSException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Sends a message outside the transaction, so that a refusal affects no other message. */
  void sendImmediately(String queue, Message message) throws JMSException {
    try (Session separate = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        MessageProducer producer = separate.createProducer(separate.createQueue(queue))) {
      producer.send(message);
    }
  }

  /** Why the connection was lost, if it was. */
  @Nullable JMSException failure() {
    return failure;
  }

  /** Closes each part, since closing a connection that a pool shares closes nothing. */
  void close() throws JMSException {
    try (connection;
        session) {
      if (end instanceof MessageConsumer consumer) {
        consumer.close();
      }
    }
  }
}
