package dev.onward.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.ParkedFilter;
import dev.onward.model.Composer;
import dev.onward.model.Entry;
import dev.onward.model.Errors;
import dev.onward.model.TextEncoding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** A {@link ParkedFilter} as SQL. Headers and JSON fields are narrowed there and judged here. */
public final class ParkedSearch {
  private static final long STEP_BYTES = 4 << 20;
  private static final ObjectReader JSON =
      JsonMapper.shared()
          .reader()
          .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);

  private final StringBuilder where = new StringBuilder("1 = 1");
  private final List<Object> parameters = new ArrayList<>();
  private final Map<String, String> headers;
  private final Map<String, String> fields;
  private final String groupWhere;
  private final List<Object> groupParameters;
  private final boolean byGroupAlone;

  /**
   * One step of a search.
   *
   * @param last the id to go on from, or null at the end
   */
  public record Step(List<ParkedTable.Row> rows, @Nullable Long last) {}

  /** The subscription is the id of the one that the filter names, if it names one. */
  public ParkedSearch(ParkedFilter filter, @Nullable Long subscriptionId, TextEncoding encoding) {
    headers = filter.headers();
    fields = filter.fields();
    if (subscriptionId != null) {
      add("subscription_id = ?", subscriptionId);
    }
    filter.reason().ifPresent(reason -> add("reason = ?", reason.name()));
    filter.cause().ifPresent(cause -> add("cause = ?", cause));
    groupWhere = where.toString();
    groupParameters = List.copyOf(parameters);
    filter.topic().ifPresent(topic -> add("topic = ?", topic));
    filter.key().ifPresent(key -> add("ordering_key = ?", key));
    filter.since().ifPresent(time -> add("parked_at >= ?", time.toEpochMilli()));
    filter.until().ifPresent(time -> add("parked_at < ?", time.toEpochMilli()));
    filter
        .text()
        .ifPresent(text ->
            add(
                "({find body} OR {find error})",
                text.getBytes(UTF_8),
                encoding.replaceUnmappable(Errors.clean(text))));
    byGroupAlone = parameters.size() == groupParameters.size();
    filter.cause().ifPresent(cause -> add("cause_hash = ?", ParkedTable.hash(cause)));
    headers.values().stream()
        .filter(value -> !value.isEmpty())
        .limit(1)
        .forEach(value -> add("{find envelope}", (Object) value.getBytes(UTF_8)));
    // JSON writers escape none of these characters, so such a value stands in the body as it is.
    fields.values().stream()
        .filter(value -> value.matches("[\\w .@-]+"))
        .limit(1)
        .forEach(value -> add("{find body}", (Object) value.getBytes(UTF_8)));
  }

  /** How many match, if SQL alone can tell. */
  public Optional<Long> count(Sql sql) throws SQLException {
    if (!headers.isEmpty() || !fields.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        byGroupAlone
            ? sql.number(
                "SELECT SUM(size) FROM onward_cause WHERE " + groupWhere,
                0,
                groupParameters.toArray())
            : sql.number(
                "SELECT COUNT(*) FROM onward_parked WHERE " + where, 0, parameters.toArray()));
  }

  /** Looks at up to {@code limit} rows with ids strictly between two, from either end. */
  public Step step(Sql sql, long above, long below, boolean newestFirst, int limit)
      throws SQLException {
    List<long[]> found =
        sql.query(
            "SELECT id, octet_length(body) + octet_length(envelope) FROM onward_parked WHERE "
                + where
                + " AND id > ? AND id < ? ORDER BY id"
                + (newestFirst ? " DESC" : "")
                + " LIMIT ?",
            row -> new long[] {row.getLong(1), row.getLong(2)},
            Stream.concat(parameters.stream(), Stream.of(above, below, limit + 1)).toArray());
    List<Long> ids = new ArrayList<>();
    for (long bytes = 0; ids.size() < Math.min(limit, found.size()) && bytes < STEP_BYTES; ) {
      bytes += found.get(ids.size())[1];
      ids.add(found.get(ids.size())[0]);
    }
    List<ParkedTable.Row> rows = ParkedTable.byId(sql, ids);
    rows.removeIf(row -> !matches(row.task().entry()));
    if (newestFirst) {
      Collections.reverse(rows);
    }
    return new Step(rows, ids.size() < found.size() ? ids.get(ids.size() - 1) : null);
  }

  private boolean matches(Entry entry) {
    if (!headers.entrySet().stream()
        .allMatch(wanted -> wanted.getValue().equals(entry.headers().get(wanted.getKey())))) {
      return false;
    }
    try {
      JsonNode body = fields.isEmpty() ? Composer.object() : JSON.readTree(entry.bytes());
      return fields.entrySet().stream()
          .allMatch(wanted -> holds(body, wanted.getKey(), wanted.getValue()));
    } catch (JacksonException notJson) {
      return false;
    }
  }

  private static boolean holds(JsonNode body, String path, String value) {
    JsonNode node = body.at("/" + path.replace("~", "~0").replace("/", "~1").replace('.', '/'));
    return node.isValueNode() && value.equals(node.isString() ? node.asString() : node.toString());
  }

  private void add(String condition, Object... values) {
    where.append(" AND ").append(condition);
    parameters.addAll(List.of(values));
  }
}
