package dev.onward.bridges.nats;

import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.DeliverPolicy;
import io.nats.client.api.RetentionPolicy;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds, checks, creates and deletes a source's durable consumer. */
final class NatsConsumers {
  private static final int CONSUMER_NOT_FOUND = 10014;
  private static final int STREAM_NOT_FOUND = 10059;
  private static final Set<Integer> NOT_FOUND = Set.of(CONSUMER_NOT_FOUND, STREAM_NOT_FOUND);

  /**
   * Which consumer a source reads.
   *
   * @param stream null for the one stream that holds {@code filter}
   * @param ownedBySource whether the name is the source's default, and not one that a user gave
   */
  record Selector(
      @Nullable String stream, @Nullable String filter, String name, boolean ownedBySource) {}

  private NatsConsumers() {}

  /** Returns the consumer, after creating it or updating its filter if necessary. */
  static ConsumerInfo prepare(
      JetStreamManagement jetStream, NatsSettings settings, Selector selector, SourceState state)
      throws IOException, JetStreamApiException {
    String stream = findStream(jetStream, selector);
    String resourceId = settings.endpoint() + "/" + stream + "/" + selector.name();
    ConsumerInfo consumer = findConsumer(jetStream, stream, selector.name()).orElse(null);
    if (consumer == null) {
      state.markResourceMissing(
          resourceId,
          "consumer %s of stream %s was deleted; reading restarts at the oldest message"
              .formatted(selector.name(), stream));
      consumer =
          jetStream.addOrUpdateConsumer(
              stream,
              ConsumerConfiguration.builder()
                  .durable(selector.name())
                  .ackPolicy(AckPolicy.Explicit)
                  .maxAckPending(3L * NatsReader.BATCH)
                  .filterSubject(selector.filter())
                  .build());
    }
    ConsumerConfiguration config = consumer.getConsumerConfiguration();
    checkSupported(selector.name(), config);
    if ((selector.filter() != null || selector.ownedBySource())
        && !Objects.equals(selector.filter(), config.getFilterSubject())) {
      consumer =
          jetStream.addOrUpdateConsumer(
              stream,
              ConsumerConfiguration.builder(config).filterSubject(selector.filter()).build());
    }
    state.markResourcePresent(resourceId);
    return consumer;
  }

  /** Refuses settings under which the source would lose messages, or store excluded ones. */
  static void checkSupported(String name, ConsumerConfiguration config) throws IOException {
    String unsupported;
    if (config.getDeliverSubject() != null) {
      unsupported = "deliver_subject, so it is not a pull consumer";
    } else if (config.getAckPolicy() == AckPolicy.None) {
      unsupported = "ack_policy none, so it does not wait until a message is stored";
    } else if (config.isHeadersOnly()) {
      unsupported = "headers_only, so it delivers no bodies";
    } else if (config.getMaxDeliver() > 0) {
      unsupported =
          "max_deliver "
              + config.getMaxDeliver()
              + ", so it drops messages while the store is down";
    } else if (config.hasMultipleFilterSubjects()) {
      unsupported = "several filter_subjects, and a source takes one";
    } else if (config.getDeliverPolicy() == DeliverPolicy.Last
        || config.getDeliverPolicy() == DeliverPolicy.LastPerSubject) {
      unsupported =
          "deliver_policy " + config.getDeliverPolicy() + ", whose start cannot be recovered";
    } else {
      return;
    }
    throw new IOException(
        "consumer " + name + " has " + unsupported + "; change it, or name another consumer");
  }

  static RemoteSubscription describe(ConsumerInfo consumer) {
    return new RemoteSubscription(
        consumer.getStreamName() + "/" + consumer.getName(),
        Map.of("stream", consumer.getStreamName(), "consumer", consumer.getName()));
  }

  /**
   * Deletes the consumer if its stream keeps messages for it. In other streams it holds only a
   * position, without which a later source of the same name would store everything again.
   */
  static void deleteIfCollecting(JetStreamManagement jetStream, RemoteSubscription subscription)
      throws IOException, JetStreamApiException {
    String stream = subscription.getAttribute("stream");
    String name = subscription.getAttribute("consumer");
    try {
      if (jetStream.getStreamInfo(stream).getConfiguration().getRetentionPolicy()
          == RetentionPolicy.Interest) {
        jetStream.deleteConsumer(stream, name);
      }
    } catch (JetStreamApiException e) {
      if (!NOT_FOUND.contains(e.getApiErrorCode())) {
        throw e;
      }
    }
  }

  private static String findStream(JetStreamManagement jetStream, Selector selector)
      throws IOException, JetStreamApiException {
    String named = selector.stream();
    List<String> streams =
        named == null ? jetStream.getStreamNames(selector.filter()) : List.of(named);
    if (streams.size() != 1) {
      throw new IOException(streams.size() + " streams hold the subject; create one, or name it");
    }
    return streams.getFirst();
  }

  private static Optional<ConsumerInfo> findConsumer(
      JetStreamManagement jetStream, String stream, String name)
      throws IOException, JetStreamApiException {
    try {
      return Optional.of(jetStream.getConsumerInfo(stream, name));
    } catch (JetStreamApiException e) {
      if (e.getApiErrorCode() != CONSUMER_NOT_FOUND) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
