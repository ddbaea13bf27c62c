package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.onward.Message;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.Target;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The demo's made-up shop: its orders, and three endpoints with different troubles. */
final class DemoShop implements AutoCloseable {
  static final int ORDERS_PER_SECOND = 10;

  private final HttpServer endpoints;
  private final AtomicLong orders = new AtomicLong();

  DemoShop() throws IOException {
    endpoints = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    endpoints.createContext("/emails", exchange -> answer(exchange, 200, "sent"));
    endpoints.createContext("/billing", DemoShop::bill);
    endpoints.createContext("/warehouse", this::pack);
    endpoints.start();
  }

  List<Subscription> subscriptions() {
    return Stream.of("emails", "billing", "warehouse").map(this::subscription).toList();
  }

  private Subscription subscription(String name) {
    ObjectNode settings =
        Json.object()
            .put("url", "http://127.0.0.1:" + endpoints.getAddress().getPort() + "/" + name);
    return Subscription.named(name)
        .topics("order.*")
        .target(new Target("http", settings))
        .retry(Retry.exponential(Duration.ofSeconds(1), Duration.ofSeconds(5)));
  }

  /** The next order. One in 150 has its amount written with a comma, which billing refuses. */
  Message nextOrder() {
    long number = orders.incrementAndGet();
    String customer = "customer-" + number % 17;
    ObjectNode order = Json.object().put("id", number).put("customer", customer);
    long whole = 10 + number * 37 % 190;
    if (number % 150 == 25) {
      order.put("amount", whole + ",50");
    } else {
      order.put("amount", whole + 0.5);
    }
    return Message.to("order.placed").key(customer).json(order);
  }

  private static void bill(HttpExchange exchange) throws IOException {
    JsonNode order;
    try {
      order = Json.MAPPER.readTree(exchange.getRequestBody());
    } catch (JacksonException e) {
      answer(exchange, 400, "the order is not JSON");
      return;
    }
    boolean first = "1".equals(exchange.getRequestHeaders().getFirst("Onward-Attempt"));
    if (!order.path("amount").isNumber()) {
      answer(
          exchange, 422, "order " + order.path("id") + ": amount must be a number, such as 12.50");
    } else if (first && order.path("id").asLong(0) % 8 == 0) {
      answer(exchange, 500, "the card network timed out");
    } else {
      answer(exchange, 200, "charged");
    }
  }

  /** It is down from the 12th to the 24th second of each minute's orders. */
  private void pack(HttpExchange exchange) throws IOException {
    long second = orders.get() / ORDERS_PER_SECOND % 60;
    boolean down = second >= 12 && second < 24;
    answer(exchange, down ? 503 : 200, down ? "down for maintenance" : "packed");
  }

  private static void answer(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    endpoints.stop(0);
  }
}
