package dev.onward;

import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds and repairs parked deliveries. An id that is not parked throws {@link NotFoundException}.
 */
public interface ParkedDeliveries {
  /** Those that match, newest first. A page of large bodies may be short before the end. */
  Page<Parked> search(ParkedFilter filter, int limit, @Nullable String after);

  /** How many match. */
  long count(ParkedFilter filter);

  /** Counts by subscription, reason and cause: the 1,000 largest, largest first. */
  List<Parked.Group> groups();

  /** One parked delivery. */
  Optional<Parked> get(String id);

  /** Retries it unchanged. */
  default void retry(String id) {
    retry(id, Parked.Edit.NONE);
  }

  /**
   * Delivers it again, to its subscription alone, with fresh attempts and time to live. A message
   * that could not be accepted, or is unrouted, is published anew, or stays parked with an {@link
   * InvalidException}.
   */
  void retry(String id, Parked.Edit edit);

  /** Deletes it, which frees its key. */
  void discard(String id);

  /**
   * Retries those that match and were parked before the call, oldest first, in small transactions
   * and through each subscription's limits. Messages that are still invalid stay parked.
   *
   * @param progress told the count so far after each step; it may throw to stop
   * @return how many
   */
  long retryAll(ParkedFilter filter, boolean newKey, LongConsumer progress);

  /** Discards those that match, in steps as {@link #retryAll} does. */
  long discardAll(ParkedFilter filter, LongConsumer progress);

  /**
   * Parks what a source received and could not publish, under no subscription. The topic may be
   * malformed and the body over the limit; both are kept for repair. Returns after a synced commit.
   *
   * @param envelope has the rest that a retry is published with, such as the headers, the key and
   *     the content type. Its own topic, body and idempotency key are not used
   * @param reason {@code INVALID}, unless the source ran handlers itself and gave up
   * @param identity names the message at its source, so that a repeat is parked once; or null
   */
  void parkInvalid(
      String topic,
      byte[] body,
      Message envelope,
      Parked.Reason reason,
      String error,
      @Nullable String identity);
}
