package dev.onward.behaviour;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.Rate;
import dev.onward.Requests;
import dev.onward.Retry;
import dev.onward.Settlement;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import dev.onward.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The code of the manual's pages on the Java API, subscriptions and conversations. */
class ExamplesTest extends OnBothStores {
  record Order(String id, int cents) {}

  record Receipt(String orderId) {}

  private final Order order = new Order("A-17", 1_250);
  private final Message placed = Message.to("order.placed").json(order);
  private final List<Order> charged = new CopyOnWriteArrayList<>();

  private void charge(Order order, String idempotencyKey) {
    assertThat(idempotencyKey).isNotEmpty();
    charged.add(order);
  }

  @Test
  void startingAndPublishing() {
    var dataSource = database.dataSource();

    Subscription billing =
        Subscription.named("billing")
            .topics("order.placed")
            .handle(Order.class, (order, delivery) -> charge(order, delivery.idempotencyKey()));
    Onward onward = Onward.builder(dataSource).subscribe(billing).start();

    try (onward) {
      Published published =
          onward.publish(
              Message.to("order.placed")
                  .json(order)
                  .key(order.id())
                  .idempotencyKey("placed-" + order.id())
                  .header("region", "eu"));

      eventually(() -> charged.contains(order));
      assertThat(published.duplicate()).isFalse();
    }
  }

  @Test
  void outcomesAndPolicies() {
    Subscription billing =
        Subscription.named("billing")
            .topics("order.>")
            .decide(
                Order.class,
                (order, delivery) ->
                    order.cents() < 0 ? Outcome.park("the amount is negative") : Outcome.done());

    Subscription careful =
        billing
            .filter("region", "eu", "uk")
            .retry(Retry.exponential(Duration.ofSeconds(5), Duration.ofMinutes(10)).maxAttempts(20))
            .orderedByKey()
            .concurrency(8)
            .rate(Rate.perSecond(50));

    start(careful);
    String good = publish(placed.header("region", "uk"));
    String bad = publish(placed.header("region", "eu").json(new Order("B", -1)));
    pass(ofSeconds(1));
    assertThat(List.of(state(good), state(bad))).containsExactly(State.DELIVERED, State.PARKED);
  }

  @Test
  void callbacksRepliesRequestsAndGroups() {
    Map<String, String> receipts = new HashMap<>();

    Subscription shipping =
        Subscription.named("shipping")
            .topics("order.paid")
            .ackTimeout(Duration.ofHours(6))
            .decide(
                Order.class,
                (order, delivery) -> {
                  receipts.put(order.id(), delivery.receipt());
                  return Outcome.deferred();
                });

    Subscription billing =
        Subscription.named("billing")
            .topics("order.placed")
            .decide(Order.class, (order, d) -> Outcome.done().replyJson(new Receipt(order.id())));

    start(shipping, billing, accepting("results").topics("order.charged", "batch.charged"));
    publish(placed.topic("order.paid"));
    drain();

    Settlement.Result result =
        onward.subscriptions().settle(receipts.get(order.id()), Outcome.done());

    onward.publish(Message.to("order.placed").json(order).replyTo("order.charged"));

    CompletableFuture<Requests.Answer> answer =
        onward.requests().request(Message.to("order.placed").json(order), Duration.ofSeconds(5));

    List<Order> orders = List.of(order, new Order("B-2", 900));

    List<Message> parts = orders.stream().map(Message.to("order.placed")::json).toList();
    Requests.Group group =
        onward.requests().scatter(parts, Message.to("batch.charged"), Duration.ofMinutes(10));

    drain();
    assertThat(result).isEqualTo(Settlement.Result.APPLIED);
    assertThat(answer.getNow(null).reply().orElseThrow().text())
        .isEqualTo("{\"orderId\":\"A-17\"}");
    assertThat(seenBy("results")).extracting(Delivery::id).hasSize(2).contains(group.id());
  }

  @Test
  void takingAReply() {
    List<String> told = new ArrayList<>();
    Subscription results =
        Subscription.named("tell-customer")
            .topics("order.charged")
            .handle(
                String.class,
                (body, reply) ->
                    told.add(
                        reply.headers().get("order")
                            + (reply.failedReply() ? " failed" : " paid")));
    start(
        results,
        Subscription.named("billing").topics("order.placed").handle(Order.class, (paid, d) -> {}));
    onward.publish(placed.header("order", "A-17").replyTo("order.charged"));
    onward.publish(placed.text("not JSON").header("order", "B-2").replyTo("order.charged"));
    drain();

    assertThat(told).containsExactlyInAnyOrder("A-17 paid", "B-2 failed");
  }

  @Test
  void pulling() {
    startThreads(builder());
    publish(order("a"));
    List<String> printed = new ArrayList<>();

    Subscriptions subscriptions = onward.subscriptions();
    subscriptions.put(Subscription.named("labels").topics("order.>").target(Target.PULL));
    for (Delivery delivery : subscriptions.pull("labels", 100, Duration.ofSeconds(20)).join()) {
      printed.add(delivery.text());
      subscriptions.settle(delivery.receipt(), Outcome.done());
    }

    assertThat(printed).containsExactly("a");
    assertThat(subscriptions.get("labels").orElseThrow().count(State.DELIVERED)).isOne();
  }
}
