package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Retry;
import dev.onward.Subscription;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of the manual's page on tables. */
class ManualTest extends ShopSuite {
  record Order(long id, String customer) {}

  @Override
  Shop.Kind kind() {
    return Shop.Kind.SQLITE;
  }

  @Override
  Onward startNode() {
    return Onward.builder(shop.pool).start();
  }

  @BeforeEach
  void createOrders() throws SQLException {
    shop.execute(
        "CREATE TABLE orders (id INT PRIMARY KEY, customer TEXT, status TEXT)",
        "INSERT INTO orders VALUES (7, 'ada', 'NEW')");
  }

  @Test
  void anOutboxIsWrittenAndDrained(@TempDir Path elsewhere) throws SQLException {
    try (Shop other = new Shop(kind(), elsewhere)) {
      other.execute(OutboxSchema.SQLITE.ddl());
      DataSource shopDatabase = other.pool;
      Order order = new Order(7, "ada");
      try (Connection connection = other.begin()) {
        Outbox.publish(connection, Message.to("order.placed").key(order.customer()).json(order));
        connection.commit();
      }
      sources.run("shop", "outbox", Outbox.source(shopDatabase));
      other.awaitNone("onward_outbox");
    }
    assertThat(field("customer")).containsExactly("ada");
  }

  @Test
  void aTableIsPolled() {
    DataSource shopDatabase = shop.pool;
    TableSource orders =
        TableSource.of("orders").topic("order.placed").mark("status", "NEW", "SENT");
    sources.run("orders", "table", orders.keyColumn("customer").in(shopDatabase));
    shop.awaitNone("orders WHERE status = 'NEW'");
    assertThat(bodies()).containsExactly("{\"id\":7,\"customer\":\"ada\",\"status\":\"NEW\"}");
  }

  @Test
  void aRowIsTakenWithItsEffects() throws SQLException {
    shop.execute("CREATE TABLE invoices (customer TEXT)");
    onward
        .subscriptions()
        .put(
            Subscription.named("invoice")
                .topics("orders")
                .mode(Mode.INLINE_JOINED)
                .handle(Order.class, (order, delivery) -> invoice(delivery.connection(), order)));
    TableSource orders = TableSource.of("orders").columns("id", "customer").delete();
    sources.run("orders", "table", orders.inline(Retry.DEFAULT.maxAttempts(5)).inOwnDatabase());
    shop.awaitNone("orders");
    assertThat(shop.column("SELECT customer FROM invoices")).containsExactly("ada");
  }

  private static void invoice(Connection connection, Order order) throws SQLException {
    Database.update(connection, "INSERT INTO invoices VALUES (?)", order.customer());
  }
}
