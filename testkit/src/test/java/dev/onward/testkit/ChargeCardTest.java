package dev.onward.testkit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.Subscription;
import dev.onward.UnavailableException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The kit as its manual shows it. */
class ChargeCardTest {
  private final Payments payments = new Payments();

  @RegisterExtension
  final OnwardKit kit = OnwardKit.create().deliverTwice().subscribe(chargeCard());

  @Test
  void aCardIsChargedOnceTheBankIsBack() {
    payments.down = true;
    kit.onward().publish(Message.to("order.placed").json(new Order("7", 1200)));
    kit.advance(ofMinutes(30));
    kit.assertNothingPublished("order.paid");

    payments.down = false;
    kit.advance(ofHours(1));
    kit.assertPublished("order.paid", new Order("7", 1200));
    kit.assertAllDelivered();
    assertThat(payments.charges).hasSize(1);
  }

  @Test
  void anOrderThatCannotBeReadIsParked() {
    kit.onward().publish(Message.to("order.placed").text("not JSON"));
    Parked parked = kit.assertParked("charge-card", Parked.Reason.REJECTED);
    assertThat(parked.message().text()).isEqualTo("not JSON");
  }

  private Subscription chargeCard() {
    return Subscription.named("charge-card")
        .topics("order.placed")
        .handle(
            Order.class,
            (order, delivery) -> {
              payments.charge(order, delivery.idempotencyKey());
              kit.onward()
                  .publish(
                      Message.to("order.paid")
                          .idempotencyKey(delivery.idempotencyKey())
                          .json(order));
            });
  }

  record Order(String id, int cents) {}

  static final class Payments {
    final Map<String, Order> charges = new HashMap<>();
    boolean down;

    void charge(Order order, String idempotencyKey) {
      if (down) {
        throw new UnavailableException("the bank is down");
      }
      charges.putIfAbsent(idempotencyKey, order);
    }
  }
}
