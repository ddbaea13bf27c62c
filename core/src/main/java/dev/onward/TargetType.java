package dev.onward;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A kind of target, such as HTTP or a broker. A node delivers to the subscriptions whose type it
 * has. Types are found by {@link java.util.ServiceLoader} or given to the builder, and the node
 * closes them when it closes. Making one must be cheap.
 */
public interface TargetType extends AutoCloseable {
  /** The value of {@code target.type}. */
  String name();

  /**
   * Checks settings that a user gave, and returns those to store: with defaults filled in, secrets
   * made, and masked values restored from the stored settings. Connects to nothing.
   *
   * @param stored the subscription's present settings, if it has a target of this type
   * @throws InvalidException naming the field and the remedy
   */
  ObjectNode prepare(ObjectNode given, @Nullable ObjectNode stored);

  /** The stored settings with every secret masked. */
  ObjectNode mask(ObjectNode stored);

  /**
   * Makes the sender of one subscription, whose target holds the stored settings. Called on a
   * worker before the first attempt, and again when the subscription changes. If it throws, the
   * attempt is unavailable and the next one calls it again.
   *
   * @param maxBody the largest reply that the node stores. A reply that is longer, even by one
   *     byte, is published as a failure, so a sender need read no more than that
   */
  Sender open(Subscription subscription, int maxBody) throws Exception;

  @Override
  default void close() {}

  /** Sends one subscription's deliveries. */
  interface Sender extends AutoCloseable {
    /**
     * Starts an attempt, and should not wait for its end. Called by one thread at a time. An
     * exception is classified as a handler's is. At the time-out, the future is cancelled.
     */
    CompletableFuture<Outcome> send(Delivery delivery) throws Exception;

    /** Called once no attempt is running. */
    @Override
    default void close() {}
  }
}
