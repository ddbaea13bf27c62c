package dev.onward;

import java.sql.Connection;

/** One attempt to deliver a message to a subscription, as its target sees it. */
public interface Delivery extends StoredMessage {
  /** The subscription's name. */
  String subscription();

  /** The number of this attempt, from 1. An operator's retry starts again at 1. */
  int attempt();

  /**
   * A key to pass to the system that is called, so that it can recognise a repeat. It is the
   * message's id through attempts, retries and replays, and gains a suffix when the message is
   * edited or an operator asks for a new key.
   */
  String idempotencyKey();

  /**
   * An unguessable, URL-safe token that {@link Subscriptions#settle} takes. For a pull consumer it
   * belongs to this attempt. For any other target it belongs to the delivery, and works until that
   * is settled.
   */
  String receipt();

  /**
   * The transaction that the handler's writes, what it publishes and the settlement commit in.
   *
   * @throws IllegalStateException unless the subscription is transactional or inline
   */
  Transaction transaction();

  /** The connection of {@link #transaction()}. */
  default Connection connection() {
    return transaction().connection();
  }
}
