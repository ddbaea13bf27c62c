package dev.onward.server;

import static dev.onward.server.Http.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.bridges.table.OutboxSchema;
import dev.onward.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** The sources that read tables, as a server's user defines them. */
class TableSourcesIT {
  private static final String ORDERS =
      "CREATE TABLE orders (id int PRIMARY KEY, customer text, status text)";

  @ParameterizedTest
  @EnumSource
  void theConfigurationFileDefinesAnOutboxAndAMarkedTable(
      TestDatabase.Kind kind, @TempDir Path folder) throws IOException {
    try (TestDatabase shop = new TestDatabase(kind)) {
      shop.execute(OutboxSchema.valueOf(kind.name()).ddl());
      shop.execute(ORDERS);
      shop.execute("INSERT INTO onward_outbox (topic, body) VALUES ('notes', 'hello')");
      shop.execute("INSERT INTO orders VALUES (7, 'ada', 'NEW'), (8, 'bob', 'DRAFT')");
      Path config =
          Files.writeString(
              folder.resolve("onward.yaml"),
              """
              sources:
                shop: {type: outbox, url: "%1$s"}
                orders:
                  type: table
                  url: "%1$s"
                  table: orders
                  topic: order.placed
                  mark: {column: status, from: NEW, to: SENT}
                  columns: [id, customer]
                  keyColumn: customer
              subscriptions:
                notes: {topics: [notes], target: {type: pull}}
                orders: {topics: [order.placed], target: {type: pull}}
              """
                  .formatted(shop.url()));

      try (TestServer server = new TestServer(settings -> settings.config(config))) {
        assertThat(Http.body(server.http().pull("notes"))).isEqualTo("hello");
        JsonNode order = server.http().pull("orders");
        assertThat(Http.body(order)).isEqualTo("{\"id\":7,\"customer\":\"ada\"}");
        assertThat(order.required("key").asString()).isEqualTo("ada");
        patiently().until(() -> shop.number("SELECT COUNT(*) FROM onward_outbox") == 0);
        patiently()
            .untilAsserted(() ->
                assertThat(shop.column("SELECT status FROM orders ORDER BY id"))
                    .containsExactly("SENT", "DRAFT"));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void theApiDefinesSourcesThatFailUntilTheirTablesExist(TestDatabase.Kind kind) {
    try (TestDatabase own = new TestDatabase(kind);
        TestDatabase shop = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
        TestServer server = new TestServer(settings -> settings.db(own.url()))) {
      Http http = server.http();
      http.subscribe("orders");
      http.put("/v1/sources/own", "{'type': 'table', 'table': 'orders', 'delete': true}").is(201);
      http.put("/v1/sources/shop", "{'type': 'outbox', 'url': '%s'}".formatted(shop.url())).is(201);
      awaitError(http, "own", "orders");
      awaitError(http, "shop", "onward_outbox");

      own.execute(ORDERS);
      own.execute("INSERT INTO orders VALUES (7, 'ada', NULL)");
      shop.execute(OutboxSchema.POSTGRESQL.ddl());
      shop.execute("INSERT INTO onward_outbox (topic, body) VALUES ('orders', 'hello')");

      assertThat(http.pull("orders", 2))
          .extracting(Http::body)
          .containsExactlyInAnyOrder("hello", "{\"id\":7,\"customer\":\"ada\",\"status\":null}");
      patiently().until(() -> own.number("SELECT COUNT(*) FROM orders") == 0);
    }
  }

  private static void awaitError(Http http, String source, String error) {
    patiently()
        .untilAsserted(() ->
            assertThat(http.get("/v1/sources/" + source).json().at("/status/error").toString())
                .contains(error));
  }
}
