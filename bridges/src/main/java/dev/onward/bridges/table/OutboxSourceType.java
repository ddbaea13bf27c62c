package dev.onward.bridges.table;

import dev.onward.Fields;
import dev.onward.bridges.Source;
import java.time.Duration;
import tools.jackson.databind.node.ObjectNode;

/** The source {@code outbox}: drains the {@link Outbox} of the database at a JDBC URL. */
public final class OutboxSourceType extends JdbcSourceType {
  @Override
  public String name() {
    return "outbox";
  }

  @Override
  Source.Opener read(ObjectNode definition) {
    Fields fields = Fields.of("", definition, "type", "url", "user", "password", "interval");
    JdbcAddress address = new JdbcAddress(fields);
    Duration interval = Polling.interval(fields);
    return intake -> new Polling(address.connect(), OutboxPoller::new, intake, interval);
  }
}
