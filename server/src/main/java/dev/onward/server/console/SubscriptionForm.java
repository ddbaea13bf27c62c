package dev.onward.server.console;

import dev.onward.Subscription;
import dev.onward.server.console.view.Field;
import dev.onward.server.console.view.Params;
import dev.onward.server.console.view.Show;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A subscription's JSON form, spread over the controls of a form and gathered again. A control is
 * named for its JSON path, and the engine does all the checking.
 */
final class SubscriptionForm {
  private static final Field TOPICS =
      Field.text(
              "topics",
              "Topics",
              "order.*, invoice.paid",
              "Patterns, in which * is one word and > is the rest.")
          .widened();
  private static final Field FILTER =
      Field.area(
          "filter",
          "Header filter",
          "{\"region\": [\"eu\", \"uk\"]}",
          "Optional. Headers that a message must have; a list means any of them.");
  private static final Field SETTINGS =
      Field.area(
          "target",
          "Other settings",
          "{\"headers\": {\"Authorization\": \"Bearer …\"}}",
          "Optional. The target's other fields, as in the HTTP API. An HTTP target without secrets gets one made.");

  static final Params BLANK =
      Params.NONE
          .with("breaker", "true")
          .with("parkedHoldsKey", "true")
          .with("parkOn", "400, 410, 413, 415, 422");
  static final List<Field> ROUTING = List.of(TOPICS, FILTER);
  static final List<Field> NEW_ROUTING =
      List.of(
          Field.text("name", "Name", "billing", "No spaces or slashes."),
          Field.choice(
              "from",
              "Earlier messages",
              "Which kept ones it takes too: those that matched no subscription, none, or all.",
              "unrouted",
              "now",
              "earliest"),
          TOPICS,
          FILTER);
  static final List<Field> TARGET =
      List.of(
          Field.choice("target.type", "Type", "", "http", "pull", "nats", "amqp", "kafka", "mqtt"),
          Field.text("target.subject", "Subject", "", "").onlyFor("nats"),
          Field.text("target.exchange", "Exchange", "", "").onlyFor("amqp"),
          Field.text("target.routingKey", "Routing key", "", "").onlyFor("amqp"),
          Field.text("target.remoteTopic", "Remote topic", "", "").onlyFor("kafka mqtt"),
          Field.text("target.url", "URL", "https://example.com/hooks/orders", "")
              .onlyFor("http nats amqp kafka mqtt")
              .widened(),
          SETTINGS);
  static final List<Field> RETRY =
      List.of(
          Field.choice("retry.backoff", "Backoff", "", "exponential", "linear", "fixed"),
          Field.text("retry.initial", "First wait", "1s", ""),
          Field.text("retry.max", "Longest wait", "1h", ""),
          Field.text("retry.delays", "Exact waits", "", "Such as 1m, 5m, in place of the above."),
          Field.text("retry.jitter", "Jitter", "0.2", "From 0 to 1."),
          Field.text("retry.maxAttempts", "Most attempts", "80", "A number, or unlimited."),
          Field.text("retry.maxAge", "Give up after", "", "Such as 1d."),
          Field.choice("retry.onExhausted", "On giving up", "", "park", "drop"),
          Field.text("parkOn", "Park at once on", "", "HTTP status codes."));
  static final List<Field> LIMITS =
      List.of(
          Field.text("concurrency", "Concurrency", "64", "Attempts at once, across all nodes."),
          Field.text("rate", "Rate", "", "Such as 100/s or 500/m."),
          Field.text("ttl", "Time to live", "", "Then it is parked as expired."),
          Field.text("timeout", "Time-out", "30s", "For a whole attempt."),
          Field.text("ackTimeout", "Time to settle", "", "1h for a callback, 30s for pull."),
          Field.check(
              "ordered",
              "Keep the order of each key",
              "A message starts once the earlier ones of its key are settled."),
          Field.check(
              "parkedHoldsKey",
              "A parked delivery holds its key",
              "Later ones wait until it is retried or discarded."),
          Field.check(
              "breaker",
              "Circuit breaker",
              "While the target is unavailable, it gets only probes."));

  private static final List<Field> PLAIN =
      Stream.of(TARGET, RETRY, LIMITS)
          .flatMap(List::stream)
          .filter(field -> field.kind() != Field.Kind.AREA)
          .toList();
  private static final List<String> LISTS = List.of("retry.delays", "parkOn");

  private SubscriptionForm() {}

  static Params values(Subscription subscription) {
    ObjectNode json = subscription.toJson();
    Params values =
        Params.NONE
            .with("topics", Show.text(json.path("topics")))
            .with("filter", Show.text(json.path("filter")));
    for (Field field : PLAIN) {
      // An empty setting, which a control cannot tell from none, stays among the other settings.
      String text = Show.text(parent(json, field).path(leaf(field)));
      if (field.isFor(subscription.target().type()) && !text.isEmpty()) {
        values = values.with(field.name(), text);
        parent(json, field).remove(leaf(field));
      }
    }
    return values.with("target", Show.text(json.path("target")));
  }

  static Subscription read(String name, Params form, @Nullable Subscription before) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.set("filter", FILTER.object(form));
    json.set("target", SETTINGS.object(form));
    json.put("from", before == null ? form.trimmed("from").orElse(null) : before.from().toString());
    // A topic may hold a comma, so a list that was left alone is not split again.
    boolean kept = before != null && values(before).get("topics").equals(form.get("topics"));
    (before != null && kept ? before.topics() : words(form.get("topics")))
        .forEach(json.putArray("topics")::add);
    for (Field field : PLAIN) {
      if (field.isFor(form.get("target.type"))) {
        put(parent(json, field), field, form);
      }
    }
    ObjectNode retry = json.withObjectProperty("retry");
    retry.remove(
        retry.path("delays").isEmpty() ? List.of("delays") : List.of("backoff", "initial", "max"));
    return Subscription.named(name).withJson(json);
  }

  private static void put(ObjectNode parent, Field field, Params form) {
    if (field.kind() == Field.Kind.CHECK) {
      parent.put(leaf(field), form.get(field.name()).equals("true"));
    } else if (LISTS.contains(field.name())) {
      words(form.get(field.name())).forEach(parent.putArray(leaf(field))::add);
    } else {
      form.trimmed(field.name()).ifPresent(text -> parent.put(leaf(field), text));
    }
  }

  private static List<String> words(String text) {
    return Stream.of(text.split("[,\\s]+", -1)).filter(word -> !word.isEmpty()).toList();
  }

  private static ObjectNode parent(ObjectNode json, Field field) {
    int dot = field.name().indexOf('.');
    return dot < 0 ? json : json.withObjectProperty(field.name().substring(0, dot));
  }

  private static String leaf(Field field) {
    return field.name().substring(field.name().indexOf('.') + 1);
  }
}
