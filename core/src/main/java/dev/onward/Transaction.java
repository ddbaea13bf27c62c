package dev.onward;

import java.sql.Connection;
import java.util.List;

/** An open transaction on Onward's database. Valid only on the thread and in the call given it. */
public interface Transaction {
  /** The transaction's connection. It refuses commit, rollback and close. */
  Connection connection();

  /** Publishes a message that commits or rolls back with this transaction. */
  default Published publish(Message message) {
    return publish(List.of(message)).get(0);
  }

  /** Publishes messages, in the order given, that commit or roll back with this transaction. */
  List<Published> publish(List<Message> messages);

  /** What runs in a transaction. */
  @FunctionalInterface
  interface Work {
    /** Throws to roll back. */
    void run(Transaction transaction) throws Exception;
  }

  /** What runs in a transaction and gives a value. */
  @FunctionalInterface
  interface Call<T> {
    /** Throws to roll back. */
    T call(Transaction transaction) throws Exception;
  }
}
