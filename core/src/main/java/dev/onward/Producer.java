package dev.onward;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A named publisher that copies messages from another system, and repeats its latest batches after
 * a crash or an outage.
 *
 * <p>An idempotency key is normally forgotten with its message. The keys of a producer's latest
 * publishes are kept for as long as the producer is silent, and for a full retention period after
 * it publishes again, so a repeat is recognised after an outage of any length.
 */
public interface Producer {
  /** As {@link Onward#publishAsync(List)}, and retains the idempotency keys. */
  default CompletableFuture<List<Published>> publishAsync(List<Message> messages) {
    return publishAsync(messages, Map.of());
  }

  /**
   * As {@link #publishAsync(List)}, and saves checkpoints in the same commit. Each publish succeeds
   * or fails alone, so wait for the earlier ones before saving a checkpoint that covers them.
   *
   * @param messages may be empty, to save checkpoints alone
   * @param checkpoints values by name, such as an offset for each partition. Each name and value is
   *     1 to 255 bytes. Checkpoints that are not named keep their values
   */
  CompletableFuture<List<Published>> publishAsync(
      List<Message> messages, Map<String, String> checkpoints);

  /** Reads the saved checkpoints from the store. */
  Map<String, String> getCheckpoints();

  /** Declares that no earlier publish will be repeated, so its keys expire with their messages. */
  void releaseKeys();

  /** Releases the keys and deletes the checkpoints. */
  void delete();
}
