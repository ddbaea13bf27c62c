package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.standardwebhooks.Webhook;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.net.http.HttpHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** An HTTP endpoint on loopback that records what it gets, and answers as it is told. */
final class Receiver implements AutoCloseable {
  static final Vertx VERTX = EventLoops.start(2);

  @SuppressWarnings("ArrayRecordComponent")
  record Seen(HttpServerRequest request, byte[] body) {
    String header(String name) {
      return request.getHeader(name);
    }

    String text() {
      return new String(body, UTF_8);
    }

    Map<String, String> headers() {
      Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      request.headers().forEach(header -> all.put(header.getKey(), header.getValue()));
      return all;
    }

    /** Checks the signature with the official verifier. */
    void verify(String secret) throws Exception {
      Map<String, List<String>> all = new HashMap<>();
      headers().forEach((name, value) -> all.put(name, List.of(value)));
      new Webhook(secret).verify(text(), HttpHeaders.of(all, (name, value) -> true));
    }

    void answer(int status, String body, String... headers) {
      MultiMap out = request.response().headers();
      for (int i = 0; i < headers.length; i += 2) {
        out.add(headers[i], headers[i + 1]);
      }
      request.response().setStatusCode(status).end(body);
    }
  }

  final List<Seen> all = new CopyOnWriteArrayList<>();
  final AtomicInteger opened = new AtomicInteger();
  final AtomicInteger closed = new AtomicInteger();

  private final BlockingQueue<Seen> unread = new LinkedBlockingQueue<>();
  private final HttpServer server;
  private volatile Consumer<Seen> script = seen -> seen.answer(200, "");

  Receiver() {
    this(new HttpServerOptions());
  }

  Receiver(HttpServerOptions options) {
    server =
        VERTX
            .createHttpServer(options.setHttp2ClearTextEnabled(false))
            .exceptionHandler(failure -> {})
            .connectionHandler(connection -> {
              opened.incrementAndGet();
              connection
                  .exceptionHandler(failure -> {})
                  .closeHandler(end -> closed.incrementAndGet());
            })
            .requestHandler(request -> {
              if (request.method().name().equals("CONNECT")) {
                take(new Seen(request, new byte[0]));
              } else {
                request.body().onSuccess(body -> take(new Seen(request, body.getBytes())));
              }
            })
            .listen(0, "127.0.0.1")
            .await();
  }

  void onRequest(Consumer<Seen> script) {
    this.script = script;
  }

  void answer(int status, String body, String... headers) {
    onRequest(seen -> seen.answer(status, body, headers));
  }

  void closeUsedConnections() {
    all.stream()
        .map(seen -> seen.request().connection())
        .distinct()
        .forEach(used -> used.close().await());
  }

  int port() {
    return server.actualPort();
  }

  String url(String path) {
    return "http://127.0.0.1:" + port() + path;
  }

  Seen next() throws InterruptedException {
    return requireNonNull(unread.poll(60, TimeUnit.SECONDS), "no request arrived");
  }

  @Override
  public void close() {
    server.close().await();
  }

  private void take(Seen seen) {
    all.add(seen);
    unread.add(seen);
    script.accept(seen);
  }
}
