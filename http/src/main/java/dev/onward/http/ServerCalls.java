package dev.onward.http;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.OnwardException;
import dev.onward.TooLargeException;
import dev.onward.UnavailableException;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Blocking calls to a server, with its token, retries, and its errors as exceptions. */
final class ServerCalls {
  static final String CLOSED = "the client is closed";
  static final Map<String, String> JSON = Map.of("Content-Type", "application/json");

  private static final int MAX_RESPONSE_BYTES = 256 << 20;
  private static final int MAX_CONNECTIONS = 1_024;
  private static final long LONGEST_PAUSE_MILLIS = 2_000;

  /** The {@code Content-Encoding} of these responses is the message's own. */
  private static final Pattern STORED_BODY_PATH =
      Pattern.compile("/v1/(messages|parked)/[^/]+/body(\\?.*)?");

  private final Vertx vertx = EventLoops.start(1);
  private final Context context = EventLoops.next(vertx);
  private final AtomicBoolean closed = new AtomicBoolean();
  private final Map<Exchange, CompletableFuture<Response>> running = new ConcurrentHashMap<>();
  private final Semaphore connectionPermits = new Semaphore(MAX_CONNECTIONS, true);
  private final Url url;
  private final Endpoint endpoint;
  private final @Nullable String token;
  private final Duration timeout;
  private final Duration retryFor;

  ServerCalls(Route route, @Nullable String token, Duration timeout, Duration retryFor) {
    this.url = route.url();
    this.endpoint = new Endpoint(context, route);
    this.token = token;
    this.timeout = timeout;
    this.retryFor = retryFor;
  }

  Request request(
      String method, String path, Map<String, String> headers, byte[] body, boolean repeatable) {
    if (!path.startsWith("/") || path.contains(" ") || !OnwardHeaders.isPrintable(path)) {
      throw new InvalidException(
          "the path is " + Limits.quote(path) + "; start it with / and escape its parts");
    }
    HttpHeaders all = new DefaultHttpHeaders();
    headers.forEach(all::add);
    if (token != null) {
      all.set("Authorization", "Bearer " + token);
    }
    return new Request(
        HttpMethod.valueOf(method.toUpperCase(Locale.ROOT)),
        Url.removeDotSegments(Url.join(url.requestTarget(), path)),
        all,
        body,
        MAX_RESPONSE_BYTES + 1,
        !STORED_BODY_PATH.matcher(path).matches(),
        repeatable);
  }

  /**
   * Sends the request and, if it is repeatable, again while the server is unavailable.
   *
   * @param wait how long the server may hold it, beyond the time-out
   * @param expected whether a response that is no success is an answer all the same
   */
  Response retrying(Request request, Duration wait, Predicate<Response> expected) {
    long start = System.nanoTime();
    for (long pause = 50; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      long millis = ThreadLocalRandom.current().nextLong(pause / 2, pause);
      try {
        Response response = sendOnce(request, timeout.plus(wait));
        millis = response.retryAfter(Instant.now()).map(Duration::toMillis).orElse(millis);
        return expected.test(response) ? response : checked(response);
      } catch (UnavailableException e) {
        long left = retryFor.minusNanos(System.nanoTime() - start).toMillis();
        if (!request.repeatable() || left <= 0) {
          throw e;
        }
        pause(Math.min(millis, left));
      }
    }
  }

  Response retrying(Request request) {
    return retrying(request, Duration.ZERO, response -> false);
  }

  /** The timeout of one try that the server does not hold. */
  Duration getTimeout() {
    return timeout;
  }

  /** Sends the request, and returns its response whatever the status. */
  Response sendOnce(Request request, Duration requestTimeout) {
    acquireConnectionPermit(requestTimeout);
    CompletableFuture<Response> answer = new CompletableFuture<>();
    Exchange exchange = new Exchange(endpoint, request);
    running.put(exchange, answer);
    try {
      if (closed.get()) {
        throw new OnwardException(CLOSED);
      }
      context.runOnContext(now ->
          exchange
              .start(vertx, requestTimeout)
              .onComplete(
                  answer::complete,
                  failure ->
                      answer.completeExceptionally(
                          new UnavailableException(endpoint.describe(failure), failure))));
      Response response = await(answer);
      if (response.body().length > MAX_RESPONSE_BYTES) {
        throw new TooLargeException("the server's answer is over 256 MiB; ask for less at a time");
      }
      if (response.succeeded() && response.getDecodingError().isPresent()) {
        throw new UnavailableException(url + ": " + response.getDecodingError().get());
      }
      return response;
    } finally {
      connectionPermits.release();
      running.remove(exchange);
      if (!answer.isDone() && !closed.get()) {
        context.runOnContext(now -> exchange.abort("interrupted"));
      }
    }
  }

  /** The response, if it is a success. */
  Response checked(Response response) {
    if (response.succeeded()) {
      return response;
    }
    int status = response.status();
    String detail = detail(response);
    if (response.unavailable() || response.retryAfter(Instant.now()).isPresent()) {
      throw new UnavailableException(detail);
    }
    throw switch (status) {
      case 400 -> new InvalidException(detail);
      case 404 -> new NotFoundException(detail);
      case 409, 422 -> new ConflictException(detail);
      case 413 -> new TooLargeException(detail);
      default -> new RefusedException(status, detail);
    };
  }

  /** Why the server refused or, for an answer that is not Onward's, its status. */
  String detail(Response response) {
    return response.json().path("detail").stringValue(url + " answered " + response.status());
  }

  /** A success's JSON. Anything else came from something that is not Onward. */
  JsonNode json(Response response) {
    JsonNode json = response.json();
    if (json.isMissingNode() && response.body().length > 0) {
      throw notOnward(response);
    }
    return json;
  }

  /** The items of a success's list. */
  List<JsonNode> items(Response response) {
    JsonNode items = response.json().path("items");
    if (!items.isArray()) {
      throw notOnward(response);
    }
    return items.valueStream().toList();
  }

  RefusedException notOnward(Response response) {
    return new RefusedException(
        response.status(), url + " did not answer as Onward does; check the URL");
  }

  void close() {
    if (!closed.getAndSet(true)) {
      running.values().forEach(answer -> answer.completeExceptionally(new OnwardException(CLOSED)));
      vertx.close();
    }
  }

  /** Waits for the future, and throws what it failed with. */
  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause
          ? cause
          : new OnwardException("the call failed", e);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private void acquireConnectionPermit(Duration waitTimeout) {
    try {
      if (!connectionPermits.tryAcquire(waitTimeout.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new UnavailableException(
            "all " + MAX_CONNECTIONS + " connections to " + url + " are in use");
      }
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static OnwardException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new OnwardException(
        "interrupted while waiting for the server; the call may yet take effect", e);
  }
}
