package dev.onward.bridges.jms;

import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.Received;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Receives a batch in a transaction. A commit covers all that was received, so none is read ahead.
 *
 * <p>An unreadable message is moved to another queue. If that fails, the batch ends with it and is
 * stored, but rolled back. The messages before it are then committed by themselves, and it alone is
 * rolled back until the broker dead-letters it.
 */
final class JmsReader implements BrokerReader {
  /** Above the default redelivery limits of Artemis (10) and ActiveMQ (7). */
  private static final int MAX_ROLLBACKS = 20;

  private final JmsDestination destination;
  private final String subscriptionName;
  private final JmsLink<MessageConsumer> link;
  private int maxBatchSize = BATCH;
  private boolean rollbackRequired;
  private @Nullable String rolledBackId;
  private int rollbackCount;

  JmsReader(ConnectionFactory factory, JmsDestination destination, String subscriptionName)
      throws JMSException {
    this.destination = destination;
    this.subscriptionName = subscriptionName;
    link =
        new JmsLink<>(
            factory,
            session ->
                destination.isQueue()
                    ? session.createConsumer(destination.in(session))
                    : session.createSharedDurableConsumer(
                        session.createTopic(destination.name()), subscriptionName));
  }

  @Override
  public List<Received> read() throws JMSException {
    checkConnection();
    List<Received> batch = new ArrayList<>();
    int receivedCount = 0;
    long bytes = 0;
    Message message = link.end.receive(WAIT.toMillis());
    while (message != null) {
      receivedCount++;
      try {
        byte[] body = JmsMessages.body(message);
        batch.add(JmsMessages.received(destination.name(), message, body));
        bytes += body.length;
      } catch (JMSException | RuntimeException unreadable) {
        checkConnection();
        moveUnreadable(message, unreadable).ifPresent(batch::add);
      }
      boolean full = rollbackRequired || receivedCount >= maxBatchSize || bytes >= BATCH_BYTES;
      message = full ? null : link.end.receiveNoWait();
    }
    maxBatchSize = rollbackRequired ? Math.max(1, receivedCount - 1) : BATCH;
    if (receivedCount > 0 && batch.isEmpty()) {
      // Only a redelivery whose note is already parked, so there is nothing to store first.
      acknowledge();
    }
    return batch;
  }

  /** Moves a message whose body Onward cannot hold, and returns the note to park, if it is new. */
  private Optional<Received> moveUnreadable(Message message, Exception cause) throws JMSException {
    String queue = destination.name() + ".unreadable";
    // Sending gives the message a new id.
    String id = message.getJMSMessageID();
    Received note = JmsMessages.describeUnreadable(destination.name(), message);
    try {
      link.sendImmediately(queue, message);
      return Optional.of(note.refuse(cause.getMessage() + "; it was moved to the queue " + queue));
    } catch (JMSException | RuntimeException e) {
      checkConnection();
      rollbackCount = String.valueOf(id).equals(rolledBackId) ? rollbackCount + 1 : 1;
      rolledBackId = String.valueOf(id);
      rollbackRequired = rollbackCount <= MAX_ROLLBACKS;
      note.refuse(
          "%s; it cannot be moved to the queue %s (%s), so it is left to the broker's dead-letter policy, and discarded after %d redeliveries"
              .formatted(cause.getMessage(), queue, e.getMessage(), MAX_ROLLBACKS));
      return rollbackCount == 1 || id == null ? Optional.of(note) : Optional.empty();
    }
  }

  private void checkConnection() throws JMSException {
    JMSException failure = link.failure();
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public Optional<RemoteSubscription> getSubscription() {
    return destination.isQueue()
        ? Optional.empty()
        : Optional.of(new RemoteSubscription(subscriptionName, Map.of()));
  }

  @Override
  public void acknowledge() throws JMSException {
    if (rollbackRequired) {
      rollbackRequired = false;
      link.session.rollback();
    } else {
      link.session.commit();
    }
  }

  @Override
  public void close() throws JMSException {
    link.close();
  }
}
