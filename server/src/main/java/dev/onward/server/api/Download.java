package dev.onward.server.api;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A 200 answer that a worker writes piece by piece, as fast as the client reads it. */
final class Download {
  static final String NDJSON = "application/x-ndjson";

  private final Exchange exchange;
  private final Duration patience;
  private final Map<String, String> headers;
  private boolean begun;

  Download(Exchange exchange, Duration patience, Map<String, String> headers) {
    this.exchange = exchange;
    this.patience = patience;
    this.headers = headers;
  }

  /** Whether it is too late for another status. */
  boolean begun() {
    return begun;
  }

  /** Blocks until the piece is sent, and throws if the client has gone or stopped reading. */
  void write(Buffer piece) {
    await(response -> response.write(piece));
  }

  Reply end() {
    await(HttpServerResponse::end);
    return Reply.STREAMED;
  }

  private void await(Function<HttpServerResponse, Future<Void>> step) {
    begun = true;
    try {
      CompletableFuture.supplyAsync(() -> step.apply(response()), exchange)
          .thenCompose(Future::toCompletionStage)
          .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      throw new CancellationException();
    }
  }

  private HttpServerResponse response() {
    HttpServerResponse response = exchange.request().response();
    if (!response.headWritten()) {
      headers.forEach(response::putHeader);
      response.setChunked(!headers.containsKey("Content-Length"));
    }
    return response;
  }
}
