package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.ADMIN;
import static dev.onward.server.api.Route.Access.READ;
import static dev.onward.server.api.Route.Access.READ_OR_PUBLISH;

import dev.onward.Limits;
import dev.onward.MessageStatus;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Page;
import dev.onward.StoredMessage;
import dev.onward.Topics;
import dev.onward.http.OnwardHeaders;
import dev.onward.server.Caller;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Stored messages: their state, bodies and replies. */
record MessageRoutes(Onward onward, Workers workers, Capacity capacity) {
  List<Route> routes() {
    return List.of(
        Route.of("GET /v1/messages/{id}", READ, workers.blocking(this::status)),
        Route.of("GET /v1/messages/{id}/body", READ, workers.blocking(this::body)),
        Route.of("GET /v1/messages/{id}/reply", READ_OR_PUBLISH, workers.blocking(this::reply)),
        Route.of("GET /v1/messages/{id}/actions", READ, workers.blocking(this::actions)),
        Route.of("DELETE /v1/messages/{id}", ADMIN, workers.blocking(this::cancel)),
        Route.of("GET /v1/tail?topic&limit&after", READ, workers.blocking(this::tail)));
  }

  private Reply status(Call call) {
    return Reply.ok(Views.status(find(call)));
  }

  private Reply body(Call call) {
    capacity.requireRoomToAnswer();
    return Reply.body(find(call).message());
  }

  private Reply actions(Call call) {
    capacity.requireRoomToAnswer();
    return Reply.page(new Page<>(onward.operations().actionsOn(call.name()), null), Views::action);
  }

  /** Whoever may send the request may fetch its reply, as they would have by waiting. */
  private Reply reply(Call call) {
    capacity.requireRoomToAnswer();
    Caller caller = call.caller();
    if (!caller.canRead() && !caller.canPublish(find(call).message().topic())) {
      throw Call.forbidden(caller, "read");
    }
    return onward
        .requests()
        .reply(call.name())
        .map(reply -> reply(call.name(), reply))
        .orElseThrow(() ->
            new NotFoundException(
                "message " + Limits.quote(call.name()) + " has no reply yet; ask again later"));
  }

  /** A target's response as it is, or its final failure as a 502. */
  static Reply reply(String requestId, StoredMessage reply) {
    Map<String, String> headers =
        Map.of(
            OnwardHeaders.CORRELATION_ID,
            requestId,
            OnwardHeaders.REPLY_STATUS,
            Views.replyStatus(reply));
    if (!reply.failedReply()) {
      return Reply.body(reply).with(headers);
    }
    JsonNode failure = Json.read(reply.body());
    Problem problem = new Problem(502, "the request failed: " + failure.path("error").asString(""));
    ObjectNode json = problem.toJson().put("id", requestId);
    failure.forEachEntry(json::putIfAbsent);
    return problem.toReply(json).with(headers);
  }

  private Reply cancel(Call call) {
    return Reply.ok(Json.object().put("cancelled", call.on(onward).messages().cancel(call.name())));
  }

  private Reply tail(Call call) {
    capacity.requireRoomToAnswer();
    String pattern = Topics.checkPattern("topic", call.query().text("topic").orElse(">"));
    return Reply.page(onward.messages().tail(pattern, call.limit(), call.after()), Views::withBody);
  }

  private MessageStatus find(Call call) {
    return onward
        .messages()
        .status(call.name())
        .orElseThrow(() ->
            new NotFoundException(
                "there is no message " + Limits.quote(call.name()) + "; it may have been pruned"));
  }
}
