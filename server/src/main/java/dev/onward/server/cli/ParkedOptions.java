package dev.onward.server.cli;

import dev.onward.ParkedFilter;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** The flags that choose among parked deliveries. */
final class ParkedOptions {
  @Option(
      names = {"-s", "--subscription"},
      paramLabel = "NAME",
      description = "Only this subscription's.")
  @Nullable String subscription;

  @Option(names = "--topic", paramLabel = "TOPIC", description = "Only this topic's.")
  @Nullable String topic;

  @Option(
      names = "--reason",
      paramLabel = "REASON",
      description = "exhausted, rejected, expired, crashed, invalid or unrouted.")
  @Nullable String reason;

  @Option(names = "--cause", paramLabel = "TEXT", description = "A cause, as groups shows it.")
  @Nullable String cause;

  @Option(names = "--key", paramLabel = "KEY", description = "Only this ordering key's.")
  @Nullable String key;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Parked since this RFC 3339 time, or since so long ago, such as 2h.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME", description = "Parked before this.")
  @Nullable String until;

  @Option(
      names = {"-q", "--text"},
      paramLabel = "TEXT",
      description = "Literal text in the body or the error.")
  @Nullable String text;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "NAME=VALUE",
      description = "A header's value.")
  Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--field",
      paramLabel = "PATH=VALUE",
      description = "A value in a JSON body, such as customer.id=42.")
  Map<String, String> fields = new LinkedHashMap<>();

  /** As the body of a bulk call. It is empty if no flag was given. */
  ObjectNode body() {
    ObjectNode filter = plain().set("headers", Json.of(headers)).set("fields", Json.of(fields));
    return ParkedFilter.fromJson(filter).toJson();
  }

  /** As the parameters of a search. */
  ObjectNode query() {
    ObjectNode query = plain();
    headers.forEach((name, value) -> query.put("header." + name, value));
    fields.forEach((path, value) -> query.put("field." + path, value));
    return query;
  }

  /** Checked here, since an empty value from an unset variable must never widen the search. */
  private ObjectNode plain() {
    return ParkedFilter.fromJson(
            Json.object()
                .put("subscription", subscription)
                .put("topic", topic)
                .put("reason", reason)
                .put("cause", cause)
                .put("key", key)
                .put("since", Values.pastTime("--since", since))
                .put("until", Values.pastTime("--until", until))
                .put("q", text))
        .toJson();
  }
}
