package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.ADMIN;
import static dev.onward.server.api.Route.Access.READ;

import dev.onward.Durations;
import dev.onward.Fields;
import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import tools.jackson.databind.node.ObjectNode;

/** Subscriptions, and what an operator does to them. */
record SubscriptionRoutes(Onward onward, Workers workers, Workers bulkWorkers) {
  List<Route> routes() {
    return List.of(
        Route.of("GET /v1/subscriptions?limit&after", READ, workers.blocking(this::list)),
        Route.of("GET /v1/subscriptions/{name}", READ, workers.blocking(this::get)),
        Route.of("PUT /v1/subscriptions/{name}", ADMIN, workers.blocking(this::put)),
        Route.of("DELETE /v1/subscriptions/{name}?force", ADMIN, workers.blocking(this::delete)),
        Route.of("POST /v1/subscriptions/{name}/pause", ADMIN, change(Subscriptions::pause)),
        Route.of("POST /v1/subscriptions/{name}/resume", ADMIN, change(Subscriptions::resume)),
        Route.of(
            "POST /v1/subscriptions/{name}/replay", ADMIN, bulkWorkers.blocking(this::replay)));
  }

  private Reply list(Call call) {
    return Reply.page(
        onward.subscriptions().list(call.limit(), call.after()),
        status -> Views.subscription(call.caller(), status));
  }

  private Reply get(Call call) {
    return Reply.ok(view(call));
  }

  private Reply put(Call call) {
    Subscription given = Subscription.named(call.name()).withJson(call.json());
    NewSecrets.Put put = NewSecrets.put(call.on(onward).subscriptions(), given);
    ObjectNode json = view(call);
    if (!put.secrets().isEmpty()) {
      json.withObjectProperty("target").set("secrets", Views.texts(put.secrets()));
    }
    return Reply.json(put.created() ? 201 : 200, json).with(Reply.NO_STORE);
  }

  private Reply delete(Call call) {
    call.on(onward).subscriptions().delete(call.name(), call.flag("force"));
    return Reply.NO_CONTENT;
  }

  private Route.Action change(BiConsumer<Subscriptions, String> action) {
    return workers.blocking(call -> {
      call.requireNoBody();
      action.accept(call.on(onward).subscriptions(), call.name());
      return get(call);
    });
  }

  private Reply replay(Call call) {
    Fields fields = call.fields("since", "until", "newKey");
    Instant since = Durations.parseTime("since", fields.required("since"));
    Instant until = fields.time("until").orElse(null);
    boolean newKey = fields.bool("newKey").orElse(false);
    return Reply.ok(
        Views.count(call.on(onward).subscriptions().replay(call.name(), since, until, newKey)));
  }

  private ObjectNode view(Call call) {
    String name = call.name();
    return onward
        .subscriptions()
        .get(name)
        .map(status -> Views.subscription(call.caller(), status))
        .orElseThrow(() -> new NotFoundException("there is no subscription " + Limits.quote(name)));
  }
}
