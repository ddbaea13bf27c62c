package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.ADMIN;
import static dev.onward.server.api.Route.Access.READ;
import static dev.onward.server.api.Route.Body.MESSAGE;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** Finding parked deliveries, and repairing them one at a time. */
record ParkedRoutes(Onward onward, Workers workers, Capacity capacity) {
  static final String FILTERS = "subscription&topic&reason&key&since&until&q&cause&header.&field.";

  List<Route> routes() {
    return List.of(
        Route.of("GET /v1/parked?limit&after&" + FILTERS, READ, workers.blocking(this::search)),
        Route.of("GET /v1/parked/groups?limit&after", READ, workers.blocking(this::groups)),
        Route.of("GET /v1/parked/{id}", READ, workers.blocking(this::get)),
        Route.of("GET /v1/parked/{id}/body", READ, workers.blocking(this::body)),
        Route.of("DELETE /v1/parked/{id}", ADMIN, workers.blocking(this::discard)),
        Route.of(
            "POST /v1/parked/{id}/retry?replace&replaceHeaders&contentType&topic&newKey",
            ADMIN,
            MESSAGE,
            workers.blocking(this::retry)));
  }

  /** The filter that a query states. */
  static ParkedFilter filter(Call call) {
    ObjectNode json = Json.object();
    call.parameters()
        .forEachEntry((name, value) -> {
          int dot = name.indexOf('.');
          if (dot > 0) {
            json.withObjectProperty(name.substring(0, dot) + "s")
                .set(name.substring(dot + 1), value);
          } else {
            json.set(name, value);
          }
        });
    return ParkedFilter.fromJson(json.remove(List.of("limit", "after")));
  }

  private Reply search(Call call) {
    capacity.requireRoomToAnswer();
    return Reply.page(
        onward.parked().search(filter(call), call.limit(), call.after()), Views::parked);
  }

  /** Groups are ranked by size, so the cursor is a rank. */
  private Reply groups(Call call) {
    int skipped = call.after() == null ? 0 : call.query().integer("after").orElse(0);
    List<Parked.Group> rest = onward.parked().groups().stream().skip(Math.max(0, skipped)).toList();
    int limit = Math.min(call.limit(), rest.size());
    String next = limit < rest.size() ? String.valueOf(skipped + limit) : null;
    return Reply.page(new Page<>(rest.subList(0, limit), next), Views::group);
  }

  private Reply get(Call call) {
    return Reply.ok(Views.parkedInFull(find(call)));
  }

  private Reply body(Call call) {
    capacity.requireRoomToAnswer();
    return Reply.body(find(call).message());
  }

  private Reply discard(Call call) {
    call.on(onward).parked().discard(call.name());
    return Reply.NO_CONTENT;
  }

  private Reply retry(Call call) {
    byte[] body = call.body();
    boolean replace = call.flag("replace");
    if (body.length > 0 && !replace) {
      throw new InvalidException("a body is given; add ?replace=true to use it, or leave it out");
    }
    Map<String, String> headers = MessageHeaders.own(call.headers());
    boolean replaceHeaders = call.flag("replaceHeaders");
    if (!replaceHeaders
        && headers.keySet().stream().anyMatch(name -> !MessageHeaders.isTrace(name))) {
      throw new InvalidException(
          "Onward-Header-* is given; add ?replaceHeaders=true to use it, or leave it out");
    }
    Fields query = call.query();
    Parked.Edit edit =
        new Parked.Edit(
            replace ? body : null,
            query.text("contentType").orElse(null),
            replaceHeaders ? headers : null,
            query.text("topic").orElse(null),
            call.flag("newKey"));
    call.on(onward).parked().retry(call.name(), edit);
    return Reply.json(202, Json.object().put("id", call.name()));
  }

  private Parked find(Call call) {
    return onward
        .parked()
        .get(call.name())
        .orElseThrow(() ->
            new NotFoundException(
                Limits.quote(call.name())
                    + " is not parked; it may have been retried or discarded"));
  }
}
