package dev.onward;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The messages that are kept. */
public interface Messages {
  /** The message and each of its deliveries; empty if it is unknown or was pruned. */
  Optional<MessageStatus> status(String id);

  /**
   * Cancels the message's deliveries that are waiting, scheduled or retrying. A message that no
   * subscription has taken yet counts as one, and is no longer offered as unrouted. An attempt in
   * progress is not stopped and not counted, but if it fails its delivery ends as cancelled.
   *
   * <p>Inside a transaction, the cancel takes effect when that commits.
   *
   * @return how many; inside a transaction, how many it would cancel now
   * @throws NotFoundException if the message is unknown
   */
  int cancel(String id);

  /**
   * Reads the messages that match a pattern, in the order stored. The page's cursor is never null,
   * so a caller can follow the log; a page may be short before the end.
   *
   * @param after a cursor, or null for the latest {@code limit} matches within the last 256 MiB
   */
  Page<StoredMessage> tail(String pattern, int limit, @Nullable String after);
}
