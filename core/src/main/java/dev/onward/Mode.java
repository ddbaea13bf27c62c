package dev.onward;

/**
 * When, and in which transaction, a Java handler runs. A message that a mode cannot take, such as
 * one from another node or one with a delay, is delivered durably.
 */
public enum Mode {
  /** Later, on a worker, from the store. Retried, then parked. */
  DURABLE,
  /**
   * Later, from a bounded queue, once the publisher has committed. What is queued is lost in a
   * crash. A failure is stored, retried, then parked.
   */
  IN_MEMORY,
  /**
   * Now, on the publisher's thread, in a transaction of its own. A failure rolls back that one
   * alone, and is thrown to the publisher. Inside a transaction it needs PostgreSQL, and takes a
   * second connection from the pool.
   */
  INLINE_NEW_TRANSACTION,
  /**
   * Now, on the publisher's thread, in the publisher's transaction, or a new one if there is none.
   * A failure rolls back the whole transaction.
   */
  INLINE_JOINED
}
