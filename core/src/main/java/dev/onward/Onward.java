package dev.onward;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;

/**
 * A running node: it stores messages, and delivers them to the targets that it can reach.
 *
 * <p>Safe for use by many threads. Bad input throws {@link InvalidException}; a database that
 * cannot be reached, or a full queue, throws {@link UnavailableException}.
 *
 * <p>Inside a transaction that the node knows of, no blocking call takes a second connection. Reads
 * use the transaction's; a publish, cancel, settlement or group commits or rolls back with it; and
 * any other write throws {@link InvalidException}.
 */
public interface Onward extends AutoCloseable {

  /** Builds a node on the application's PostgreSQL or SQLite database. */
  static OnwardBuilder builder(DataSource dataSource) {
    return new OnwardBuilder(dataSource, null);
  }

  /** Builds a node on a SQLite file, which is made if it is missing. */
  static OnwardBuilder builder(Path file) {
    return new OnwardBuilder(null, file);
  }

  /**
   * Publishes a message. Inside {@link #inTransaction}, a transactional handler or a transaction
   * that the node's {@link Transactions} knows, it commits or rolls back with that transaction.
   * Otherwise it returns after a synced commit.
   *
   * @throws ConflictException if the idempotency key was used on this topic with another body
   */
  default Published publish(Message message) {
    return publish(List.of(message)).get(0);
  }

  /** Publishes all of the messages, in the order given, or none. See {@link #publish(Message)}. */
  List<Published> publish(List<Message> messages);

  /**
   * Publishes in the transaction that is open on the caller's connection, with one INSERT. The
   * connection is never committed or closed, and one in autocommit is refused.
   */
  default Published publish(Connection connection, Message message) {
    return publish(connection, List.of(message)).get(0);
  }

  /** Publishes several messages in the caller's transaction, in the order given. */
  List<Published> publish(Connection connection, List<Message> messages);

  /** Publishes one message as {@link #publishAsync(List)} does. */
  default CompletableFuture<Published> publishAsync(Message message) {
    return publishAsync(List.of(message)).thenApply(all -> all.get(0));
  }

  /**
   * Publishes all of the messages or none, without blocking and outside any transaction. Every
   * subscription gets them durably, whatever its mode. Calls from one thread keep their order.
   *
   * <p>Every failure is reported through the future. It completes after a synced commit, on the
   * engine's thread, so what is chained to it must not block.
   */
  CompletableFuture<List<Published>> publishAsync(List<Message> messages);

  /**
   * Runs the work in a transaction, or in the calling thread's if it has one. It commits when the
   * work returns and rolls back when it throws; a checked exception is rethrown as the cause of an
   * {@link OnwardException}.
   */
  void inTransaction(Transaction.Work work);

  /** As {@link #inTransaction}, for work that gives a value. */
  <T> T callInTransaction(Transaction.Call<T> work);

  /** Requests, replies and groups. */
  Requests requests();

  /** Subscriptions, and the calls of pull consumers and callbacks. */
  Subscriptions subscriptions();

  /** What became of stored messages. */
  Messages messages();

  /** The deliveries that were given up on. */
  ParkedDeliveries parked();

  /** The inbox of one named receiver. */
  Inbox inbox(String consumer);

  /** The producer of this name, which need not exist yet. */
  Producer producer(String name);

  /** The documents of one kind, such as {@code tokens}, that all nodes share. */
  Registry registry(String kind);

  /** Health, the record of operators' actions, and backup. */
  Operations operations();

  /** A view of this node that records its operators' actions under the given name. */
  Onward as(String actor);

  /**
   * Stores what was accepted, lets running attempts finish up to the shutdown time-out, and hands
   * the rest back for any node to take.
   */
  @Override
  void close();
}
