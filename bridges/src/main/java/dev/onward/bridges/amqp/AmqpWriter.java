package dev.onward.bridges.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Outcome;
import dev.onward.StoredMessage;
import dev.onward.bridges.broker.BrokerWriter;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Publishes persistent, mandatory messages, and matches the broker's confirms to them. */
final class AmqpWriter implements BrokerWriter {
  private static final Pattern TOO_LARGE =
      Pattern.compile("message size \\d+ is larger than (?:configured )?max size (\\d+)");

  private record Unconfirmed(String id, int size, CompletableFuture<Outcome> outcome) {}

  private final NavigableMap<Long, Unconfirmed> unconfirmed = new ConcurrentSkipListMap<>();
  private final String exchange;
  private final Function<StoredMessage, String> routingKeys;
  private final Channel channel;

  AmqpWriter(AmqpSettings settings, Function<StoredMessage, String> routingKeys) throws Exception {
    this.routingKeys = routingKeys;
    exchange = Objects.requireNonNullElse(settings.exchange(), "");
    channel = AmqpConnections.open(settings.endpoint(), this::listen);
  }

  private void listen(Channel opened) throws IOException {
    Outcome refused = Outcome.unavailable("the broker refused the message; a queue may be full");
    opened.confirmSelect();
    opened.addReturnListener(this::returned);
    opened.addShutdownListener(this::closed);
    opened.addConfirmListener(
        (tag, earlierToo) -> settle(tag, earlierToo, Outcome.done()),
        (tag, earlierToo) -> settle(tag, earlierToo, refused));
  }

  @Override
  public CompletableFuture<Outcome> write(Delivery delivery) throws IOException {
    String routingKey = routingKeys.apply(delivery);
    AMQP.BasicProperties properties = AmqpProperties.create(delivery);
    // The client counts a publish even when it refuses it, and every later confirm would then be
    // matched to the wrong message. So whatever it could refuse is checked first.
    Limits.name("the routing key", routingKey.isEmpty() ? "-" : routingKey);
    int frameMax = channel.getConnection().getFrameMax();
    if (frameMax > 0 && properties.toFrame(0, delivery.size()).size() > frameMax) {
      throw new InvalidException("the headers are over the broker's frame_max of " + frameMax);
    }
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    unconfirmed.put(
        channel.getNextPublishSeqNo(),
        new Unconfirmed(delivery.idempotencyKey(), delivery.size(), outcome));
    try {
      channel.basicPublish(exchange, routingKey, true, properties, delivery.body());
    } catch (IllegalArgumentException e) {
      throw new IOException(e);
    }
    return outcome;
  }

  private void settle(long tag, boolean earlierToo, Outcome outcome) {
    Map<Long, Unconfirmed> settled = unconfirmed.subMap(earlierToo ? 0 : tag, true, tag, true);
    settled.values().forEach(message -> message.outcome().complete(outcome));
    settled.clear();
  }

  /** The broker returns what it cannot route, and then confirms it all the same. */
  private void returned(Return message) {
    Outcome unroutable =
        Outcome.retry(
            "no queue takes routing key %s on exchange %s; declare or bind one"
                .formatted(Limits.quote(message.getRoutingKey()), Limits.quote(exchange)));
    String id = AmqpProperties.getIdempotencyKey(message.getProperties());
    unconfirmed.values().stream()
        .filter(sent -> sent.id().equals(id))
        .forEach(sent -> sent.outcome().complete(unroutable));
  }

  /** A message over the broker's limit closes the channel. Only that one is at fault. */
  private void closed(ShutdownSignalException cause) {
    Matcher tooLarge = TOO_LARGE.matcher(String.valueOf(cause.getMessage()));
    long limit = tooLarge.find() ? Long.parseLong(tooLarge.group(1)) : Long.MAX_VALUE;
    for (Unconfirmed sent : unconfirmed.values()) {
      if (sent.size() > limit) {
        sent.outcome()
            .complete(Outcome.park("the body is over the broker's max_message_size of " + limit));
      } else if (limit != Long.MAX_VALUE) {
        sent.outcome()
            .complete(Outcome.retry("the broker closed the channel on another, oversized message"));
      } else {
        sent.outcome().completeExceptionally(cause);
      }
    }
  }

  @Override
  public boolean usable() {
    return channel.isOpen();
  }

  @Override
  public void close() {
    AmqpConnections.close(channel);
  }
}
