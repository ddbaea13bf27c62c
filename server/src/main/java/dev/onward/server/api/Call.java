package dev.onward.server.api;

import dev.onward.Durations;
import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Page;
import dev.onward.server.Caller;
import io.vertx.core.MultiMap;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A request that was let in and read, as a route sees it.
 *
 * @param exchange its body and connection
 * @param caller who made it
 * @param name the parameter in its path, decoded
 * @param parameters its query, decoded
 */
record Call(Exchange exchange, Caller caller, String name, ObjectNode parameters) {
  private static final int DEFAULT_PAGE = 100;

  /** The node, recording actions in the caller's name. */
  Onward on(Onward onward) {
    return onward.as(caller.name());
  }

  MultiMap headers() {
    return exchange.request().headers();
  }

  /** The query, whose names the route has already checked. */
  Fields query() {
    return Fields.of("", parameters, parameters.propertyNames().toArray(String[]::new));
  }

  boolean flag(String parameter) {
    return query().bool(parameter).orElse(false);
  }

  int limit() {
    return pageSize(query(), "limit");
  }

  /** An upper bound on items, so one past the largest page is met by the largest page. */
  static int pageSize(Fields fields, String name) {
    int size = fields.integer(name).orElse(DEFAULT_PAGE);
    if (size < 1) {
      throw new InvalidException(name + " is " + size + "; give from 1 to " + Limits.PAGE_ITEMS);
    }
    return Math.min(size, Limits.PAGE_ITEMS);
  }

  @Nullable String after() {
    return query()
        .text("after")
        .filter(text -> !text.isEmpty())
        .map(text -> Limits.name("after", text))
        .orElse(null);
  }

  /** A page of a list that is held whole, in order of name. */
  <T> Page<T> page(List<T> all, Function<T, String> nameOf) {
    String after = Objects.toString(after(), "");
    List<T> rest = all.stream().filter(item -> nameOf.apply(item).compareTo(after) > 0).toList();
    int limit = limit();
    return rest.size() <= limit
        ? new Page<>(rest, null)
        : new Page<>(rest.subList(0, limit), nameOf.apply(rest.get(limit - 1)));
  }

  byte[] body() {
    return exchange.takeBody();
  }

  /** The body, once there is room for it to be parsed. */
  byte[] jsonBody() {
    byte[] body = body();
    exchange.hold(Json.overhead(body));
    return body;
  }

  JsonNode json() {
    return Json.read(jsonBody());
  }

  Fields fields(String... known) {
    return Fields.of("", json(), known);
  }

  void requireNoBody() {
    if (!json().equals(Json.object())) {
      throw new InvalidException("this call takes no fields; send it without a body");
    }
  }

  /** Returns the message if the caller may publish on its topic and on its reply topic. */
  Message permitted(Message message) {
    requirePublish(message.topic());
    message.replyTo().ifPresent(this::requirePublish);
    return message;
  }

  private void requirePublish(String topic) {
    if (!caller.canPublish(topic)) {
      throw forbidden(caller, "publish:" + topic);
    }
  }

  static Problem forbidden(Caller caller, String scope) {
    return new Problem(
        403,
        "token "
            + Limits.quote(caller.name())
            + " may not do this; use one with the scope "
            + scope);
  }

  /** The wait that the caller asked for, which is at most an hour. */
  static Duration waitTime(Fields fields, String name, Duration otherwise) {
    Duration wait = fields.duration(name).orElse(otherwise);
    if (wait.compareTo(Duration.ofHours(1)) > 0) {
      throw new InvalidException(name + " is " + Durations.format(wait) + "; give 1h or less");
    }
    return wait;
  }

  /** Returns the future, and cancels it if the client hangs up. Called on the event loop. */
  <T> CompletableFuture<T> whileConnected(CompletableFuture<T> future) {
    exchange.whenAbandoned(() -> future.cancel(false));
    return future;
  }
}
