package dev.onward.bridges.table;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a polled table's source is told, from Java or from a definition.
 *
 * @param table its name as the user wrote it
 * @param schema null for the connection's own
 * @param topic where its rows are published
 * @param mark null if rows are deleted
 * @param columns those of the body; empty for all
 * @param keyColumn gives the ordering key; null for the primary key
 * @param orderBy the columns that rows are taken in order of, before the primary key
 * @param inline whether a row is taken in the transaction of its inline handlers
 * @param retry for a row whose inline transaction fails
 * @param interval the longest wait between looks
 */
record TableSettings(
    String table,
    @Nullable String schema,
    String topic,
    @Nullable Mark mark,
    List<String> columns,
    @Nullable String keyColumn,
    List<String> orderBy,
    boolean inline,
    Retry retry,
    Duration interval) {

  /**
   * How a row is marked.
   *
   * @param column which holds the mark
   * @param from its value in a row that waits; null for NULL
   * @param to its value in a row that was taken; null for the current time
   */
  record Mark(String column, @Nullable JsonNode from, @Nullable JsonNode to) {}

  TableSettings {
    if (Limits.name("table", table).toLowerCase(Locale.ROOT).startsWith("onward_")) {
      throw new InvalidException(
          "table "
              + Limits.quote(table)
              + " is one of Onward's own; for an outbox, use type outbox");
    }
    if (Topics.isSystem(Topics.check("topic", topic))) {
      throw new InvalidException(
          "topic " + Limits.quote(topic) + " is one of Onward's own; give another");
    }
    if (retry.drops()) {
      throw new InvalidException(
          "retry.onExhausted is drop, but a row is always parked; remove it");
    }
  }

  /** Every column that these settings name. */
  List<String> getReferencedColumns() {
    List<String> names = new ArrayList<>(columns);
    names.addAll(orderBy);
    Optional.ofNullable(keyColumn).ifPresent(names::add);
    Optional.ofNullable(mark).map(Mark::column).ifPresent(names::add);
    return names;
  }

  static Fields fields(ObjectNode definition) {
    return Fields.of(
        "",
        definition,
        "type",
        "url",
        "user",
        "password",
        "table",
        "schema",
        "topic",
        "delete",
        "mark",
        "columns",
        "keyColumn",
        "orderBy",
        "inline",
        "retry",
        "interval");
  }

  /** Reads the fields. A policy made in Java stands in for {@code retry}. */
  static TableSettings read(Fields fields, @Nullable Retry fromJava) {
    String table = fields.required("table");
    Mark mark = fields.object("mark", "column", "from", "to").map(TableSettings::mark).orElse(null);
    if (fields.bool("delete").orElse(false) == (mark != null)) {
      throw new InvalidException(
          "say what becomes of a row that was taken: either delete: true, or mark: {column, from, to}");
    }
    boolean inline = fields.bool("inline").orElse(false);
    Optional<Retry> retry =
        Optional.ofNullable(fromJava).or(() -> fields.node("retry").map(TableSettings::retry));
    if (retry.isPresent() && !inline) {
      throw new InvalidException("retry is only for an inline source; set it on the subscriptions");
    }
    return new TableSettings(
        table,
        fields.text("schema").orElse(null),
        fields.text("topic").orElse(table),
        mark,
        fields.texts("columns").orElse(List.of()),
        fields.text("keyColumn").orElse(null),
        fields.texts("orderBy").orElse(List.of()),
        inline,
        retry.orElse(Retry.DEFAULT),
        Polling.interval(fields));
  }

  private static Mark mark(Fields mark) {
    Optional<String> from = mark.text("from");
    Optional<String> to = mark.text("to");
    if (from.isPresent() && to.filter(value -> !value.equalsIgnoreCase(from.get())).isEmpty()) {
      throw new InvalidException(
          "mark.to must differ from mark.from; give the value of a row that was taken");
    }
    return new Mark(
        mark.required("column"), mark.node("from").orElse(null), mark.node("to").orElse(null));
  }

  /** A policy has one JSON form, and it is read as part of a subscription. */
  private static Retry retry(JsonNode json) {
    try {
      return Subscription.named("table")
          .withJson(JsonNodeFactory.instance.objectNode().set("retry", json))
          .retry();
    } catch (InvalidException e) {
      throw new InvalidException(
          String.valueOf(e.getMessage()).replace("subscription \"table\": ", ""));
    }
  }
}
