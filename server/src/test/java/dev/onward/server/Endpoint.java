package dev.onward.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;

/** An HTTP target on loopback that keeps what it is sent. */
public final class Endpoint implements AutoCloseable {
  private final HttpServer server;
  private final BlockingQueue<Push> pushes = new LinkedBlockingQueue<>();

  public record Push(Headers headers, ByteBuffer bytes) {
    public String header(String name) {
      return headers.getFirst(name);
    }

    public String text() {
      return new String(body(), UTF_8);
    }

    public byte[] body() {
      byte[] body = new byte[bytes.remaining()];
      bytes.duplicate().get(body);
      return body;
    }
  }

  /** Answers each push with the status that the function gives. */
  public Endpoint(ToIntFunction<Push> status) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            Push push =
                new Push(
                    exchange.getRequestHeaders(),
                    ByteBuffer.wrap(exchange.getRequestBody().readAllBytes()));
            int code = status.applyAsInt(push);
            pushes.add(push);
            exchange.sendResponseHeaders(code, -1);
          }
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/hook";
  }

  public Push next() throws InterruptedException {
    return requireNonNull(pushes.poll(60, TimeUnit.SECONDS), "no push arrived");
  }

  public int waiting() {
    return pushes.size();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
