package dev.onward;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions of a store. A change reaches every node. A call that names a subscription that
 * does not exist throws {@link NotFoundException}.
 */
public interface Subscriptions {
  /**
   * Creates the subscription, or updates it and keeps its backlog. One with a handler is from then
   * on delivered by this node.
   */
  default Saved put(Subscription subscription) {
    return putAll(List.of(subscription)).get(0);
  }

  /**
   * Puts all of the subscriptions, or none. Each is stored before any of their handlers runs, so a
   * new one misses nothing that another's handler publishes.
   */
  List<Saved> putAll(List<Subscription> subscriptions);

  /**
   * As {@link #putAll}, but a subscription that is new also takes the messages stored since this
   * node started, as if it had been given to the builder. For a framework that finds its handlers
   * later.
   */
  List<Saved> putAllSinceStart(List<Subscription> subscriptions);

  /** The subscription and its present state. */
  Optional<SubscriptionStatus> get(String name);

  /** Subscriptions in order of name, after the cursor. */
  Page<SubscriptionStatus> list(int limit, @Nullable String after);

  /** The names of the subscriptions that the message would go to, as this node knows them. */
  List<String> matching(Message message);

  /**
   * Deletes the subscription.
   *
   * @throws ConflictException if it has unfinished or parked deliveries, unless forced
   */
  void delete(String name, boolean force);

  /** Starts no more attempts, retries included. Messages keep arriving in its backlog. */
  void pause(String name);

  /** Undoes {@link #pause}. */
  void resume(String name);

  /**
   * Delivers again the kept messages that match it and were published from {@code since} up to
   * {@code until}, behind its backlog and through its limits. It skips those that were cancelled or
   * are still on their way, and sends an edited one as edited.
   *
   * @param until null for now
   * @param newKey gives each delivery a new idempotency key, so that the target acts on it again
   * @return how many
   */
  long replay(String name, Instant since, @Nullable Instant until, boolean newKey);

  /**
   * Takes up to {@code max} deliveries of a pull subscription, each to be settled within its {@code
   * ackTimeout}. The future completes as soon as there are any, or empty after the wait, on the
   * engine's thread. Cancel it to stop waiting. It does not block, and waiting costs no thread.
   */
  CompletableFuture<List<Delivery>> pull(String name, int max, Duration wait);

  /**
   * Settles pulled or deferred deliveries in one transaction, and gives a result for each. Inside
   * the caller's transaction they take effect when that commits, and the results say what they
   * would do now.
   */
  List<Settlement.Result> settle(String name, List<Settlement> settlements);

  /** Settles the delivery that the receipt belongs to, whatever its subscription. */
  Settlement.Result settle(String receipt, Outcome outcome);

  /**
   * What {@link #put} stored.
   *
   * @param subscription with its secrets unmasked, so that a secret that was made can be shown once
   * @param created whether it is new
   */
  record Saved(Subscription subscription, boolean created) {}
}
