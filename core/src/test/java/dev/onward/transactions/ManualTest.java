package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Inbox;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Subscription;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The examples of the manual's pages on transactions and modes. */
class ManualTest extends OnOneStore {
  record Order(int id) {}

  private final Order order = new Order(7);

  ManualTest() {
    super(TestDatabase.Kind.POSTGRESQL);
  }

  @Test
  void bothWaysToPublishCommitWithTheirWrites() throws SQLException {
    ManualOnward onward = manual();
    DataSource dataSource = database.dataSource();
    onward.inTransaction(transaction -> {
      save(transaction.connection(), order);
      transaction.publish(Message.to("order.placed").json(order));
    });
    try (Connection connection = dataSource.getConnection()) {
      connection.setAutoCommit(false);
      save(connection, order);
      onward.publish(connection, Message.to("order.placed").json(order));
      connection.commit();
    }
    advance(onward, Duration.ofSeconds(1));
    assertThat(effects()).containsExactly(7, 7);
    assertThat(onward.operations().health().published()).isEqualTo(2);
  }

  @Test
  void eachKindOfHandlerSavesTheOrderOnce() {
    Subscription billing =
        Subscription.named("billing")
            .topics("order.placed")
            .transactional()
            .handle(
                Order.class,
                (order, delivery) -> {
                  save(delivery.connection(), order);
                  delivery.transaction().publish(Message.to("order.billed").json(order));
                });
    Subscription archive =
        Subscription.named("archive")
            .topics("order.billed")
            .transactional()
            .handleBatch(
                Order.class,
                500,
                Duration.ofMillis(200),
                (orders, deliveries) -> saveAll(deliveries.get(0).connection(), orders));
    Subscription audit =
        Subscription.named("audit")
            .topics("order.placed")
            .mode(Mode.INLINE_NEW_TRANSACTION)
            .handle(Order.class, (order, delivery) -> save(delivery.connection(), order));
    ManualOnward onward = manual(billing, archive, audit);
    onward.publish(Message.to("order.placed").json(order));
    assertThat(effects()).hasSize(1);
    advance(onward, Duration.ofSeconds(1));
    assertThat(effects()).hasSize(3);
  }

  @Test
  void anInboxSavesTheOrder() {
    ManualOnward onward = manual();
    String eventId = "evt_1";
    Inbox inbox = onward.inbox("payments-webhook");
    boolean first = inbox.once(eventId, transaction -> save(transaction.connection(), order));
    assertThat(first).isTrue();
    assertThat(effects()).containsExactly(7);
  }

  private static void save(Connection connection, Order order) throws SQLException {
    record(connection, order.id());
  }

  private static void saveAll(Connection connection, List<Order> orders) throws SQLException {
    for (Order each : orders) {
      save(connection, each);
    }
  }
}
