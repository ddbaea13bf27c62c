package dev.onward;

/** Where a delivery stands. */
public enum State {
  /** Due, and waiting for its turn or its key. */
  WAITING,
  /** Not yet due. */
  SCHEDULED,
  /** Taken by a node or a pull consumer. */
  RUNNING,
  /** Failed, and to be tried again. */
  RETRYING,
  /** Deferred, and waiting for its callback. */
  AWAITING,
  /** It arrived. */
  DELIVERED,
  /** Given up on, and kept for repair. */
  PARKED,
  /** Given up on by the retry policy, or discarded by an operator. */
  DROPPED,
  /** Cancelled before any attempt succeeded. */
  CANCELLED;

  /** Whether nothing more happens without an operator. */
  public boolean isFinal() {
    return compareTo(DELIVERED) >= 0;
  }
}
