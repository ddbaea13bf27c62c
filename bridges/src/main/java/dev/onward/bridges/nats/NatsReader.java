package dev.onward.bridges.nats;

import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.Arrivals;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Received;
import dev.onward.bridges.broker.Template;
import io.nats.client.Connection;
import io.nats.client.ConsumeOptions;
import io.nats.client.Dispatcher;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.Message;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.impl.Headers;
import io.nats.client.impl.NatsJetStreamMetaData;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads a durable pull consumer, after what an earlier connection left unacknowledged. */
final class NatsReader implements BrokerReader {
  private static final Duration PULL_LIFE = Duration.ofSeconds(10);

  private record Receipt(long sequence, String ackSubject) {}

  private final Arrivals<Receipt> arrivals = new Arrivals<>();
  private final Connection connection;
  private final @Nullable Template subject;
  private final ConsumerInfo consumer;
  private final Unacknowledged earlier;
  private final StreamGapDetector gapDetector;
  private final boolean ownedBySource;
  private Map<String, String> checkpoints = Map.of();
  private boolean pulling;

  NatsReader(
      NatsSettings settings,
      NatsConsumers.Selector selector,
      @Nullable Template subject,
      SourceState state)
      throws Exception {
    this.subject = subject;
    ownedBySource = selector.ownedBySource();
    connection = NatsConnections.open(settings, arrivals::fail);
    try {
      JetStreamManagement jetStream = connection.jetStreamManagement();
      consumer = NatsConsumers.prepare(jetStream, settings, selector, state);
      gapDetector = new StreamGapDetector(jetStream, consumer, state);
      earlier = new Unacknowledged(connection, consumer);
    } catch (Exception e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public List<Received> read() throws Exception {
    if (!pulling && !earlier.fetch(this::arrived)) {
      pull();
      pulling = true;
    }
    List<Received> batch = arrivals.take();
    checkpoints = gapDetector.advance(arrivals.taken().stream().map(Receipt::sequence).toList());
    return batch;
  }

  @Override
  public Map<String, String> getCheckpoints() {
    return checkpoints;
  }

  @Override
  public Optional<RemoteSubscription> getSubscription() {
    return ownedBySource ? Optional.of(NatsConsumers.describe(consumer)) : Optional.empty();
  }

  @Override
  public void acknowledge() {
    // An empty answer acknowledges.
    arrivals.taken().forEach(receipt -> connection.publish(receipt.ackSubject(), null));
  }

  @Override
  public void close() throws InterruptedException, TimeoutException {
    boolean healthy = arrivals.close();
    try (connection) {
      if (healthy) {
        connection.flush(Endpoint.TIMEOUT);
      }
    }
  }

  private void pull() throws IOException, JetStreamApiException {
    // What is asked for bounds the client's queue, whose own limit would drop messages.
    Dispatcher dispatcher = connection.createDispatcher();
    dispatcher.setPendingLimits(0, 0);
    ConsumeOptions options =
        ConsumeOptions.builder()
            .batchBytes(Math.max(BATCH_BYTES, 2 * connection.getMaxPayload()))
            .expiresIn(PULL_LIFE.toMillis())
            .build();
    connection
        .getConsumerContext(consumer.getStreamName(), consumer.getName())
        .consume(options, dispatcher, this::pulled);
  }

  private void pulled(Message message) {
    NatsJetStreamMetaData meta = message.metaData();
    Headers headers = message.hasHeaders() ? message.getHeaders() : new Headers();
    arrived(
        new StreamMessage(
            message.getSubject(),
            message.getData(),
            headers.entrySet(),
            meta.streamSequence(),
            meta.timestamp().toInstant(),
            message.getReplyTo()));
  }

  private void arrived(StreamMessage message) {
    Received received = message.received(consumer.getStreamName());
    arrivals.add(
        subject == null
            ? received.matched(message.subject())
            : subject.describe(received, message.subject()),
        new Receipt(message.sequence(), message.receipt()));
  }
}
