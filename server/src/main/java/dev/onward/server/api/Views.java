package dev.onward.server.api;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Durations;
import dev.onward.MessageStatus;
import dev.onward.MessageStatus.DeliveryStatus;
import dev.onward.Operations;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Published;
import dev.onward.State;
import dev.onward.StoredMessage;
import dev.onward.SubscriptionStatus;
import dev.onward.server.Caller;
import dev.onward.server.UrlMasking;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The JSON forms of the Java API's values. */
final class Views {
  private Views() {}

  static ObjectNode message(StoredMessage message) {
    ObjectNode json = Json.object().put("id", message.id()).put("topic", message.topic());
    json.put("key", message.key().orElse(null));
    json.put("contentType", message.contentType().orElse(null));
    json.set("headers", texts(message.headers()));
    return json.put("size", message.size())
        .put("publishedAt", time(message.publishedAt()))
        .put("dueAt", time(message.dueAt()))
        .put("ttl", message.ttl().map(Durations::format).orElse(null))
        .put("replyTo", message.replyTo().orElse(null))
        .put("correlationId", message.correlationId().orElse(null))
        .put("replyStatus", message.correlationId().map(id -> replyStatus(message)).orElse(null));
  }

  static String replyStatus(StoredMessage reply) {
    return reply.failedReply() ? "failed" : "ok";
  }

  static ObjectNode withBody(StoredMessage message) {
    return message(message).put("bodyBase64", message.body());
  }

  static ObjectNode pulled(Delivery delivery) {
    return Json.object()
        .put("receipt", delivery.receipt())
        .put("attempt", delivery.attempt())
        .put("idempotencyKey", delivery.idempotencyKey())
        .setAll(withBody(delivery));
  }

  static ObjectNode published(Published published) {
    return Json.object().put("id", published.id()).put("duplicate", published.duplicate());
  }

  static ObjectNode status(MessageStatus status) {
    return message(status.message())
        .set("deliveries", Json.array(status.deliveries(), Views::delivery));
  }

  private static ObjectNode delivery(DeliveryStatus delivery) {
    return Json.object()
        .put("subscription", delivery.subscription())
        .put("state", word(delivery.state()))
        .put("nextAttemptAt", time(delivery.nextAttemptAt()))
        .put("heldBy", delivery.heldBy())
        .put("parkedId", delivery.parkedId())
        .set("attempts", Json.array(delivery.attempts(), Views::attempt));
  }

  private static ObjectNode attempt(Attempt attempt) {
    boolean failed =
        attempt.outcome() != Outcome.Kind.DONE && attempt.outcome() != Outcome.Kind.DEFERRED;
    return Json.object()
        .put("at", time(attempt.at()))
        .put("outcome", word(attempt.outcome()))
        .put("status", attempt.status() == 0 ? null : Integer.valueOf(attempt.status()))
        .put("durationMs", attempt.duration().toMillis())
        .put("error", failed ? attempt.detail() : null)
        .put("response", failed ? null : attempt.detail());
  }

  static ObjectNode subscription(Caller caller, SubscriptionStatus status) {
    ObjectNode json = UrlMasking.maskDefinition(caller, status.subscription().toJson());
    json.putObject("status")
        .put("paused", status.paused())
        .put("breaker", word(status.breaker()))
        .set("counts", counts(status::count))
        .put("failedAttempts", status.failedAttempts())
        .put("oldestWaiting", time(status.oldestWaiting()))
        .put("lastError", status.lastError())
        .put("local", status.local());
    return json;
  }

  static ObjectNode counts(ToLongFunction<State> count) {
    ObjectNode json = Json.object();
    Stream.of(State.values()).forEach(state -> json.put(word(state), count.applyAsLong(state)));
    return json;
  }

  static ObjectNode parked(Parked parked) {
    return Json.object()
        .put("id", parked.id())
        .put("messageId", parked.message().id())
        .put("subscription", parked.subscription())
        .put("topic", parked.message().topic())
        .put("key", parked.message().key().orElse(null))
        .put("reason", word(parked.reason()))
        .put("error", parked.error())
        .put("cause", parked.cause())
        .put("parkedAt", time(parked.parkedAt()));
  }

  static ObjectNode parkedInFull(Parked parked) {
    return message(parked.message())
        .setAll(parked(parked))
        .set("attempts", Json.array(parked.attempts(), Views::attempt));
  }

  static ObjectNode group(Parked.Group group) {
    return Json.object()
        .put("subscription", group.subscription())
        .put("reason", word(group.reason()))
        .put("cause", group.cause())
        .put("count", group.count())
        .put("firstAt", time(group.firstAt()))
        .put("lastAt", time(group.lastAt()));
  }

  static ObjectNode action(Operations.Action action) {
    return Json.object()
        .put("at", time(action.at()))
        .put("actor", action.actor())
        .put("action", action.action())
        .put("subject", action.subject())
        .set("original", action.original() == null ? null : withBody(action.original()));
  }

  static ObjectNode count(long count) {
    return Json.object().put("count", count);
  }

  static ArrayNode texts(List<String> texts) {
    return Json.array(texts, JsonNodeFactory.instance::stringNode);
  }

  static ObjectNode texts(Map<String, String> texts) {
    ObjectNode json = Json.object();
    texts.forEach(json::put);
    return json;
  }

  static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable String time(@Nullable Instant time) {
    return time == null ? null : time.toString();
  }
}
