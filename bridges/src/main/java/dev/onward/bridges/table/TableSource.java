package dev.onward.bridges.table;

import dev.onward.InvalidException;
import dev.onward.Mode;
import dev.onward.Retry;
import dev.onward.bridges.Source;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds a source that polls a table with a primary key. Each row becomes a JSON message, and is
 * then deleted or marked. Not safe for use by several threads.
 *
 * <pre>{@code
 * sources.run("orders", "table", TableSource.of("orders").mark("status", "NEW", "SENT").in(shop));
 * }</pre>
 *
 * <p>Names are looked up in the database, and are never SQL. The source keeps its place in a small
 * table, {@code onward_poll}, which it makes beside the polled one if it is missing.
 */
public final class TableSource {
  private final ObjectNode definition = JsonNodeFactory.instance.objectNode();
  private @Nullable Retry retry;

  private TableSource() {}

  /** Polls this table. Call {@link #delete} or one of the marks too. */
  public static TableSource of(String table) {
    return new TableSource().set("table", table);
  }

  /** The table's schema, or its database in MariaDB and MySQL. By default the connection's. */
  public TableSource schema(String schema) {
    return set("schema", schema);
  }

  /** Where rows are published. By default the table's name. */
  public TableSource topic(String topic) {
    return set("topic", topic);
  }

  /** Takes every row, and deletes it. */
  public TableSource delete() {
    return set("delete", true);
  }

  /**
   * Takes the rows whose column holds one value, and sets it to another. A row that is set back is
   * a new message.
   *
   * @param from text, a number, a boolean, or null for NULL
   */
  public TableSource mark(String column, @Nullable Object from, Object to) {
    Map<String, @Nullable Object> mark = new HashMap<>(Map.of("column", column, "to", to));
    mark.put("from", from);
    return set("mark", mark);
  }

  /** Takes the rows whose column is NULL, and sets it to the database's current time. */
  public TableSource markTime(String column) {
    return set("mark", Map.of("column", column));
  }

  /** The columns of the body. By default all. */
  public TableSource columns(String... columns) {
    return set("columns", columns);
  }

  /** The column that gives the ordering key. By default the primary key does. */
  public TableSource keyColumn(String column) {
    return set("keyColumn", column);
  }

  /** Takes rows in ascending order of these columns, and then of the primary key. */
  public TableSource orderBy(String... columns) {
    return set("orderBy", columns);
  }

  /** The longest wait between looks at a table with nothing to take. By default a second. */
  public TableSource interval(Duration interval) {
    return set("interval", interval.toString());
  }

  /**
   * Takes each row and publishes it in one transaction, so that it commits with the effects of the
   * subscriptions whose mode is {@link Mode#INLINE_JOINED}. A row whose transaction fails is tried
   * again by this policy, and then parked. Only the later rows of its key wait for it.
   */
  public TableSource inline(Retry retry) {
    this.retry = retry;
    return set("inline", true);
  }

  /**
   * The source, for {@code Sources.run}, on a table in this database. For an {@link #inline} one,
   * the node must run on {@code JtaTransactions}, and the pool must enlist its connections there.
   *
   * @throws InvalidException naming the setting and the remedy
   */
  public Source.Opener in(DataSource dataSource) {
    TableSettings settings = settings();
    Poller.Factory poller =
        (database, intake) ->
            settings.inline()
                ? new InlinePoller(
                    database, intake, settings, new Enlisted(intake.onward(), dataSource))
                : new TablePoller(database, intake, settings);
    return intake -> new Polling(Database.of(dataSource), poller, intake, settings.interval());
  }

  /**
   * The source, for {@code Sources.run}, on a table in Onward's own database.
   *
   * @throws InvalidException naming the setting and the remedy
   */
  public Source.Opener inOwnDatabase() {
    return inOwnDatabase(settings());
  }

  static Source.Opener inOwnDatabase(TableSettings settings) {
    Poller.Factory poller =
        (database, intake) ->
            settings.inline()
                ? new InlinePoller(database, intake, settings, database)
                : new TablePoller(database, intake, settings);
    return intake -> new Polling(Database.of(intake.onward()), poller, intake, settings.interval());
  }

  private TableSettings settings() {
    return TableSettings.read(TableSettings.fields(definition), retry);
  }

  private TableSource set(String field, Object value) {
    definition.set(field, JsonMapper.shared().valueToTree(value));
    return this;
  }
}
