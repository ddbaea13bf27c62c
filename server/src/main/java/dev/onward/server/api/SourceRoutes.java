package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.ADMIN;
import static dev.onward.server.api.Route.Access.READ;

import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.bridges.SourceStatus;
import dev.onward.bridges.Sources;
import dev.onward.server.UrlMasking;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Sources: brokers and tables that messages come from. */
record SourceRoutes(Onward onward, Sources sources, Workers workers) {
  List<Route> routes() {
    return List.of(
        Route.of("GET /v1/sources?limit&after", READ, workers.blocking(this::list)),
        Route.of("GET /v1/sources/{name}", READ, workers.blocking(call -> Reply.ok(view(call)))),
        Route.of("PUT /v1/sources/{name}", ADMIN, workers.blocking(this::put)),
        Route.of("DELETE /v1/sources/{name}", ADMIN, workers.blocking(this::delete)));
  }

  private Reply list(Call call) {
    return Reply.page(
        call.page(sources.list(), SourceStatus::name),
        source -> UrlMasking.maskSource(call.caller(), source).toJson());
  }

  private Reply put(Call call) {
    boolean created = sources.put(call.name(), call.json());
    call.on(onward).operations().record("source.put", call.name());
    return Reply.json(created ? 201 : 200, view(call));
  }

  private Reply delete(Call call) {
    sources.delete(call.name());
    call.on(onward).operations().record("source.delete", call.name());
    return Reply.NO_CONTENT;
  }

  private ObjectNode view(Call call) {
    return sources
        .get(call.name())
        .map(source -> UrlMasking.maskSource(call.caller(), source).toJson())
        .orElseThrow(
            () -> new NotFoundException("there is no source " + Limits.quote(call.name())));
  }
}
