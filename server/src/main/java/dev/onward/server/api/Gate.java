package dev.onward.server.api;

import static java.util.Objects.requireNonNull;

import dev.onward.Limits;
import dev.onward.server.Caller;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a request through its checks, in the order: token, route, scope, query, size. */
final class Gate {
  private static final int FIELDS_BYTES = 1 << 20;
  private static final int NAME_SEGMENT = 3;

  private final List<Entry> entries;
  private final Authenticator authenticator;
  private final int maxBody;

  private static final class Entry {
    final Route route;
    final String[] pattern;

    Entry(Route route) {
      this.route = route;
      pattern = segments(route.path());
    }
  }

  /** Of the routes that fit a path, the first is taken. */
  Gate(List<Route> routes, Authenticator authenticator, int maxBody) {
    this.entries = routes.stream().map(Entry::new).toList();
    this.authenticator = authenticator;
    this.maxBody = maxBody;
  }

  /** Whether the path is the API's, and not the console's. */
  boolean owns(String path) {
    return path.startsWith("/v1/") || entries.stream().anyMatch(e -> e.route.path().equals(path));
  }

  /** A request that was paused is resumed once its body is wanted, or is to be discarded. */
  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes become the answer.
  void handle(Exchange exchange, boolean paused) {
    HttpServerRequest request = exchange.request();
    try {
      String[] segments = segments(requireNonNull(request.path()));
      Route route = find(request.method(), segments);
      CompletableFuture<Caller> caller =
          route != null && route.access() == Route.Access.OPEN
              ? CompletableFuture.completedFuture(Authenticator.NOBODY)
              : authenticator.identify(request.getHeader(HttpHeaders.AUTHORIZATION));
      if (caller.isDone() && !paused) {
        admit(exchange, route, segments, caller);
      } else {
        request.pause();
        caller.whenCompleteAsync(
            (found, failure) -> {
              admit(exchange, route, segments, caller);
              request.resume();
            },
            exchange);
      }
    } catch (RuntimeException e) {
      exchange.refuse(e);
      request.resume();
    }
  }

  private void admit(
      Exchange exchange,
      @Nullable Route route,
      String[] segments,
      CompletableFuture<Caller> found) {
    try {
      Caller caller = found.join();
      if (route == null) {
        exchange.answer(noRoute(segments));
        return;
      }
      String name = route.path().contains("{") ? name(route, segments[NAME_SEGMENT]) : "";
      Authenticator.authorize(caller, route.access(), name);
      HttpServerRequest request = exchange.request();
      Call call = new Call(exchange, caller, name, Uris.query(request.query(), route.parameters()));
      if (!route.storesContentEncoding()) {
        MessageHeaders.refuseContentEncoding(request.headers());
      }
      exchange.read(limit(route.body()), () -> tooLarge(route.body()), () -> run(route, call));
    } catch (RuntimeException e) {
      exchange.refuse(e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes become the answer.
  private static void run(Route route, Call call) {
    Exchange exchange = call.exchange();
    try {
      route
          .action()
          .start(call)
          .whenCompleteAsync(
              (reply, failure) -> {
                if (failure == null) {
                  exchange.answer(reply);
                } else {
                  exchange.refuse(failure);
                }
              },
              exchange);
    } catch (RuntimeException e) {
      exchange.refuse(e);
    }
  }

  private @Nullable Route find(HttpMethod method, String[] segments) {
    for (Entry entry : entries) {
      Route route = entry.route;
      // Some load balancers probe with HEAD.
      boolean probe = method.equals(HttpMethod.HEAD) && !route.path().startsWith("/v1/");
      if ((probe || method.equals(route.method())) && Uris.matches(entry.pattern, segments)) {
        return route;
      }
    }
    return null;
  }

  private Reply noRoute(String[] segments) {
    String allowed =
        entries.stream()
            .filter(entry -> Uris.matches(entry.pattern, segments))
            .map(entry -> entry.route.method().name())
            .distinct()
            .collect(Collectors.joining(", "));
    return allowed.isEmpty()
        ? new Problem(404, "there is no such call; /openapi.json lists them").toReply()
        : new Problem(405, "the method is wrong; use " + allowed)
            .toReply()
            .with(Map.of("Allow", allowed));
  }

  private static String name(Route route, String segment) {
    String path = route.path();
    String field = path.substring(path.indexOf('{') + 1, path.indexOf('}'));
    return Limits.name(field, Uris.decode(field, segment));
  }

  @SuppressWarnings("StringSplitter") // Dropping the last empty segment forgives a trailing slash.
  private static String[] segments(String path) {
    return path.split("/");
  }

  private int limit(Route.Body body) {
    return switch (body) {
      case FIELDS -> FIELDS_BYTES;
      case MESSAGE -> maxBody;
      case BATCH -> Limits.BATCH_BYTES;
    };
  }

  private Problem tooLarge(Route.Body body) {
    String remedy =
        switch (body) {
          case FIELDS -> "send less";
          case MESSAGE -> "send less, or raise the server's --max-body";
          case BATCH -> "split the batch";
        };
    return new Problem(413, "the body is over the limit of " + limit(body) + " bytes; " + remedy);
  }
}
