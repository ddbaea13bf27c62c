package dev.onward.bridges.jms;

import dev.onward.Delivery;
import dev.onward.Outcome;
import dev.onward.bridges.broker.BrokerWriter;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends persistent messages, a batch to a transaction. The commit is the confirm. */
final class JmsWriter implements BrokerWriter {
  private record Unsent(Message message, int priority, CompletableFuture<Outcome> outcome) {}

  private final JmsLink<MessageProducer> link;
  private final boolean text;
  private final List<Unsent> batch = new ArrayList<>();

  JmsWriter(ConnectionFactory factory, JmsDestination destination, boolean text)
      throws JMSException {
    this.text = text;
    link = new JmsLink<>(factory, session -> session.createProducer(destination.in(session)));
  }

  @Override
  public CompletableFuture<Outcome> write(Delivery delivery) throws JMSException {
    Message message = JmsMessages.of(link.session, delivery, text);
    Unsent unsent = new Unsent(message, message.getJMSPriority(), new CompletableFuture<>());
    batch.add(unsent);
    return unsent.outcome();
  }

  @Override
  public void flush() throws JMSException {
    List<Unsent> all = List.copyOf(batch);
    batch.clear();
    send(all);
  }

  private void send(List<Unsent> messages) throws JMSException {
    try {
      for (Unsent unsent : messages) {
        link.end.send(
            unsent.message(),
            DeliveryMode.PERSISTENT,
            unsent.priority(),
            Message.DEFAULT_TIME_TO_LIVE);
      }
      link.session.commit();
      messages.forEach(unsent -> unsent.outcome().complete(Outcome.done()));
    } catch (JMSException e) {
      if (link.failure() != null) {
        throw e;
      }
      // If the session still works, one message may be at fault, and must not fail the others.
      link.session.rollback();
      if (messages.size() == 1) {
        messages.get(0).outcome().completeExceptionally(e);
      } else {
        for (Unsent unsent : messages) {
          send(List.of(unsent));
        }
      }
    }
  }

  @Override
  public boolean usable() {
    return link.failure() == null;
  }

  @Override
  public void close() throws JMSException {
    link.close();
  }
}
