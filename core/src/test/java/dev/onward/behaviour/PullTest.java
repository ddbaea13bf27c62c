package dev.onward.behaviour;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.onward.Delivery;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Rate;
import dev.onward.Retry;
import dev.onward.Settlement;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Target;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PullTest extends OnBothStores {
  private final Subscription pulled =
      Subscription.named("billing")
          .topics("order.>")
          .target(Target.PULL)
          .retry(Retry.delays(ofSeconds(5)));

  private List<Delivery> pull(int max) {
    var future = onward.subscriptions().pull("billing", max, Duration.ZERO);
    drain();
    assertThat(future).isDone();
    return future.join();
  }

  private Settlement.Result settle(Delivery delivery, Outcome outcome) {
    return onward.subscriptions().settle(delivery.receipt(), outcome);
  }

  @Test
  void aLongPollEndsWithAPublishOnAnotherNodeOrEmptyAndACancelledOneTakesNothing() {
    Onward other = start();
    start(pulled);
    onward.subscriptions().pull("billing", 10, ofMinutes(1)).cancel(false);
    var served = onward.subscriptions().pull("billing", 10, ofSeconds(20));
    var unserved = onward.subscriptions().pull("billing", 10, ofSeconds(20));
    pass(ofSeconds(10));
    other.publish(order("a"));
    pass(ofSeconds(1));
    assertThat(served.getNow(null)).extracting(Delivery::text).containsExactly("a");
    assertThat(unserved).isNotDone();

    pass(ofSeconds(9));
    assertThat(unserved).isCompletedWithValue(List.of());
  }

  @Test
  void aKeyWithManyBehindItHidesNoOtherFromAPull() {
    start(pulled.orderedByKey());
    onward.publish(orders(500).stream().map(order -> order.key("stuck")).toList());
    onward.publish(order("other").key("free"));

    assertThat(pull(10)).extracting(Delivery::text).containsExactly("0", "other");
  }

  @Test
  void eachMessageIsSettledOnItsOwn() {
    start(pulled);
    onward.publish(orders(5));
    List<Delivery> got = pull(4);
    settle(got.get(0), Outcome.done());
    settle(got.get(1), Outcome.retry("busy"));
    settle(got.get(2), Outcome.park("bad"));

    assertThat(got.stream().map(each -> state(each.id())))
        .containsExactly(State.DELIVERED, State.RETRYING, State.PARKED, State.RUNNING);
    assertThat(pull(10)).extracting(Delivery::text).containsExactly("4");
    pass(ofSeconds(5));
    assertThat(pull(10))
        .extracting(Delivery::text, Delivery::attempt)
        .containsExactly(tuple("1", 2));
  }

  @Test
  void silenceSpendsAnAttemptAnExtensionPutsItOffAndAnOldReceiptIsStale() {
    start(pulled);
    String id = publish(order("a"));
    Delivery first = pull(1).get(0);
    pass(ofSeconds(29));
    assertThat(settle(first, Outcome.deferred())).isEqualTo(Settlement.Result.APPLIED);
    pass(ofSeconds(29));
    assertThat(state(id)).isEqualTo(State.RUNNING);
    pass(ofSeconds(6));

    assertThat(pull(1)).extracting(Delivery::attempt).containsExactly(2);
    assertThat(settle(first, Outcome.done())).isEqualTo(Settlement.Result.STALE);
    pass(ofSeconds(30));
    assertThat(parked()).extracting(Parked::reason).containsExactly(Parked.Reason.EXHAUSTED);
  }

  @Test
  void orderAndConcurrencyHoldForPullConsumers() {
    start(pulled.orderedByKey().concurrency(2));
    Stream.of("a1", "a2", "b1", "c1")
        .forEach(body -> publish(order(body).key(body.substring(0, 1))));
    List<Delivery> got = pull(10);
    assertThat(got).extracting(Delivery::text).containsExactly("a1", "b1");
    assertThat(pull(10)).isEmpty();

    got.forEach(each -> settle(each, Outcome.done()));
    assertThat(pull(10)).extracting(Delivery::text).containsExactlyInAnyOrder("a2", "c1");
  }

  @Test
  void aPollThatWaitsWhileTheTargetChangesGetsNothing() {
    start(pulled);
    var poll = onward.subscriptions().pull("billing", 10, ofSeconds(20));
    drain();
    onward.subscriptions().put(billing());
    publish(order("a"));
    drain();
    assertThat(poll).isCompletedWithValue(List.of());
    assertThat(bodies()).containsExactly("a");
  }

  @Test
  void whatADeadNodeHeldCanBePulledOnceTheTargetChanges() {
    start(billing());
    publish(order("a"));
    assertThat(status().count(State.RUNNING)).isOne();
    crash();
    start();
    pass(ofSeconds(30));
    onward.subscriptions().put(pulled);
    assertThat(pull(10)).extracting(Delivery::text).containsExactly("a");
  }

  @Test
  void itemsForOneDeliveryInOneCallActAsSeparateCallsWould() {
    start(pulled.ackTimeout(ofSeconds(10)));
    String id = publish(order("a"));
    String old = pull(1).get(0).receipt();
    pass(ofSeconds(20));
    String fresh = pull(1).get(0).receipt();
    List<Settlement> items =
        List.of(
            new Settlement(old, null, Outcome.done()),
            new Settlement(fresh, null, Outcome.deferred()),
            new Settlement(fresh, null, Outcome.done()),
            new Settlement(fresh, null, Outcome.park("late")));
    assertThat(onward.subscriptions().settle("billing", items))
        .extracting(Enum::name)
        .containsExactly("STALE", "APPLIED", "APPLIED", "STALE");
    assertThat(state(id)).isEqualTo(State.DELIVERED);
    assertThat(status().unfinished()).isZero();
  }

  @Test
  void onlyAPullSubscriptionCanBePulled() {
    start(billing());
    assertThatThrownBy(() -> pull(1)).hasMessageContaining("pull");
    assertThatThrownBy(() -> onward.subscriptions().pull("missing", 1, Duration.ZERO).join())
        .hasMessageContaining("missing");
  }

  @Test
  void aPauseAndARateHoldForPullConsumers() {
    start(pulled.rate(Rate.perMinute(1)).ackTimeout(ofHours(1)));
    onward.publish(orders(3));
    assertThat(pull(10)).hasSize(1);
    var next = onward.subscriptions().pull("billing", 10, ofMinutes(5));
    pass(ofSeconds(59));
    assertThat(next).isNotDone();
    pass(ofSeconds(1));
    assertThat(next.getNow(null)).hasSize(1);

    onward.subscriptions().pause("billing");
    pass(ofMinutes(5));
    assertThat(pull(10)).isEmpty();
  }
}
