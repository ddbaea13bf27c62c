package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.CONSUME;
import static dev.onward.server.api.Route.Access.OPEN;
import static dev.onward.server.api.Route.Body.BATCH;
import static dev.onward.server.api.Route.Body.MESSAGE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Delivery;
import dev.onward.Fields;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Settlement;
import dev.onward.Topics;
import dev.onward.server.Caller;
import dev.onward.server.Tokens;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The calls of those who receive: pull, settle and callbacks. */
final class ConsumeRoutes {
  private static final int ERROR_BYTES = 8_000;

  private static final Executor SHORTLY =
      CompletableFuture.delayedExecutor(250, TimeUnit.MILLISECONDS, Runnable::run);

  private final Onward onward;
  private final Tokens tokens;
  private final Workers workers;
  private final Capacity capacity;
  private final Set<CompletableFuture<?>> polls =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
  private volatile boolean stopping;

  ConsumeRoutes(Onward onward, Tokens tokens, Workers workers, Capacity capacity) {
    this.onward = onward;
    this.tokens = tokens;
    this.workers = workers;
    this.capacity = capacity;
  }

  List<Route> routes() {
    return List.of(
        Route.of("POST /v1/subscriptions/{name}/pull", CONSUME, this::pull),
        Route.of(
            "POST /v1/subscriptions/{name}/settle", CONSUME, BATCH, workers.blocking(this::settle)),
        Route.of(
            "POST /v1/callbacks/{receipt}?outcome&after",
            OPEN,
            MESSAGE,
            workers.blocking(this::callback)));
  }

  void stopWaiting() {
    stopping = true;
    List.copyOf(polls).forEach(poll -> poll.cancel(false));
  }

  @SuppressWarnings("CollectionUndefinedEquality") // The set of polls compares by identity.
  private CompletableFuture<Reply> pull(Call call) {
    Fields fields = call.fields("max", "wait");
    int max = Call.pageSize(fields, "max");
    Duration wait = Call.waitTime(fields, "wait", Duration.ZERO);
    capacity.requireRoomToAnswer();
    CompletableFuture<List<Delivery>> poll = onward.subscriptions().pull(call.name(), max, wait);
    polls.add(poll);
    if (stopping) {
      poll.cancel(false);
    }
    endOnceRevoked(poll, call.caller());
    return call.whileConnected(poll)
        .handleAsync(
            (deliveries, failure) -> {
              polls.remove(poll);
              if (tokens.find(call.caller().id()).isEmpty()) {
                throw Authenticator.unknown();
              }
              if (failure != null && !poll.isCancelled()) {
                throw Problem.of(failure);
              }
              return Reply.ok(Json.items(failure == null ? deliveries : List.of(), Views::pulled));
            },
            call.exchange());
  }

  private void endOnceRevoked(CompletableFuture<?> poll, Caller caller) {
    if (tokens.find(caller.id()).isEmpty()) {
      poll.cancel(false);
    } else if (!poll.isDone() && !caller.equals(tokens.admin())) {
      SHORTLY.execute(() -> endOnceRevoked(poll, caller));
    }
  }

  private Reply settle(Call call) {
    List<Settlement> settlements =
        Json.list(call.fields("items"), "items", ConsumeRoutes::settlement);
    return Reply.ok(
        Json.items(
            call.on(onward).subscriptions().settle(call.name(), settlements),
            result -> Json.object().put("result", Views.word(result))));
  }

  private static Settlement settlement(JsonNode json) {
    Fields fields =
        Fields.of(
            "",
            json,
            "receipt",
            "messageId",
            "outcome",
            "after",
            "error",
            "body",
            "bodyBase64",
            "contentType");
    // A consumer that forgot the outcome must not finish a delivery by accident.
    fields.required("outcome");
    Outcome outcome = outcome(fields, fields.text("error").orElse(null));
    if (fields.node("body").or(() -> fields.node("bodyBase64")).isPresent()) {
      ObjectNode content =
          ((ObjectNode) json).deepCopy().retain("body", "bodyBase64", "contentType");
      Message reply = Message.fromJson(content.put("topic", Topics.REPLY));
      outcome = outcome.reply(reply.body(), reply.contentType().orElse(null));
    }
    return new Settlement(
        fields.text("receipt").orElse(null), fields.text("messageId").orElse(null), outcome);
  }

  private Reply callback(Call call) {
    byte[] body = call.body();
    String start = new String(body, 0, Math.min(body.length, ERROR_BYTES), UTF_8);
    Outcome outcome = outcome(call.query(), start.isBlank() ? null : start);
    if (outcome.kind() == Outcome.Kind.DONE) {
      outcome = outcome.reply(body, MessageHeaders.contentType(call.headers()));
    }
    if (onward.subscriptions().settle(call.name(), outcome) == Settlement.Result.UNKNOWN) {
      throw new NotFoundException(
          "no delivery has this callback; post to Onward-Callback as given");
    }
    return Reply.NO_CONTENT;
  }

  private static Outcome outcome(Fields fields, @Nullable String detail) {
    String error = detail == null ? "the receiver reported a failure" : detail;
    Outcome outcome =
        switch (fields.choice("outcome", "done", "retry", "park", "extend").orElse("done")) {
          case "retry" -> Outcome.retry(error);
          case "park" -> Outcome.park(error);
          case "extend" -> Outcome.deferred();
          default -> Outcome.of(Outcome.Kind.DONE, detail);
        };
    return fields.duration("after").map(outcome::after).orElse(outcome);
  }
}
