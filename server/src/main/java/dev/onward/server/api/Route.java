package dev.onward.server.api;

import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One call of the API.
 *
 * @param method its method
 * @param path as OpenAPI writes it. Only its third segment may be a {@code {parameter}}
 * @param access who may make it
 * @param body what it may send
 * @param parameters the query's names; one that ends in a dot stands for all that start with it
 * @param action what it does
 * @param storesContentEncoding whether the action handles a body that has a Content-Encoding
 */
record Route(
    HttpMethod method,
    String path,
    Access access,
    Body body,
    List<String> parameters,
    Action action,
    boolean storesContentEncoding) {

  enum Access {
    /** Needs no token. */
    OPEN,
    /** Needs some publish scope; the action checks each topic. */
    PUBLISH,
    /** Needs the consume scope of the subscription in the path. */
    CONSUME,
    READ,
    /** Needs the read scope, or a publish scope that the action checks. */
    READ_OR_PUBLISH,
    ADMIN
  }

  enum Body {
    /** A small JSON object, or nothing. */
    FIELDS,
    /** One message's bytes. */
    MESSAGE,
    /** Many messages. */
    BATCH
  }

  /** Starts on an event loop, so it must not block. */
  interface Action {
    CompletableFuture<Reply> start(Call call);
  }

  /** A route from a line such as {@code GET /v1/tail?topic&limit}. */
  static Route of(String line, Access access, Body body, Action action) {
    List<String> words = List.of(line.split("[ ?&]"));
    return new Route(
        HttpMethod.valueOf(words.get(0)),
        words.get(1),
        access,
        body,
        words.subList(2, words.size()),
        action,
        false);
  }

  /** This route, accepting requests that have a Content-Encoding. */
  Route withContentEncoding() {
    return new Route(method, path, access, body, parameters, action, true);
  }

  static Route of(String line, Access access, Action action) {
    return of(line, access, Body.FIELDS, action);
  }
}
