package dev.onward.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import tools.jackson.core.JacksonException;

/** The JDK's HTTP server on loopback, standing in for your web framework. */
final class Site implements AutoCloseable {
  record Answer(int status, String text) {}

  interface Route {
    /** Answers a request, given what follows the route's prefix in its path. */
    Answer answer(String rest, byte[] body, HttpExchange exchange);
  }

  private final HttpServer server;

  Site(int port) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  void on(String method, String prefix, Route route) {
    server.createContext(
        prefix,
        exchange -> {
          try (exchange) {
            Answer answer =
                exchange.getRequestMethod().equals(method)
                    ? answer(route, prefix, exchange)
                    : new Answer(405, "use " + method);
            byte[] text = answer.text().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(answer.status(), text.length);
            exchange.getResponseBody().write(text);
          }
        });
  }

  private static Answer answer(Route route, String prefix, HttpExchange exchange)
      throws IOException {
    String rest = exchange.getRequestURI().getPath().substring(prefix.length());
    try {
      return route.answer(rest, exchange.getRequestBody().readAllBytes(), exchange);
    } catch (JacksonException e) {
      return new Answer(400, e.getOriginalMessage());
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
