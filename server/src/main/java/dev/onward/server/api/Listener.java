package dev.onward.server.api;

import static java.util.Objects.requireNonNull;

import dev.onward.Limits;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One event loop's share of the port. It listens before the engine starts, so that a port in use
 * stops the server before it has touched anything; early requests wait for the API.
 */
public final class Listener extends VerticleBase {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
  private static final int LINE_BYTES = 16 << 10;
  private static final int HEAD_BYTES = Limits.HEADER_BYTES + (16 << 10);

  private final SocketAddress address;
  private final HttpServerOptions options;
  private final Capacity capacity;
  private final CompletableFuture<Api> api;
  private final IdentityHashMap<HttpConnection, Client> clients = new IdentityHashMap<>();
  private volatile @Nullable HttpServer server;

  /** A listener with the options' TLS, and the API's own limits. */
  public Listener(
      SocketAddress address,
      HttpServerOptions options,
      Capacity capacity,
      CompletableFuture<Api> api) {
    this.address = address;
    this.options =
        new HttpServerOptions(options)
            .setHttp2ClearTextEnabled(false)
            .setAcceptBacklog(4_096)
            .setMaxChunkSize(64 << 10)
            .setMaxInitialLineLength(LINE_BYTES)
            .setMaxHeaderSize(HEAD_BYTES);
    this.capacity = capacity;
    this.api = api;
  }

  @Override
  public Future<?> start() {
    vertx.setPeriodic(
        Math.min(1_000, capacity.patience().toMillis()),
        timer -> {
          long now = System.nanoTime();
          List.copyOf(clients.values()).forEach(client -> client.check(now));
        });
    HttpServer created =
        vertx
            .createHttpServer(options)
            .connectionHandler(this::connected)
            .requestHandler(this::received)
            .invalidRequestHandler(Listener::malformed)
            .exceptionHandler(Listener::failed);
    server = created;
    return created.listen(address);
  }

  /** The port, once it has started. */
  public int port() {
    return requireNonNull(server).actualPort();
  }

  /** Takes no more connections, and closes each one once it is answered, or at the time-out. */
  public Future<Void> drain(Duration timeout) {
    HttpServer started = server;
    return started == null ? Future.succeededFuture() : started.shutdown(timeout);
  }

  private void connected(HttpConnection connection) {
    connection.exceptionHandler(Listener::failed);
    if (!capacity.connections().tryAcquire()) {
      connection.close();
      return;
    }
    Client client = new Client(connection, capacity.incoming());
    clients.put(connection, client);
    connection.closeHandler(closed -> {
      if (clients.remove(connection) != null) {
        client.closed();
        capacity.connections().release();
      }
    });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A server that fails to start closes its port.
  private void received(HttpServerRequest request) {
    Client client = clients.get(request.connection());
    if (client == null || !client.begin()) {
      return;
    }
    if (api.isDone()) {
      api.join().handle(request, client, context, false);
      return;
    }
    request.pause();
    api.thenAccept(
        ready -> context.runOnContext(ignored -> ready.handle(request, client, context, true)));
  }

  private static void malformed(HttpServerRequest request) {
    Throwable cause = request.decoderResult().cause();
    Problem problem;
    if (cause instanceof TooLongHttpHeaderException) {
      problem = new Problem(431, "the headers are over the limit of 64 KiB; move data to the body");
    } else if (cause instanceof TooLongHttpLineException) {
      problem = new Problem(414, "the URL is over the limit of 16 KiB; shorten it");
    } else {
      problem = new Problem(400, "the request is not valid HTTP/1.1; check its line and headers");
    }
    Reply reply = problem.toReply();
    request
        .response()
        .setStatusCode(reply.status())
        .putHeader("Content-Type", Problem.MEDIA_TYPE)
        .putHeader("Connection", "close")
        .end(reply.body());
    request.connection().close();
  }

  private static void failed(Throwable failure) {
    LOG.debug("A connection failed: {}", failure.getClass().getName());
  }
}
