package dev.onward.readme;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Subscription;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The README's Java, run. */
class ReadmeTest {
  record Order(String customer, int cents) {}

  static final class CardDeclined extends Exception {
    private static final long serialVersionUID = 1;
  }

  interface Payments {
    void charge(Order order, String idempotencyKey) throws CardDeclined;
  }

  interface Orders {
    void insert(Connection connection, Order order) throws SQLException;
  }

  @Test
  void anOrderIsSavedAndCharged() throws Exception {
    CompletableFuture<Order> charged = new CompletableFuture<>();
    Payments payments = (order, key) -> charged.complete(order);
    Orders orders =
        (connection, order) -> {
          try (PreparedStatement insert =
              connection.prepareStatement("INSERT INTO orders VALUES (?)")) {
            insert.setInt(1, order.cents());
            insert.execute();
          }
        };
    Order placed = new Order("customer-1", 4200);
    try (TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE)) {
      database.execute("CREATE TABLE orders (cents integer)");
      DataSource dataSource = database.dataSource();

      Subscription charge =
          Subscription.named("charge-card")
              .topics("order.placed")
              .orderedByKey()
              .parkOn(CardDeclined.class)
              .handle(Order.class, (order, d) -> payments.charge(order, d.idempotencyKey()));
      Onward onward = Onward.builder(dataSource).subscribe(charge).start();

      onward.inTransaction(tx -> {
        orders.insert(tx.connection(), placed);
        tx.publish(Message.to("order.placed").key(placed.customer()).json(placed));
      });

      try (onward) {
        assertThat(charged.get(1, TimeUnit.MINUTES)).isEqualTo(placed);
        assertThat(database.column("SELECT cents FROM orders")).containsExactly("4200");
      }
    }
  }
}
