package dev.onward.server.cli;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "subscribe",
    description = "Create a subscription, or change one and keep its backlog.",
    customSynopsis = "onward subscribe [OPTIONS] NAME PATTERN... TARGET",
    sortOptions = false,
    footer = "%nExample: onward subscribe billing 'order.*' http://127.0.0.1:9000/hook")
final class SubscribeCommand extends RemoteCommand {
  @Parameters(index = "0", paramLabel = "NAME", description = "The subscription's name.")
  String name = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "PATTERN... TARGET",
      hideParamSyntax = true,
      description =
          "Topic patterns, with * for one word and > for the rest. Then the URL of an endpoint or"
              + " a broker, or the word pull.")
  List<String> rest = List.of();

  @Option(names = "--ordered", negatable = true, description = "Keep the order of each key.")
  @Nullable Boolean ordered;

  @Option(names = "--concurrency", paramLabel = "N", description = "The most attempts at once.")
  @Nullable String concurrency;

  @Option(names = "--rate", paramLabel = "RATE", description = "Such as 100/s or 500/m.")
  @Nullable String rate;

  @Option(names = "--timeout", paramLabel = "DURATION", description = "Of each attempt.")
  @Nullable String timeout;

  @Option(names = "--max-attempts", paramLabel = "N", description = "A number, or unlimited.")
  @Nullable String maxAttempts;

  @Option(
      names = "--delays",
      split = ",",
      paramLabel = "DURATION",
      description =
          "The waits after each failure, in place of exponential backoff. Two waits give three attempts, unless those are unlimited or given.")
  List<String> delays = new ArrayList<>();

  @Option(
      names = "--from",
      paramLabel = "START",
      description = "At creation: unrouted (the default), now, earliest or a time.")
  @Nullable String from;

  @Option(
      names = "--filter",
      paramLabel = "HEADER=VALUE",
      description = "Only messages with this header. Repeat a header to take any of its values.")
  List<String> filters = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "FIELD=VALUE",
      description =
          "Any other field of the definition, such as retry.initial=5s, parkOn=[400,404] or"
              + " target.headers.Authorization=SECRET.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--replace", description = "Return what is not given to its default.")
  boolean replace;

  SubscribeCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    String path = Api.path("subscriptions", name);
    Optional<ObjectNode> stored = stored(api, path);
    ObjectNode definition = stored.filter(kept -> !replace).orElseGet(Json::object);
    route(definition);
    policy(definition);
    settings.forEach((field, value) -> set(definition, field, value));
    JsonNode saved = api.send("PUT", path, definition);
    remote.show(saved, () -> print(saved, stored.isEmpty()));
  }

  private static Optional<ObjectNode> stored(Api api, String path) {
    try {
      return Optional.of(api.get(path).asObject());
    } catch (Api.Refusal e) {
      if (e.status == 404) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private void route(ObjectNode definition) {
    String far = rest.get(rest.size() - 1);
    if (rest.size() < 2 || !(far.equals("pull") || far.contains("://"))) {
      throw new InvalidException(
          "give topic patterns and then the target: a URL such as http://127.0.0.1:9000/hook,"
              + " or pull");
    }
    rest.subList(0, rest.size() - 1).forEach(definition.putArray("topics")::add);
    String type =
        far.replaceFirst("(?s)://.*", "")
            .toLowerCase(Locale.ROOT)
            .replaceFirst("^(http|amqp|mqtt|kafka)s$", "$1")
            .replaceFirst("^tls$", "nats");
    if (!definition.at("/target/type").asString("").equals(type)) {
      // These two have a default for each type of target.
      definition
          .without(List.of("ackTimeout", "concurrency"))
          .putObject("target")
          .put("type", type);
    }
    if (!far.equals("pull")) {
      definition.withObjectProperty("target").put("url", far).remove("secrets");
    }
  }

  private void policy(ObjectNode definition) {
    definition.setAll(
        Json.given(
            Json.object()
                .put("ordered", ordered)
                .put("concurrency", concurrency)
                .put("rate", rate)
                .put("timeout", timeout)
                .put("from", from)));
    if (!delays.isEmpty()) {
      ObjectNode retry =
          definition.withObjectProperty("retry").retain("onExhausted", "maxAge", "maxAttempts");
      if (!retry.path("maxAttempts").asString("").equals("unlimited")) {
        retry.remove("maxAttempts");
      }
      delays.forEach(retry.putArray("delays")::add);
    }
    if (maxAttempts != null) {
      definition.withObjectProperty("retry").put("maxAttempts", maxAttempts);
    }
    if (!filters.isEmpty()) {
      ObjectNode filter = definition.putObject("filter");
      Map<String, ArrayNode> valuesByHeader = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      for (String condition : filters) {
        String[] parts = condition.split("=", 2);
        if (parts.length < 2) {
          throw new InvalidException(
              "--filter is " + Limits.quote(condition) + "; give HEADER=VALUE");
        }
        valuesByHeader.computeIfAbsent(parts[0], filter::putArray).add(parts[1]);
      }
    }
  }

  /** The server reads numbers and booleans from text, so only lists need a syntax. */
  private static void set(ObjectNode definition, String field, String value) {
    String[] names = field.split("\\.", 3);
    ObjectNode parent = definition;
    for (int i = 0; i < names.length - 1; i++) {
      parent =
          parent.get(names[i]) instanceof ObjectNode child ? child : parent.putObject(names[i]);
    }
    String last = names[names.length - 1];
    if (value.isEmpty()) {
      parent.remove(last);
    } else if (names.length < 3 && value.startsWith("[") && value.endsWith("]")) {
      Stream.of(value.substring(1, value.length() - 1).split(",", -1))
          .map(String::strip)
          .filter(item -> !item.isEmpty())
          .forEach(parent.putArray(last)::add);
    } else {
      parent.put(last, value);
    }
  }

  private void print(JsonNode saved, boolean created) {
    JsonNode target = saved.path("target");
    shell.print(
        "%s %s: %s -> %s"
            .formatted(
                created ? "Created" : "Updated",
                name,
                Text.of(saved.path("topics")),
                Text.of(target.path(target.has("url") ? "url" : "type"))));
    for (JsonNode secret : target.path("secrets")) {
      if (secret.asString().matches("whsec_[A-Za-z0-9+/=]+")) {
        shell.print("Signing secret, shown only now: " + secret.asString());
      }
    }
  }
}
