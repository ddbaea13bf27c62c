package dev.onward.testkit;

import dev.onward.From;
import dev.onward.Limits;
import dev.onward.Onward;
import dev.onward.Page;
import dev.onward.ParkedFilter;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import dev.onward.Target;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Removes from a running node's store whatever would change the result of the next test. */
final class StoreReset {
  /** The quoted schema of the inbox table that the current transaction has written to. */
  private static final String POSTGRESQL_SCHEMA_QUERY =
      "SELECT CAST(CAST(relnamespace AS regnamespace) AS text) FROM pg_locks JOIN pg_class"
          + " ON pg_class.oid = relation WHERE pid = pg_backend_pid() AND relname = 'onward_inbox'";

  private final Onward node;
  private final Runnable drain;

  /** The messages before this cursor were cancelled by an earlier reset. */
  private String logCursor = "0";

  StoreReset(Onward node, Runnable drain) {
    this.node = node;
    this.drain = drain;
  }

  /** Recreates the subscriptions that are in {@code recorded}, and only empties the others. */
  void run(Map<String, Subscription> recorded) {
    Subscriptions subscriptions = node.subscriptions();
    List<Subscription> recreated = new ArrayList<>();
    List<String> paused = new ArrayList<>();
    for (String name : getSubscriptionNames()) {
      Subscription subscription = recorded.get(name);
      if (subscription != null && isComplete(subscription)) {
        subscriptions.delete(name, true);
        recreated.add(subscription.from(From.NOW));
      } else {
        subscriptions.pause(name);
        paused.add(name);
      }
    }
    // A cancel or a discard can publish a failure reply or the result of a group.
    do {
      drain.run();
      node.parked().discardAll(ParkedFilter.ALL, _ -> {});
      drain.run();
    } while (cancelNextPage());
    deleteDeduplicationRows();
    if (!recreated.isEmpty()) {
      subscriptions.putAll(recreated);
    }
    paused.forEach(subscriptions::resume);
  }

  private List<String> getSubscriptionNames() {
    return Pages.readAll(cursor -> node.subscriptions().list(Limits.PAGE_ITEMS, cursor)).stream()
        .map(status -> status.subscription().name())
        .toList();
  }

  private static boolean isComplete(Subscription subscription) {
    return subscription.code().handler() != null || !subscription.target().equals(Target.JAVA);
  }

  /** Returns false at the end of the log. */
  private boolean cancelNextPage() {
    Page<StoredMessage> page = node.messages().tail(">", Limits.PAGE_ITEMS, logCursor);
    for (StoredMessage message : page.items()) {
      // An earlier run's reset has deleted the alias by which a keyed message is found.
      if (node.messages().status(message.id()).isPresent()) {
        node.messages().cancel(message.id());
      }
    }
    String nextCursor = page.next();
    if (nextCursor == null || nextCursor.equals(logCursor)) {
      return false;
    }
    logCursor = nextCursor;
    return true;
  }

  /** The API has no call for this, since production must never forget a key before its time. */
  private void deleteDeduplicationRows() {
    node.inbox("onward-testkit")
        .once(
            UUID.randomUUID().toString(),
            transaction -> {
              Connection connection = transaction.connection();
              String prefix = getSchemaPrefix(connection);
              try (Statement statement = connection.createStatement()) {
                statement.executeUpdate("DELETE FROM " + prefix + "onward_alias");
                statement.executeUpdate("DELETE FROM " + prefix + "onward_inbox");
              }
            });
  }

  private static String getSchemaPrefix(Connection connection) throws SQLException {
    if (!connection.getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
      return "";
    }
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(POSTGRESQL_SCHEMA_QUERY)) {
      row.next();
      return row.getString(1) + ".";
    }
  }
}
