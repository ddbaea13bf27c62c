package dev.onward;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The JSON form of a {@link Subscription}, which the API, the configuration and the store share.
 */
final class SubscriptionJson {
  private SubscriptionJson() {}

  static Subscription read(Subscription base, JsonNode json) {
    try {
      // A name and a status are taken and ignored, so that what was read can be put back.
      return read(
          base,
          Fields.of(
              "",
              json,
              "topics",
              "filter",
              "from",
              "target",
              "timeout",
              "ackTimeout",
              "retry",
              "parkOn",
              "ttl",
              "ordered",
              "parkedHoldsKey",
              "concurrency",
              "rate",
              "breaker",
              "name",
              "status"));
    } catch (InvalidException e) {
      throw new InvalidException(base + ": " + e.getMessage());
    }
  }

  private static Subscription read(Subscription base, Fields fields) {
    Subscription s = base;
    s = fields.texts("topics").map(all -> all.toArray(String[]::new)).map(s::topics).orElse(s);
    for (Map.Entry<String, JsonNode> header : fields.entries("filter").entrySet()) {
      s =
          s.filter(
              header.getKey(), Fields.scalars("filter", header.getValue()).toArray(String[]::new));
    }
    s = fields.text("from").map(From::parse).map(s::from).orElse(s);
    s = fields.node("target").map(SubscriptionJson::target).map(s::target).orElse(s);
    s = fields.duration("timeout").map(s::timeout).orElse(s);
    s = fields.duration("ackTimeout").map(s::ackTimeout).orElse(s);
    s = fields.node("retry").map(RetryJson::read).map(s::retry).orElse(s);
    s = fields.texts("parkOn").map(SubscriptionJson::statuses).map(s::parkOnStatus).orElse(s);
    s = fields.duration("ttl").map(s::ttl).orElse(s);
    s = fields.bool("ordered").map(s::ordered).orElse(s);
    s = fields.bool("parkedHoldsKey").map(s::parkedHoldsKey).orElse(s);
    s = fields.integer("concurrency").map(s::concurrency).orElse(s);
    s = fields.text("rate").map(Rate::parse).map(s::rate).orElse(s);
    return fields.bool("breaker").map(s::breaker).orElse(s);
  }

  private static List<Integer> statuses(List<String> texts) {
    return texts.stream().map(text -> Fields.integer("parkOn", text)).toList();
  }

  private static Target target(JsonNode json) {
    if (!(json instanceof ObjectNode object) || !object.path("type").isString()) {
      throw new InvalidException(
          "target.type is missing; give an object with a type, such as http or pull");
    }
    ObjectNode settings = object.deepCopy();
    return new Target(
        settings.remove("type").asString().strip().toLowerCase(Locale.ROOT), settings);
  }

  static ObjectNode write(Subscription s) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("name", s.name());
    s.topics().forEach(json.putArray("topics")::add);
    ObjectNode filter = json.putObject("filter");
    s.filter()
        .forEach((header, values) -> {
          if (values.size() == 1) {
            filter.put(header, values.get(0));
          } else {
            values.forEach(filter.putArray(header)::add);
          }
        });
    json.put("from", s.from().toString());
    json.putObject("target").put("type", s.target().type()).setAll(s.target().settings());
    json.put("timeout", Durations.format(s.timeout()));
    json.put("ackTimeout", Durations.format(s.ackTimeout()));
    json.set("retry", RetryJson.write(s.retry()));
    s.parkOnStatus().forEach(json.putArray("parkOn")::add);
    json.put("ttl", s.ttl().map(Durations::format).orElse(null));
    json.put("ordered", s.ordered());
    json.put("parkedHoldsKey", s.parkedHoldsKey());
    json.put(
        "concurrency",
        s.concurrency() == Integer.MAX_VALUE ? null : Integer.valueOf(s.concurrency()));
    json.put("rate", s.rate().map(Rate::toString).orElse(null));
    return json.put("breaker", s.breaker());
  }
}
