package dev.onward.examples.orders;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.spring.OnwardListener;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class Orders {
  private final JdbcClient jdbc;
  private final Onward onward;

  Orders(JdbcClient jdbc, Onward onward) {
    this.jdbc = jdbc;
    this.onward = onward;
  }

  @PostMapping("/orders")
  @Transactional
  void place(@RequestBody Order order) {
    jdbc.sql("INSERT INTO orders VALUES (?, 'placed')").param(order.id()).update();
    onward.publish(Message.to("order.placed").key(order.id()).json(order));
  }

  @GetMapping("/orders/{id}")
  String state(@PathVariable String id) {
    return jdbc.sql("SELECT state FROM orders WHERE id = ?")
        .param(id)
        .query(String.class)
        .optional()
        .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
  }

  @OnwardListener(name = "mark-paid", topics = "order.paid", batchSize = 100)
  void markPaid(List<Order> orders) {
    List<String> ids = orders.stream().map(Order::id).toList();
    jdbc.sql("UPDATE orders SET state = 'paid' WHERE id IN (:ids)").param("ids", ids).update();
  }
}
