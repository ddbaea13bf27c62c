package dev.onward.bridges.amqp;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.Arrivals;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.Received;
import dev.onward.bridges.broker.Template;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Consumes a queue, and acknowledges each batch with one frame. */
final class AmqpReader implements BrokerReader {
  private final Arrivals<Long> arrivals = new Arrivals<>();
  private final String queue;
  private final @Nullable Template binding;
  private final @Nullable RemoteSubscription subscription;
  private final Channel channel;

  AmqpReader(
      AmqpSettings settings, String defaultName, @Nullable Template binding, SourceState state)
      throws Exception {
    this.binding = binding;
    queue = Objects.requireNonNullElse(settings.queue(), defaultName);
    subscription =
        binding == null
            ? null
            : AmqpTopology.describeBinding(
                defaultName, queue, Objects.requireNonNull(settings.exchange()), binding.filter());
    channel = AmqpConnections.open(settings.endpoint(), opened -> consume(opened, settings, state));
  }

  private void consume(Channel opened, AmqpSettings settings, SourceState state)
      throws IOException {
    AmqpTopology.prepareQueue(opened, settings, queue, state);
    if (subscription != null) {
      AmqpTopology.bind(opened, subscription);
    }
    opened.basicQos(2 * BATCH);
    opened.addShutdownListener(arrivals::fail);
    opened.basicConsume(
        queue,
        false,
        (tag, delivery) -> delivered(delivery),
        tag -> arrivals.fail(new IOException("queue " + queue + " was deleted, or has moved")));
  }

  private void delivered(Delivery delivery) {
    try {
      arrivals.add(received(delivery), delivery.getEnvelope().getDeliveryTag());
    } catch (RuntimeException e) {
      // The client would go on, and a later acknowledgement would cover this message.
      arrivals.fail(e);
    }
  }

  private Received received(Delivery delivery) {
    String routingKey = delivery.getEnvelope().getRoutingKey();
    Received received =
        new Received(
            binding == null || routingKey.isEmpty() ? queue : routingKey, delivery.getBody());
    AmqpProperties.read(delivery.getProperties(), received);
    if (binding != null) {
      return binding.describe(received, routingKey);
    }
    return routingKey.equals(queue) ? received : received.matched(routingKey);
  }

  @Override
  public Optional<RemoteSubscription> getSubscription() {
    return Optional.ofNullable(subscription);
  }

  @Override
  public List<Received> read() throws Exception {
    return arrivals.take();
  }

  @Override
  public void acknowledge() throws IOException {
    List<Long> tags = arrivals.taken();
    channel.basicAck(tags.get(tags.size() - 1), true);
  }

  @Override
  public void close() {
    arrivals.close();
    AmqpConnections.close(channel);
  }
}
