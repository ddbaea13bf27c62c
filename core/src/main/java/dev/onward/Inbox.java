package dev.onward;

import java.sql.Connection;

/** Gives exactly-once effects to a receiver that is not a subscription, such as a webhook. */
public interface Inbox {
  /**
   * Runs the work unless it has already committed for this consumer and id. It runs in the calling
   * thread's transaction, or else in a new one.
   *
   * @return false if the id is a repeat, and the work was not run
   */
  boolean once(String messageId, Transaction.Work work);

  /** As {@link #once(String, Transaction.Work)}, in the transaction open on this connection. */
  boolean once(Connection connection, String messageId, Transaction.Work work);
}
