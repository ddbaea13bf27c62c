package dev.onward.bridges.table;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.bridges.Source;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The source {@code table}: polls a table, as {@link TableSource} does, in the database at a JDBC
 * URL or else in Onward's own.
 */
public final class TableSourceType extends JdbcSourceType {
  private final @Nullable String ownSchema;

  /** Made by {@link java.util.ServiceLoader}. */
  public TableSourceType() {
    this(null);
  }

  /**
   * For a node whose connections do not start in the schema that its user means.
   *
   * @param ownSchema the default schema of a table in Onward's own database, or null for the
   *     connection's
   */
  public TableSourceType(@Nullable String ownSchema) {
    this.ownSchema = ownSchema;
  }

  @Override
  public String name() {
    return "table";
  }

  @Override
  Source.Opener read(ObjectNode definition) {
    Fields fields = TableSettings.fields(definition);
    TableSettings settings = TableSettings.read(fields, null);
    if (Stream.of("url", "user", "password").allMatch(field -> fields.node(field).isEmpty())) {
      return ownSchema == null || definition.hasNonNull("schema")
          ? TableSource.inOwnDatabase(settings)
          : read(definition.deepCopy().put("schema", ownSchema));
    }
    if (settings.inline()) {
      throw new InvalidException(
          "inline across two databases needs XA; leave url out for a table in Onward's own"
              + " database, or make the source in Java on an XA pool");
    }
    JdbcAddress address = new JdbcAddress(fields);
    Poller.Factory poller = (database, intake) -> new TablePoller(database, intake, settings);
    return intake -> new Polling(address.connect(), poller, intake, settings.interval());
  }
}
