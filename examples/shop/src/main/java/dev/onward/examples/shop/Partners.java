package dev.onward.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.onward.examples.shop.Site.Answer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.json.JsonMapper;

/** Stand-ins for other companies: a flaky payment API, and a warehouse that calls back. */
final class Partners implements AutoCloseable {
  private final Site site;
  private final HttpClient client = HttpClient.newHttpClient();
  private final Map<String, Order> charges = new LinkedHashMap<>();

  Partners(int port) throws IOException {
    site = new Site(port);
    site.on(
        "POST",
        "/charges",
        (rest, body, exchange) ->
            charge(
                JsonMapper.shared().readValue(body, Order.class),
                exchange.getRequestHeaders().getFirst("Idempotency-Key")));
    site.on(
        "POST",
        "/shipments",
        (rest, body, exchange) ->
            ship(
                new String(body, UTF_8), exchange.getRequestHeaders().getFirst("Onward-Callback")));
  }

  String url() {
    return site.url();
  }

  /** The orders that were charged, oldest first. */
  synchronized List<Order> charges() {
    return List.copyOf(charges.values());
  }

  /**
   * Takes the money at the first call, but then fails, so only the key prevents a double charge.
   */
  private synchronized Answer charge(Order order, String idempotencyKey) {
    if (!List.of("EUR", "USD").contains(order.currency())) {
      return new Answer(422, "order " + order.id() + ": unknown currency " + order.currency());
    }
    boolean repeat = charges.putIfAbsent(idempotencyKey, order) != null;
    return repeat ? new Answer(200, "charged") : new Answer(500, "something went wrong");
  }

  private Answer ship(String orderId, String callback) {
    HttpRequest shipped =
        HttpRequest.newBuilder(URI.create(callback))
            .POST(BodyPublishers.ofString("parcel-" + orderId))
            .build();
    CompletableFuture.delayedExecutor(500, MILLISECONDS)
        .execute(() -> client.sendAsync(shipped, BodyHandlers.discarding()).join());
    return new Answer(202, "packing");
  }

  @Override
  public void close() {
    site.close();
  }
}
