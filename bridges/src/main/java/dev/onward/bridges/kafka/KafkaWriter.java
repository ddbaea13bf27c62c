package dev.onward.bridges.kafka;

import dev.onward.Delivery;
import dev.onward.Limits;
import dev.onward.Outcome;
import dev.onward.bridges.broker.BrokerWriter;
import dev.onward.bridges.broker.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Produces records that every in-sync replica confirms. */
final class KafkaWriter implements BrokerWriter {
  /** Room for any message that Onward holds, so that the broker's limit is the one that counts. */
  private static final int LARGEST = Limits.MAX_BODY_BYTES + (1 << 20);

  /** How the client describes a valid record whose batch the broker refused. */
  private static final String BATCH_REFUSED = "part of a batch";

  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;
  private volatile @Nullable Exception failure;

  KafkaWriter(KafkaSettings settings, Duration timeout) throws IOException {
    topic = settings.topic();
    int millis = (int) Math.max(1, Math.min(timeout.toMillis(), Integer.MAX_VALUE));
    Map<String, Object> properties = settings.properties();
    properties.put("acks", "all");
    properties.put("enable.idempotence", true);
    properties.put("linger.ms", 0);
    properties.put("max.block.ms", Endpoint.TIMEOUT.toMillis());
    // The client's own retries end with the attempt.
    properties.put("delivery.timeout.ms", millis);
    properties.put("request.timeout.ms", millis);
    properties.put("max.request.size", LARGEST);
    properties.put("buffer.memory", LARGEST);
    producer =
        new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the result.
  public CompletableFuture<Outcome> write(Delivery delivery) throws IOException {
    if (failure != null) {
      // Otherwise each of a batch would wait in turn for a topic that is missing.
      throw new IOException(failure);
    }
    ProducerRecord<byte[], byte[]> record = KafkaRecords.create(topic, delivery);
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    producer.send(record, (stored, error) -> answer(outcome, error));
    return outcome;
  }

  private void answer(CompletableFuture<Outcome> outcome, @Nullable Exception error) {
    if (error == null) {
      outcome.complete(Outcome.done());
    } else if (error instanceof RecordTooLargeException
        || error instanceof InvalidRecordException) {
      outcome.complete(Outcome.park("Kafka refused the record: " + error.getMessage()));
    } else if (String.valueOf(error.getMessage()).contains(BATCH_REFUSED)) {
      outcome.complete(Outcome.retry("Kafka refused another record of the same batch"));
    } else {
      failure = error;
      outcome.completeExceptionally(error);
    }
  }

  @Override
  public boolean usable() {
    return failure == null;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
