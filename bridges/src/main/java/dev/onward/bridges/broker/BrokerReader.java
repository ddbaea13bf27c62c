package dev.onward.bridges.broker;

import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** A connection that takes messages from a broker. One thread uses it. It never reconnects. */
public interface BrokerReader extends AutoCloseable {
  /** The longest that {@link #read} waits for a first message. */
  Duration WAIT = Duration.ofMillis(200);

  /** The most messages to give at once. */
  int BATCH = 3_000;

  /** Once the bodies in a batch come to this size, no more are added. */
  int BATCH_BYTES = 8 << 20;

  /** The next messages, in order, or none. Throws if the connection is lost. */
  List<Received> read() throws Exception;

  /** The checkpoints that the last {@link #read} advanced, to be saved with its messages. */
  default Map<String, String> getCheckpoints() {
    return Map.of();
  }

  /** What this reader subscribed or bound, if the broker collects messages for it. */
  default Optional<RemoteSubscription> getSubscription() {
    return Optional.empty();
  }

  /** Starts to remove an earlier subscription that has the id of this reader's own. */
  default Future<?> unsubscribe(RemoteSubscription obsolete) throws Exception {
    return CompletableFuture.failedFuture(new UnsupportedOperationException(obsolete.id()));
  }

  /** Acknowledges what the last {@link #read} gave, which is now on disk. */
  void acknowledge() throws Exception;

  @Override
  void close() throws Exception;

  /** Checked settings, ready to connect. */
  @FunctionalInterface
  interface Opener {
    /**
     * Connects.
     *
     * @param defaultName what to call the consumer at the broker, unless the settings say
     */
    BrokerReader open(String defaultName, SourceState state) throws Exception;

    /** Connects, and removes what {@link #getSubscription} gave, if it still exists. */
    default void unsubscribe(RemoteSubscription subscription) throws Exception {}
  }
}
