package dev.onward;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A delivery that was given up on.
 *
 * @param id its own id
 * @param subscription null if it could not be accepted, or is unrouted
 * @param message its copy of the message, with any edits. An invalid one's topic may be malformed
 * @param reason why it was parked
 * @param error the last error, cut to 8,000 characters
 * @param cause the error's first line with ids and numbers left out, which it is grouped by
 * @param parkedAt when
 * @param attempts its attempts, oldest first
 */
public record Parked(
    String id,
    @Nullable String subscription,
    StoredMessage message,
    Reason reason,
    String error,
    String cause,
    Instant parkedAt,
    List<Attempt> attempts) {

  /** Why a delivery was parked. */
  public enum Reason {
    /** Its attempts are spent. */
    EXHAUSTED,
    /** Its target refused it for good, or its body could not be decoded. */
    REJECTED,
    /** Its time to live ran out. */
    EXPIRED,
    /** The process died each time that it ran. */
    CRASHED,
    /** It came from an outbox or a source, and could not be accepted. */
    INVALID,
    /** No subscription took it within the retention. */
    UNROUTED
  }

  /**
   * The parked deliveries that share a subscription, a reason and a cause.
   *
   * @param subscription null for messages that could not be accepted, or are unrouted
   * @param reason why they were parked
   * @param cause what their errors have in common
   * @param count how many
   * @param firstAt when the group began
   * @param lastAt when it last grew
   */
  public record Group(
      @Nullable String subscription,
      Reason reason,
      String cause,
      long count,
      Instant firstAt,
      Instant lastAt) {}

  /**
   * What to change in a retry. A null part stays as it is. Any change gives the delivery a new
   * idempotency key, and keeps the original in the record of actions.
   *
   * @param body the new body
   * @param contentType the new content type
   * @param headers the headers, in place of all the old ones
   * @param topic the new topic, only for a message that could not be accepted
   * @param newKey gives a new idempotency key even without a change
   */
  @SuppressWarnings("ArrayRecordComponent") // A body is bytes, and edits are never compared.
  public record Edit(
      byte @Nullable [] body,
      @Nullable String contentType,
      @Nullable Map<String, String> headers,
      @Nullable String topic,
      boolean newKey) {
    /** No change. */
    public static final Edit NONE = new Edit(null, null, null, null, false);

    /** Replaces the body alone. */
    public static Edit ofBody(byte[] body) {
      return new Edit(body.clone(), null, null, null, false);
    }
  }
}
