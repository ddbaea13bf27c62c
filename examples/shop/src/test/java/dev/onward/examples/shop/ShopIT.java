package dev.onward.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.Onward;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.fixtures.TestDatabase;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class ShopIT {
  private final HttpClient client = HttpClient.newHttpClient();

  @Test
  void everyOrderIsChargedOnceInItsCustomersOrderAndShipped() throws Exception {
    try (TestDatabase database = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
        Partners partners = new Partners(0);
        Storefront shop = new Storefront(database.dataSource(), partners.url(), 0)) {
      assertThat(checkout(shop, new Order("1", "ann", 1200, "EUR"))).isEqualTo(202);
      assertThat(checkout(shop, new Order("2", "ann", 800, "EURO"))).isEqualTo(202);
      assertThat(checkout(shop, new Order("3", "ann", 500, "EUR"))).isEqualTo(202);
      assertThat(checkout(shop, new Order("4", "bob", 0, "USD"))).isEqualTo(422);
      assertThat(checkout(shop, new Order("5", "bob", 900, "USD"))).isEqualTo(202);

      // The order that rolled back left its audit row, and nothing else.
      assertThat(database.column("select order_id from audit order by 1"))
          .containsExactly("1", "2", "3", "4", "5");
      assertThat(page(shop, "4")).isEqualTo("no such order");

      // The malformed order holds its customer's next one, and nobody else's.
      awaitPage(shop, "1", "shipped as parcel-1");
      awaitPage(shop, "2", "placed, on hold");
      awaitPage(shop, "5", "shipped as parcel-5");
      assertThat(page(shop, "3")).isEqualTo("placed");

      // A second node without the shop's handlers, as `onward serve` is, makes the repair.
      try (Onward operator = Onward.builder(database.dataSource()).start()) {
        Parked parked = operator.parked().search(ParkedFilter.ALL, 1, null).items().get(0);
        assertThat(parked.error()).contains("unknown currency EURO");
        String fixed = parked.message().text().replace("EURO", "EUR");
        operator.parked().retry(parked.id(), Parked.Edit.ofBody(fixed.getBytes(UTF_8)));

        awaitPage(shop, "2", "shipped as parcel-2");
        awaitPage(shop, "3", "shipped as parcel-3");
      }
      assertThat(partners.charges())
          .map(Order::id)
          .containsExactlyInAnyOrder("1", "2", "3", "5")
          .containsSubsequence("1", "2", "3");
    }
  }

  private int checkout(Storefront shop, Order order) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(shop.url() + "/checkout"))
            .POST(BodyPublishers.ofString(JsonMapper.shared().writeValueAsString(order)))
            .build();
    return client.send(request, BodyHandlers.discarding()).statusCode();
  }

  private String page(Storefront shop, String id) throws Exception {
    URI page = URI.create(shop.url() + "/orders/" + id);
    return client.send(HttpRequest.newBuilder(page).build(), BodyHandlers.ofString()).body();
  }

  private void awaitPage(Storefront shop, String id, String text) {
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(() -> assertThat(page(shop, id)).as("order " + id).isEqualTo(text));
  }
}
