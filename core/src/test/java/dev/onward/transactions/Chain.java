package dev.onward.transactions;

import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Subscription;
import dev.onward.Transaction;
import dev.onward.fixtures.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Three handlers, a, b and c. Each copies its row from one table to the other, and publishes to the
 * next. The publisher copies a row too, so the copies show whose transaction committed.
 */
final class Chain {
  final Map<String, Thread> threads = new ConcurrentHashMap<>();

  /** The step that throws, once it has copied and published. */
  volatile String failing = "";

  /** The step that catches what its publish throws. */
  volatile String catching = "";

  private final TestDatabase database;

  Chain(TestDatabase database) {
    this.database = database;
    database.execute("CREATE TABLE originals (step text)");
    database.execute("CREATE TABLE copies (step text)");
    database.execute("INSERT INTO originals VALUES ('publisher'), ('a'), ('b'), ('c')");
  }

  Subscription[] in(Mode all) {
    return in(all, all, all);
  }

  Subscription[] in(Mode a, Mode b, Mode c) {
    return new Subscription[] {link("a", a, "b"), link("b", b, "c"), link("c", c, "end")};
  }

  /** Starts the chain from a transaction. */
  void run(Onward onward) {
    onward.inTransaction(transaction -> step("publisher", transaction, "a"));
  }

  List<String> copies() {
    return database.column("SELECT step FROM copies ORDER BY step");
  }

  private Subscription link(String name, Mode mode, String next) {
    return OnOneStore.on(name)
        .mode(mode)
        .transactional()
        .handle(String.class, (body, delivery) -> step(name, delivery.transaction(), next));
  }

  private void step(String name, Transaction transaction, String next) throws SQLException {
    threads.put(name, Thread.currentThread());
    OnOneStore.execute(
        transaction.connection(),
        "INSERT INTO copies SELECT step FROM originals WHERE step = '" + name + "'");
    try {
      transaction.publish(Message.to(next).text("go"));
    } catch (IllegalStateException e) {
      if (!name.equals(catching)) {
        throw e;
      }
    }
    if (name.equals(failing)) {
      throw new IllegalStateException(name + " failed");
    }
  }
}
