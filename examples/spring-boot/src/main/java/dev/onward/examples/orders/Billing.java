package dev.onward.examples.orders;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.spring.OnwardListener;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

@Component
class Billing {
  private static final String DEBIT =
      "UPDATE accounts SET cents = cents - :cents WHERE name = :account AND cents >= :cents";

  private final JdbcClient jdbc;
  private final Onward onward;

  Billing(JdbcClient jdbc, Onward onward) {
    this.jdbc = jdbc;
    this.onward = onward;
  }

  @OnwardListener(name = "charge-card", topics = "order.placed", transactional = true)
  void charge(Order order) {
    if (jdbc.sql(DEBIT).paramSource(order).update() == 0) {
      throw new IllegalStateException("account " + order.account() + " cannot pay");
    }
    onward.publish(Message.to("order.paid").key(order.id()).json(order));
  }
}
