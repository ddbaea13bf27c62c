package dev.onward;

import org.jspecify.annotations.Nullable;

/**
 * A consumer's word on a delivery that it pulled or deferred. {@link Outcome#deferred} extends the
 * time that it has.
 *
 * @param receipt the delivery's receipt, or null if it is named by its message
 * @param messageId the message's id, or null if it is named by its receipt
 * @param outcome what came of it
 */
public record Settlement(@Nullable String receipt, @Nullable String messageId, Outcome outcome) {

  /** Checks that the delivery is named in exactly one way. */
  public Settlement {
    if ((receipt == null) == (messageId == null)) {
      throw new InvalidException("a settlement needs a receipt or a messageId; give one of them");
    }
  }

  /** Names the delivery by its receipt. */
  public static Settlement ofReceipt(String receipt, Outcome outcome) {
    return new Settlement(receipt, null, outcome);
  }

  /** Names the delivery by its message's id. */
  public static Settlement ofMessage(String messageId, Outcome outcome) {
    return new Settlement(null, messageId, outcome);
  }

  /** What a settlement did. */
  public enum Result {
    /** It took effect. */
    APPLIED,
    /** Nothing: the delivery is settled or not yet tried, or a newer attempt has it. */
    STALE,
    /** Nothing: no such delivery is known. */
    UNKNOWN
  }
}
