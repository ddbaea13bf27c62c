package dev.onward.bridges.table;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.bridges.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * An outbox in a database other than Onward's. The application writes to it in its own
 * transactions, with no node running, and a source drains it. {@link OutboxSchema} has its DDL.
 */
public final class Outbox {
  private Outbox() {}

  /** Publishes one message as {@link #publish(Connection, List)} does. */
  public static void publish(Connection connection, Message message) throws SQLException {
    publish(connection, List.of(message));
  }

  /**
   * Writes the messages, in the order given, in the transaction that is open on the connection. It
   * is never committed or closed here.
   *
   * @throws InvalidException before anything is written, if the connection is in autocommit or a
   *     message cannot go through an outbox
   */
  public static void publish(Connection connection, List<Message> messages) throws SQLException {
    if (connection.getAutoCommit()) {
      throw new InvalidException(
          "the connection is in autocommit, so the message would not commit with your data;"
              + " call setAutoCommit(false) first");
    }
    OutboxRow.insert(connection, messages);
  }

  /** A source that drains the outbox of this database, for {@code Sources.run}. */
  public static Source.Opener source(DataSource dataSource) {
    return source(dataSource, Polling.DEFAULT_INTERVAL);
  }

  /** As {@link #source(DataSource)}, with the longest wait between looks at an empty outbox. */
  public static Source.Opener source(DataSource dataSource, Duration interval) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("interval", interval.toString());
    Duration checked = Polling.interval(Fields.of("", json, "interval"));
    return intake -> new Polling(Database.of(dataSource), OutboxPoller::new, intake, checked);
  }
}
