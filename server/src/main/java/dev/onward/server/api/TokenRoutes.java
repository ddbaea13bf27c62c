package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.ADMIN;
import static dev.onward.server.api.Route.Access.READ;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.server.Caller;
import dev.onward.server.Tokens;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.function.BiFunction;
import tools.jackson.databind.node.ObjectNode;

/** Scoped tokens, and sign-in links for the console. */
record TokenRoutes(Tokens tokens, BiFunction<Caller, String, String> signInLinks, Workers workers) {
  List<Route> routes() {
    return List.of(
        Route.of("GET /v1/tokens?limit&after", ADMIN, workers.blocking(this::list)),
        Route.of("POST /v1/tokens", ADMIN, workers.blocking(this::create)),
        Route.of("DELETE /v1/tokens/{name}", ADMIN, workers.blocking(this::delete)),
        Route.of("POST /v1/sign-in-links", READ, workers.blocking(this::createSignInLink)));
  }

  private Reply createSignInLink(Call call) {
    call.requireNoBody();
    HttpServerRequest request = call.exchange().request();
    if (request.authority() == null) {
      throw new InvalidException(
          "the Host header is missing or malformed; the link is built from it");
    }
    String link = signInLinks.apply(call.caller(), request.scheme() + "://" + request.authority());
    return Reply.json(201, Json.object().put("url", link)).with(Reply.NO_STORE);
  }

  private Reply list(Call call) {
    tokens.refresh();
    return Reply.page(
        call.page(List.copyOf(tokens.list().values()), entry -> entry.caller().name()),
        entry ->
            view(entry.caller().name(), entry.caller().scopes())
                .put("createdAt", entry.createdAt().toString()));
  }

  private Reply create(Call call) {
    Fields fields = call.fields("name", "scopes");
    String name = fields.required("name");
    List<String> scopes = fields.texts("scopes").orElse(List.of());
    String token = tokens.create(call.caller(), name, scopes);
    return Reply.json(201, view(name, scopes).put("token", token)).with(Reply.NO_STORE);
  }

  private Reply delete(Call call) {
    tokens.delete(call.caller(), call.name());
    return Reply.NO_CONTENT;
  }

  private static ObjectNode view(String name, List<String> scopes) {
    return Json.object().put("name", name).set("scopes", Views.texts(scopes));
  }
}
