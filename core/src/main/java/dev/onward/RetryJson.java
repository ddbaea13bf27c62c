package dev.onward;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The JSON form of a {@link Retry}. A preset is written out as the waits that it stands for. */
final class RetryJson {
  private static final List<String> COMMON =
      List.of("jitter", "maxAttempts", "maxAge", "onExhausted");

  private RetryJson() {}

  static Retry read(JsonNode json) {
    Fields fields;
    Retry retry;
    if (json.hasNonNull("preset")) {
      fields = fields(json, "preset", "initial", "max", "phases");
      retry = preset(json, fields);
    } else if (json.hasNonNull("delays")) {
      fields = fields(json, "delays");
      retry =
          Retry.delays(
              fields.texts("delays").orElseThrow().stream()
                  .map(text -> Durations.parse("retry.delays", text))
                  .toArray(Duration[]::new));
    } else {
      fields = fields(json, "backoff", "initial", "max", "preset", "delays");
      retry = backoff(fields);
    }
    retry = fields.text("jitter").map(RetryJson::share).map(retry::jitter).orElse(retry);
    retry =
        fields.text("maxAttempts").map(RetryJson::attempts).map(retry::maxAttempts).orElse(retry);
    retry = fields.duration("maxAge").map(retry::maxAge).orElse(retry);
    boolean drop = fields.choice("onExhausted", "park", "drop").orElse("park").equals("drop");
    return drop ? retry.dropWhenExhausted() : retry;
  }

  private static Fields fields(JsonNode json, String... own) {
    return Fields.of(
        "retry", json, Stream.concat(Stream.of(own), COMMON.stream()).toArray(String[]::new));
  }

  private static Retry backoff(Fields fields) {
    Duration initial = fields.duration("initial").orElse(Duration.ofSeconds(1));
    Duration max =
        fields.duration("max").orElse(Collections.max(List.of(initial, Duration.ofHours(1))));
    return switch (fields.choice("backoff", "exponential", "fixed", "linear").orElse("")) {
      case "fixed" -> Retry.fixed(initial).jitter(0.2);
      case "linear" -> Retry.linear(initial, max).jitter(0.2);
      default -> Retry.exponential(initial, max);
    };
  }

  private static Retry preset(JsonNode json, Fields fields) {
    return switch (fields.choice("preset", "lambda", "sqs", "sns").orElseThrow()) {
      case "lambda" -> {
        fields(json, "preset");
        yield Retry.lambda();
      }
      case "sqs" ->
          Retry.sqs(
              fields(json, "preset", "initial").duration("initial").orElse(Duration.ofSeconds(30)));
      default -> {
        List<Integer> phases =
            fields.texts("phases").orElse(List.of("3", "2", "10", "35")).stream()
                .map(text -> Fields.integer("retry.phases", text))
                .toList();
        if (phases.size() != 4) {
          throw new InvalidException(
              "retry.phases needs four counts: immediate, pre-backoff, backoff and post-backoff");
        }
        yield Retry.sns(
            phases.get(0),
            phases.get(1),
            phases.get(2),
            phases.get(3),
            fields.duration("initial").orElse(Duration.ofSeconds(1)),
            fields.duration("max").orElse(Duration.ofMinutes(1)));
      }
    };
  }

  private static double share(String text) {
    try {
      return Double.parseDouble(text);
    } catch (NumberFormatException e) {
      throw new InvalidException("retry.jitter is " + Limits.quote(text) + "; give from 0 to 1");
    }
  }

  private static int attempts(String text) {
    return text.strip().equalsIgnoreCase("unlimited")
        ? Retry.UNLIMITED
        : Fields.integer("retry.maxAttempts", text);
  }

  static ObjectNode write(Retry retry) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    if (retry.backoff == Retry.Backoff.DELAYS) {
      ArrayNode delays = json.putArray("delays");
      retry.waits.forEach(wait -> delays.add(Durations.format(wait)));
    } else {
      json.put("backoff", retry.backoff.name().toLowerCase(Locale.ROOT));
      json.put("initial", Durations.format(retry.waits.get(0)));
      json.put("max", Durations.format(retry.waits.get(1)));
    }
    json.put("jitter", retry.jitter);
    if (retry.maxAttempts == Retry.UNLIMITED) {
      json.put("maxAttempts", "unlimited");
    } else {
      json.put("maxAttempts", retry.maxAttempts);
    }
    retry.maxAge().ifPresent(age -> json.put("maxAge", Durations.format(age)));
    return json.put("onExhausted", retry.drop ? "drop" : "park");
  }
}
