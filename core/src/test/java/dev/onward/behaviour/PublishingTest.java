package dev.onward.behaviour;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.onward.Attempt;
import dev.onward.ConflictException;
import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Published;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.TooLargeException;
import dev.onward.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class PublishingTest extends OnBothStores {
  record Order(String id, int cents) {}

  @Test
  void aMessageArrivesAsItWasPublishedAndItsStatusFollowsIt() {
    List<Delivery> all = new ArrayList<>();
    start(billing().handle(byte[].class, (bytes, delivery) -> all.add(delivery)));
    byte[] body = {0, -1, 13, 10, -61};
    String id =
        publish(
            Message.to("order.placed")
                .bytes(body)
                .contentType("application/x-order")
                .key("café")
                .header("Tenant", "Euro € 100%\0"));
    drain();

    Delivery seen = all.get(0);
    assertThat(seen.id()).isEqualTo(id).isEqualTo(seen.idempotencyKey());
    assertThat(seen.body()).isEqualTo(body);
    assertThat(seen.contentType()).contains("application/x-order");
    assertThat(seen.key()).contains("café");
    assertThat(seen.headers()).containsExactly(entry("Tenant", "Euro € 100%\0"));
    assertThat(seen.publishedAt()).isEqualTo(START);
    assertThat(state(id)).isEqualTo(State.DELIVERED);
    assertThat(delivery(id).attempts())
        .extracting(Attempt::outcome)
        .containsExactly(Outcome.Kind.DONE);
    assertThat(onward.messages().status(UUID.randomUUID().toString())).isEmpty();
    assertThat(onward.messages().status("not an id")).isEmpty();
  }

  @Test
  void jsonIsWrittenAndReadByTheUsersMapper() {
    List<Order> orders = new ArrayList<>();
    JsonMapper mapper =
        JsonMapper.builder()
            .propertyNamingStrategy(
                tools.jackson.databind.PropertyNamingStrategies.UPPER_CAMEL_CASE)
            .build();
    Subscription typed =
        Subscription.named("typed").topics("order.*").handle(Order.class, (o, d) -> orders.add(o));
    start(builder(billing(), typed).mapper(mapper));
    publish(Message.to("order.placed").json(new Order("a", 5)));
    drain();

    assertThat(orders).containsExactly(new Order("a", 5));
    assertThat(bodies()).containsExactly("{\"Id\":\"a\",\"Cents\":5}");
  }

  @Test
  void theLogKeepsTheOrderOfBatchesAndOfFuturesFromOneThread() {
    start(billing());
    List<Message> all = orders(700);
    onward.publish(all.subList(0, 600));
    var futures = all.subList(600, 700).stream().map(onward::publishAsync).toList();
    drain();

    assertThat(futures).allMatch(future -> !future.join().duplicate());
    assertThat(onward.messages().tail("order.>", 1_000, null).items())
        .extracting(StoredMessage::text)
        .isEqualTo(numbers(700));
    assertThat(bodies()).containsExactlyInAnyOrderElementsOf(numbers(700));
    assertThat(onward.operations().health().published()).isEqualTo(700);
  }

  @Test
  void aRepeatedIdempotencyKeyGivesTheFirstIdEvenAfterARestart() {
    start(billing());
    Message message = order("a").idempotencyKey("k");
    List<Published> first = onward.publish(List.of(message, message));
    drain();
    stop();
    start(billing());

    String id = first.get(0).id();
    assertThat(first).containsExactly(new Published(id, false), new Published(id, true));
    assertThat(onward.publish(message)).isEqualTo(new Published(id, true));
    assertThat(onward.publish(message.topic("order.paid")).duplicate()).isFalse();
    drain();
    assertThat(seenBy("billing"))
        .extracting(Delivery::topic)
        .containsExactly("order.placed", "order.paid");
  }

  @Test
  void aConflictRefusesItsWholeBatchAndNoOtherPublish() {
    start(billing());
    publish(order("a").idempotencyKey("k"));
    var before = onward.publishAsync(order("before"));
    var refused =
        onward.publishAsync(
            List.of(order("lost").idempotencyKey("j"), order("b").idempotencyKey("k")));
    var after = onward.publishAsync(order("after").idempotencyKey("j"));
    drain();

    assertThatThrownBy(refused::join).hasCauseInstanceOf(ConflictException.class);
    assertThat(List.of(before.join(), after.join())).noneMatch(Published::duplicate);
    assertThat(bodies()).containsExactlyInAnyOrder("a", "before", "after");
  }

  @Test
  void whatIsPastALimitIsRefusedWholeAndWhatIsAtItIsTaken() {
    start(builder(billing()).maxBody(10));
    assertThatThrownBy(() -> onward.publish(List.of(order("fits"), order("x".repeat(11)))))
        .isInstanceOf(TooLargeException.class);
    assertThatThrownBy(() -> onward.publish(orders(10_001))).isInstanceOf(TooLargeException.class);
    assertThatThrownBy(() -> publish(Message.to(Topics.PARKED)))
        .isInstanceOf(InvalidException.class);
    assertThatThrownBy(() -> Message.to("order.*")).hasMessageContaining("order.placed");
    assertThatThrownBy(() -> order("").key("é".repeat(128))).hasMessageContaining("255 bytes");
    assertThatThrownBy(() -> order("").header("a", "x".repeat(65_536)))
        .hasMessageContaining("64 KiB");
    assertThat(onward.publishAsync(order("x".repeat(11)))).isCompletedExceptionally();
    assertThat(onward.publish(List.of())).isEmpty();

    publish(order("x".repeat(10)).key("k".repeat(255)).header("a", "x".repeat(65_535)));
    drain();
    assertThat(bodies()).containsExactly("x".repeat(10));
  }

  @Test
  void aDelayedMessageArrivesWhenDueThoughDaylightSavingEndsAndTheNodeRestarts() {
    start(billing());
    String id = publish(order("delay").delay(ofHours(2)));
    publish(order("at").deliverAt(START.plus(ofHours(1))));
    publish(order("past").deliverAt(START.minus(ofDays(1))));
    drain();
    assertThat(state(id)).isEqualTo(State.SCHEDULED);
    assertThat(delivery(id).nextAttemptAt()).isEqualTo(START.plus(ofHours(2)));
    stop();
    start(billing());
    pass(ofHours(3));

    assertThat(bodies()).containsExactly("past", "at", "delay");
    assertThat(seconds()).containsExactly(0L, 3_600L, 7_200L);
  }

  @Test
  void timeToLiveCountsFromWhenItIsDueAndTheShorterHolds() {
    start(
        billing((body, d) -> Outcome.retry("not yet"))
            .ttl(ofMinutes(10))
            .retry(Retry.fixed(ofDays(1))));
    String own = publish(order("own").ttl(ofMinutes(1)).delay(ofMinutes(5)));
    String inherited = publish(order("inherited").ttl(ofHours(1)));
    pass(ofSeconds(359));
    assertThat(state(own)).isEqualTo(State.RETRYING);
    pass(ofSeconds(2));
    assertThat(List.of(state(own), state(inherited))).containsExactly(State.PARKED, State.RETRYING);
    pass(ofMinutes(4));

    assertThat(parked())
        .hasSize(2)
        .allMatch(p -> p.reason() == Parked.Reason.EXPIRED && p.error().contains("not yet"));
  }

  @Test
  void timeToLiveEndsWithNoConsumerUp() {
    start(billing(), Subscription.named("puller").topics("order.>").target(Target.PULL));
    stop();
    start();
    publish(order("brief").ttl(ofMinutes(1)));
    String lasting = publish(order("lasting"));
    pass(ofMinutes(2));

    assertThat(parked())
        .extracting(Parked::subscription, Parked::reason)
        .containsExactlyInAnyOrder(
            tuple("billing", Parked.Reason.EXPIRED), tuple("puller", Parked.Reason.EXPIRED));
    assertThat(state(lasting)).isEqualTo(State.WAITING);
    start(billing());
    drain();
    assertThat(bodies()).containsExactly("lasting");
  }

  @Test
  void cancelEndsWhatIsWaitingScheduledOrRetryingAndNothingElse() {
    start(billing((body, d) -> body.equals("retrying") ? Outcome.retry("no") : Outcome.done()));
    String delivered = publish(order("delivered"));
    String retrying = publish(order("retrying"));
    String scheduled = publish(order("scheduled").delay(ofMinutes(1)));
    drain();
    onward.subscriptions().pause("billing");
    String waiting = onward.publish(List.of(order("waiting"), order("neighbour"))).get(0).id();

    for (String id : List.of(retrying, scheduled, waiting)) {
      assertThat(onward.messages().cancel(id)).isOne();
      assertThat(onward.messages().cancel(id)).isZero();
      assertThat(state(id)).isEqualTo(State.CANCELLED);
    }
    assertThat(onward.messages().cancel(delivered)).isZero();
    assertThatThrownBy(() -> onward.messages().cancel(UUID.randomUUID().toString()))
        .isInstanceOf(NotFoundException.class);
    onward.subscriptions().resume("billing");
    pass(ofHours(1));
    assertThat(bodies()).containsExactlyInAnyOrder("delivered", "retrying", "neighbour");
    assertThat(status().count(State.CANCELLED)).isEqualTo(3);
    assertThat(status().unfinished()).isZero();
  }

  @Test
  void anUnroutedMessageThatWasTakenAndThenCancelledGoesToNoLaterSubscription() {
    start();
    String id = publish(order("a").delay(ofMinutes(5)));
    onward.subscriptions().put(billing());
    assertThat(onward.messages().cancel(id)).isOne();
    onward.subscriptions().put(accepting("later"));
    pass(ofMinutes(10));
    assertThat(calls).isEmpty();
  }

  @Test
  void aCancelledMessageThatNothingHadTakenIsNotTakenLater() {
    start();
    String id = onward.publish(List.of(order("kept"), order("cancelled"))).get(1).id();
    assertThat(onward.messages().cancel(id)).isOne();
    assertThat(onward.messages().cancel(id)).isZero();
    assertThat(onward.operations().health().unrouted()).isOne();
    onward.subscriptions().put(billing());
    pass(ofMinutes(2));

    assertThat(bodies()).containsExactly("kept");
  }

  @Test
  void aTimeToLiveThatIsSetLaterAppliesWhenEachDeliveryIsReached() {
    Subscription failing = billing((body, d) -> Outcome.retry("no")).retry(Retry.fixed(ofDays(1)));
    start(failing);
    publish(order("retrying"));
    drain();
    onward.subscriptions().pause("billing");
    publish(order("waiting"));
    onward.subscriptions().put(failing.ttl(ofMinutes(1)));
    pass(ofMinutes(2));
    onward.subscriptions().resume("billing");
    pass(ofDays(1));

    assertThat(bodies()).containsExactly("retrying");

    assertThat(parked())
        .extracting(p -> p.message().text())
        .containsExactlyInAnyOrder("retrying", "waiting");
  }

  @Test
  void aTimeToLiveThatIsLiftedExpiresNothing() {
    start(billing().ttl(ofMinutes(1)));
    publish(order("scheduled").delay(ofSeconds(10)));
    drain();
    onward.subscriptions().pause("billing");
    publish(order("waiting"));
    onward.subscriptions().put(billing());
    pass(ofHours(1));
    onward.subscriptions().resume("billing");
    drain();

    assertThat(bodies()).containsExactlyInAnyOrder("scheduled", "waiting");
  }
}
