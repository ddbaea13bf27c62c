package dev.onward.bridges.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.onward.Limits;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Declares and checks a source's queue, and adds and removes its binding. */
final class AmqpTopology {
  /** RabbitMQ 4 drops a message after 20 deliveries by default. Only it takes -1 for no limit. */
  private static final Map<String, Object> QUEUE_ARGUMENTS =
      Map.of("x-queue-type", "quorum", "x-delivery-limit", Integer.MAX_VALUE);

  private AmqpTopology() {}

  /** Declares the source's own queue if it is missing, and reports a queue that was deleted. */
  static void prepareQueue(Channel channel, AmqpSettings settings, String queue, SourceState state)
      throws IOException {
    String resourceId = settings.endpoint() + "/" + settings.endpoint().path() + "/" + queue;
    // Passive, because redeclaring an existing queue with other arguments is an error.
    if (probe(channel, probe -> probe.queueDeclarePassive(queue))
        .filter(error -> error.startsWith("NOT_FOUND - no queue"))
        .isPresent()) {
      state.markResourceMissing(
          resourceId, "queue " + Limits.quote(queue) + " was deleted, with any unread messages");
      if (settings.queue() != null) {
        throw new IOException("queue " + Limits.quote(queue) + " does not exist; declare it");
      }
      channel.queueDeclare(queue, true, false, false, QUEUE_ARGUMENTS);
    } else if (isStream(channel, queue)) {
      throw new IOException(
          "queue %s is a stream, which does not track acknowledgements; use a quorum or classic queue"
              .formatted(Limits.quote(queue)));
    }
    state.markResourcePresent(resourceId);
  }

  /**
   * AMQP has no query for a queue's type. Every type refuses this consumer, so it takes no message:
   * a stream because it has no prefetch count, and the others because of its argument.
   */
  private static boolean isStream(Channel channel, String queue) throws IOException {
    Map<String, Object> arguments = Map.of("x-stream-offset", "next");
    return probe(
            channel, probe -> probe.basicConsume(queue, false, arguments, (_, _) -> {}, _ -> {}))
        .filter(error -> error.contains("prefetch count is not set"))
        .isPresent();
  }

  /** Runs an operation on a temporary channel, and returns the broker's refusal, if any. */
  private static Optional<String> probe(Channel channel, AmqpConnections.Setup operation)
      throws IOException {
    Channel temporary = channel.getConnection().createChannel();
    try {
      operation.run(temporary);
      temporary.abort();
      return Optional.empty();
    } catch (IOException e) {
      if (e.getCause() instanceof ShutdownSignalException signal
          && signal.getReason() instanceof AMQP.Channel.Close close) {
        return Optional.of(close.getReplyText());
      }
      throw e;
    }
  }

  static RemoteSubscription describeBinding(
      String owner, String queue, String exchange, String routingKey) {
    return new RemoteSubscription(
        SourceState.hashName(String.join("\n", List.of(owner, queue, exchange, routingKey))),
        Map.of("owner", owner, "queue", queue, "exchange", exchange, "routingKey", routingKey));
  }

  static void bind(Channel channel, RemoteSubscription binding) throws IOException {
    channel.queueBind(
        binding.getAttribute("queue"),
        binding.getAttribute("exchange"),
        binding.getAttribute("routingKey"),
        getBindingArguments(binding));
  }

  static void unbind(Channel channel, RemoteSubscription binding) throws IOException {
    channel.queueUnbind(
        binding.getAttribute("queue"),
        binding.getAttribute("exchange"),
        binding.getAttribute("routingKey"),
        getBindingArguments(binding));
  }

  /**
   * On a user's queue, the argument keeps the source's binding apart from an equal one of theirs.
   */
  private static Map<String, Object> getBindingArguments(RemoteSubscription binding) {
    String owner = binding.getAttribute("owner");
    return owner.equals(binding.getAttribute("queue")) ? Map.of() : Map.of("x-onward-owner", owner);
  }
}
