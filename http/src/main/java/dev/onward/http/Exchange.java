package dev.onward.http;

import dev.onward.Durations;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One request and its response. Confined to its endpoint's event loop. */
final class Exchange {
  private final Endpoint endpoint;
  private final Request request;
  private final Promise<Response> result = Promise.promise();
  private @Nullable HttpConnection connection;

  Exchange(Endpoint endpoint, Request request) {
    this.endpoint = endpoint;
    this.request = request;
  }

  Future<Response> start() {
    sendRequest(true).onComplete(result::tryComplete, result::tryFail);
    return result.future();
  }

  /** Starts it, and aborts it at the timeout. */
  Future<Response> start(Vertx vertx, Duration timeout) {
    long timer =
        vertx.setTimer(
            timeout.toMillis(), _ -> abort("timed out after " + Durations.format(timeout)));
    return start().andThen(_ -> vertx.cancelTimer(timer));
  }

  /** Fails it and closes its connection, so that a late response reaches no other request. */
  void abort(String reason) {
    if (result.tryFail(reason) && connection != null) {
      connection.abort();
    }
  }

  private Future<Response> sendRequest(boolean allowReuse) {
    return endpoint.acquireConnection(allowReuse, this::claimConnection).compose(this::sendOn);
  }

  private boolean claimConnection(HttpConnection offered) {
    if (result.future().isComplete()) {
      return false;
    }
    connection = offered;
    return true;
  }

  private Future<Response> sendOn(HttpConnection acquired) {
    boolean mayResend = acquired.isUsed() && request.repeatable();
    return acquired
        .send(request, endpoint.getRoute())
        .transform(response -> {
          connection = null;
          // A server's idle timeout can race with a request. It closes, with or without a 408.
          boolean idleTimeout =
              response.succeeded()
                  ? response.result().status() == 408
                  : response.cause() instanceof IOException && !acquired.hasReceivedBytes();
          if (mayResend && idleTimeout && !result.future().isComplete()) {
            return sendRequest(false);
          }
          return response.succeeded()
              ? Future.succeededFuture(response.result())
              : Future.failedFuture(response.cause());
        });
  }
}
