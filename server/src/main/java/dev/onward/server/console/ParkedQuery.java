package dev.onward.server.console;

import dev.onward.Durations;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.ParkedFilter;
import dev.onward.server.console.view.Field;
import dev.onward.server.console.view.Params;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The filter that a page's address holds. */
final class ParkedQuery {
  static final Field NEW_KEY =
      Field.check(
          "newKey",
          "Use a new idempotency key",
          "For a target that would otherwise take it for a repeat, and skip it.");
  static final List<Field> FIELDS =
      List.of(
          Field.text("subscription", "Subscription", "", ""),
          Field.text("topic", "Topic", "", ""),
          Field.choice(
              "reason",
              "Reason",
              "",
              "",
              "exhausted",
              "rejected",
              "expired",
              "crashed",
              "invalid",
              "unrouted"),
          Field.text("key", "Key", "", ""),
          Field.text("since", "Parked since", "2h, or 2030-01-31T09:00:00Z", ""),
          Field.text("until", "Parked before", "now", ""),
          Field.text("header", "Header", "region=eu", ""),
          Field.text("field", "JSON field", "customer.id=42", ""),
          Field.text("cause", "Cause", "", "").widened());

  private ParkedQuery() {}

  /** The query's conditions, without what only says which part of the result to show. */
  static Params conditions(Params query) {
    return query.without("after").without("groups");
  }

  /** Refuses what it does not understand, because a lost condition would widen a bulk action. */
  static ParkedFilter filter(Params conditions) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    for (Map.Entry<String, String> condition : conditions.entries()) {
      String name = condition.getKey();
      String value = condition.getValue();
      switch (name) {
        case "header", "field" -> {
          String[] pair = value.split("\\s*=\\s*", 2);
          if (pair.length < 2 || pair[0].isBlank()) {
            throw new InvalidException(
                name + " is " + Limits.quote(value) + "; write it as name=value");
          }
          once(json.withObjectProperty(name + "s"), pair[0].strip(), pair[1]);
        }
        case "since", "until" -> once(json, name, time(name, value).toString());
        case "subscription", "topic", "reason" -> once(json, name, value.strip());
        case "q", "key", "cause" -> once(json, name, value);
        default ->
            throw new InvalidException("there is no filter " + Limits.quote(name) + "; remove it");
      }
    }
    return ParkedFilter.fromJson(json);
  }

  /** A time that was typed: RFC 3339, as the console shows times, or a duration before now. */
  static Optional<Instant> time(Params params, String name) {
    return params.trimmed(name).map(text -> time(name, text));
  }

  private static Instant time(String name, String typed) {
    String text = typed.strip().toUpperCase(Locale.ROOT);
    if (text.matches("\\d{4}-.*")) {
      return Durations.parseTime(name, text.replace(" UTC", "Z"));
    }
    Duration ago =
        text.equals("NOW")
            ? Duration.ZERO
            : Durations.parse(name, typed.replaceAll("(?i)\\s|ago", ""));
    return Collections.max(List.of(Instant.EPOCH, Instant.now().minus(ago)));
  }

  private static void once(ObjectNode json, String name, String value) {
    if (json.has(name)) {
      throw new InvalidException(Limits.quote(name) + " is given twice; keep one");
    }
    json.put(name, value);
  }
}
