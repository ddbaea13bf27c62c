package dev.onward.spring;

import dev.onward.Mode;
import dev.onward.Subscription;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The properties of one subscription. {@link Subscription#withJson} checks them, as it does those
 * of the HTTP API.
 *
 * @param topics Topic patterns, in which * is one word and a last > is the rest.
 * @param filter Headers that must match, each with one value or a list of them.
 * @param from Earlier messages taken at creation: unrouted (the default), now, earliest or a time.
 * @param target Where deliveries go if not to a listener: a type, such as http, and its settings.
 * @param mode When, and in which transaction, the listener runs.
 * @param timeout How long an attempt may take. By default 30s.
 * @param ackTimeout How long a deferred delivery waits to be settled. By default 1h.
 * @param retry Retry policy. It replaces the default one as a whole.
 * @param parkOn Status codes that park a delivery at once.
 * @param ttl How long after it became due an undelivered message is parked as expired.
 * @param ordered Whether to keep the order of each key.
 * @param parkedHoldsKey Whether a parked delivery holds its key. By default true.
 * @param concurrency Most attempts that run at once, across all nodes. By default 64.
 * @param rate Rate limit across all nodes, such as 100/s or 500/m.
 * @param breaker Whether the circuit breaker is on. By default true.
 */
public record Policy(
    @Nullable List<String> topics,
    @Nullable Map<String, List<String>> filter,
    @Nullable String from,
    @Nullable Map<String, Object> target,
    @Nullable Mode mode,
    @Nullable String timeout,
    @Nullable String ackTimeout,
    @NestedConfigurationProperty @Nullable Retries retry,
    @Nullable List<Integer> parkOn,
    @Nullable String ttl,
    @Nullable Boolean ordered,
    @Nullable Boolean parkedHoldsKey,
    @Nullable Integer concurrency,
    @Nullable String rate,
    @Nullable Boolean breaker) {

  private static final Pattern WORD_BREAK = Pattern.compile("-(\\w)");

  /**
   * A retry policy: a backoff, a list of delays, or a preset.
   *
   * @param backoff How waits grow: exponential (the default), linear or fixed.
   * @param initial First wait. By default 1s.
   * @param max Longest wait. By default 1h.
   * @param delays Waits after each failure, in place of a backoff.
   * @param preset Named policy, in place of a backoff: lambda, sqs or sns.
   * @param phases Four counts of retries for the sns preset.
   * @param jitter Share of each wait that is random, from 0 to 1.
   * @param maxAttempts Most attempts, counting the first, or unlimited. By default 80.
   * @param maxAge Age after which a message is not retried.
   * @param onExhausted What follows the last attempt: park (the default) or drop.
   */
  public record Retries(
      @Nullable String backoff,
      @Nullable String initial,
      @Nullable String max,
      @Nullable List<String> delays,
      @Nullable String preset,
      @Nullable List<Integer> phases,
      @Nullable Double jitter,
      @Nullable String maxAttempts,
      @Nullable String maxAge,
      @Nullable String onExhausted) {}

  Subscription applyTo(Subscription subscription) {
    ObjectNode json = JsonMapper.shared().valueToTree(this);
    json.remove("mode");
    if (json.get("retry") instanceof ObjectNode given) {
      given.removeNulls();
    }
    if (json.get("target") instanceof ObjectNode given) {
      ObjectNode settings = json.putObject("target");
      given.forEachEntry((name, value) -> settings.set(camelCase(name), asList(value)));
    }
    Subscription changed = subscription.withJson(json);
    return mode == null ? changed : changed.mode(mode);
  }

  private static String camelCase(String name) {
    return WORD_BREAK.matcher(name).replaceAll(next -> next.group(1).toUpperCase(Locale.ROOT));
  }

  /** Spring binds a list inside an untyped map as a map from its indexes. */
  private static JsonNode asList(JsonNode value) {
    if (!value.has("0")) {
      return value;
    }
    ArrayNode list = JsonNodeFactory.instance.arrayNode();
    IntStream.range(0, value.size()).forEach(index -> list.add(value.get(Integer.toString(index))));
    return list;
  }
}
