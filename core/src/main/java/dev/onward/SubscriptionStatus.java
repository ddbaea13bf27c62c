package dev.onward;

import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A subscription and how it is doing, across all nodes.
 *
 * @param subscription its definition, with secrets masked
 * @param paused whether an operator paused it
 * @param breaker the breaker's state
 * @param counts how many deliveries are in each state. Delivered, dropped and cancelled ones are
 *     counted from its creation
 * @param failedAttempts how many attempts have failed since its creation
 * @param oldestWaiting since when the oldest delivery that could start has waited
 * @param lastError the error of the latest failed attempt
 * @param local whether this node can deliver it. False for a handler that it does not have
 */
public record SubscriptionStatus(
    Subscription subscription,
    boolean paused,
    Breaker breaker,
    Map<State, Long> counts,
    long failedAttempts,
    @Nullable Instant oldestWaiting,
    @Nullable String lastError,
    boolean local) {

  /** How many deliveries are in this state. */
  public long count(State state) {
    return counts.getOrDefault(state, 0L);
  }

  /** How many deliveries are neither finished nor parked. */
  public long unfinished() {
    return Stream.of(State.values()).filter(state -> !state.isFinal()).mapToLong(this::count).sum();
  }

  /** The states of a circuit breaker. */
  public enum Breaker {
    /** Deliveries flow. */
    CLOSED,
    /** The target is unavailable, and gets only probes. */
    OPEN,
    /** A probe succeeded, and concurrency is growing back. */
    RECOVERING
  }
}
