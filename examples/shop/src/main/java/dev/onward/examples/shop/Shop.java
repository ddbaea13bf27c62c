package dev.onward.examples.shop;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Rate;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.http.HttpTarget;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;

/** An order's way from checkout to shipment. Each step is a subscription. */
final class Shop implements AutoCloseable {
  private static final String TABLES =
      """
      create table if not exists orders (
        id text primary key, customer text not null, cents bigint not null check (cents > 0),
        currency text not null, state text not null);
      create table if not exists audit (
        at timestamptz not null default now(), order_id text, customer text)
      """;

  private final Onward onward;

  Shop(DataSource database, String partnersUrl, String ownUrl) throws SQLException {
    try (Connection connection = database.getConnection()) {
      update(connection, TABLES);
    }
    onward =
        Onward.builder(database)
            .subscribe(
                Subscription.named("audit")
                    .topics("checkout.attempted")
                    .mode(Mode.INLINE_NEW_TRANSACTION)
                    .handle(Order.class, Shop::audit))
            .subscribe(
                Subscription.named("payment")
                    .topics("order.placed")
                    .target(HttpTarget.to(partnersUrl + "/charges").build())
                    .orderedByKey()
                    .rate(Rate.perSecond(5))
                    .retry(Retry.exponential(Duration.ofMillis(200), Duration.ofMinutes(5))))
            .subscribe(
                Subscription.named("after-payment")
                    .topics("payment.answered")
                    .transactional()
                    .handle(String.class, Shop::paymentAnswered))
            .subscribe(
                Subscription.named("warehouse")
                    .topics("order.paid")
                    .target(HttpTarget.to(partnersUrl + "/shipments").deferOn202(ownUrl).build()))
            .subscribe(
                Subscription.named("after-warehouse")
                    .topics("warehouse.answered")
                    .transactional()
                    .handle(String.class, Shop::warehouseAnswered))
            .start();
  }

  Onward onward() {
    return onward;
  }

  /** Saves the order and asks for its payment, or does neither. The audit row stays either way. */
  void checkout(Order order) {
    onward.inTransaction(tx -> {
      tx.publish(Message.to("checkout.attempted").json(order));
      tx.publish(
          Message.to("order.placed")
              .key(order.customer())
              .header("order", order.id())
              .json(order)
              .replyTo("payment.answered"));
      String sql = "insert into orders values (?, ?, ?, ?, 'placed')";
      update(tx.connection(), sql, order.id(), order.customer(), order.cents(), order.currency());
    });
  }

  Optional<String> state(String orderId) {
    return onward.callInTransaction(
        tx -> first(tx.connection(), "select state from orders where id = ?", orderId));
  }

  private static void audit(Order order, Delivery delivery) throws SQLException {
    String sql = "insert into audit (order_id, customer) values (?, ?)";
    update(delivery.connection(), sql, order.id(), order.customer());
  }

  private static void paymentAnswered(String body, Delivery reply) throws SQLException {
    Optional<String> paid = advance(reply, "placed", "paid");
    if (paid.isPresent()) {
      Message request = Message.to("order.paid").header("order", paid.get()).text(paid.get());
      reply.transaction().publish(request.replyTo("warehouse.answered"));
    }
  }

  private static void warehouseAnswered(String parcel, Delivery reply) throws SQLException {
    advance(reply, "paid", "shipped as " + parcel);
  }

  /**
   * Moves an order on, and gives its id if it moved. A reply has its request's headers. A failed
   * one means that the request was parked, and a repair will bring another.
   */
  private static Optional<String> advance(Delivery reply, String from, String to)
      throws SQLException {
    String id = reply.headers().getOrDefault("order", "");
    String held = from + ", on hold";
    String sql = "update orders set state = ? where id = ? and state in (?, ?) returning id";
    return first(reply.connection(), sql, reply.failedReply() ? held : to, id, from, held)
        .filter(moved -> !reply.failedReply());
  }

  private static void update(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values).execute();
    }
  }

  private static Optional<String> first(Connection connection, String sql, Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet rows = bind(statement, values).executeQuery()) {
      return rows.next() ? Optional.of(rows.getString(1)) : Optional.empty();
    }
  }

  private static PreparedStatement bind(PreparedStatement statement, Object... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }

  @Override
  public void close() {
    onward.close();
  }
}
