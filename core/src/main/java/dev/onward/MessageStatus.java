package dev.onward;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message and what became of it.
 *
 * @param message the message, as it was published
 * @param deliveries one for each subscription that it went to
 */
public record MessageStatus(StoredMessage message, List<DeliveryStatus> deliveries) {

  /**
   * Where one delivery stands.
   *
   * @param subscription the subscription's name
   * @param state its state; after a replay, that of the latest delivery
   * @param nextAttemptAt when it is next due or, if awaiting, when the wait ends
   * @param heldBy the id of the earlier message of its key that it waits for
   * @param parkedId its id among the parked deliveries
   * @param attempts its attempts, oldest first: the first, and up to 99 of the latest
   */
  public record DeliveryStatus(
      String subscription,
      State state,
      @Nullable Instant nextAttemptAt,
      @Nullable String heldBy,
      @Nullable String parkedId,
      List<Attempt> attempts) {}
}
