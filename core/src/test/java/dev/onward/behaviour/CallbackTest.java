package dev.onward.behaviour;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Retry;
import dev.onward.Settlement;
import dev.onward.State;
import dev.onward.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallbackTest extends OnBothStores {
  private Subscription deferring() {
    return billing((body, delivery) -> Outcome.deferred()).retry(Retry.delays(ofMinutes(1)));
  }

  private Settlement.Result callBack(Outcome outcome) {
    return onward.subscriptions().settle(seenBy("billing").get(0).receipt(), outcome);
  }

  @Test
  void aCallbackSettlesOnAnyNodeAfterARestartAndARepeatChangesNothing() {
    start(deferring().ackTimeout(ofHours(6)));
    String id = publish(order("a"));
    drain();
    crash();
    start();
    pass(ofHours(5));
    assertThat(state(id)).isEqualTo(State.AWAITING);
    assertThat(delivery(id).nextAttemptAt()).isEqualTo(START.plus(ofHours(6)));

    assertThat(callBack(Outcome.done())).isEqualTo(Settlement.Result.APPLIED);
    assertThat(callBack(Outcome.done())).isEqualTo(Settlement.Result.STALE);
    assertThat(callBack(Outcome.park("no"))).isEqualTo(Settlement.Result.STALE);
    assertThat(state(id)).isEqualTo(State.DELIVERED);
    assertThat(status().count(State.DELIVERED)).isOne();
  }

  @Test
  void aCallbackThatComesBeforeTheHandlerReturnsWins() {
    List<Settlement.Result> results = new ArrayList<>();
    start(
        billing((body, delivery) -> {
          results.add(callBack(Outcome.done()));
          return Outcome.deferred();
        }));
    String id = publish(order("a"));
    pass(ofDays(1));

    assertThat(results).containsExactly(Settlement.Result.APPLIED);
    assertThat(state(id)).isEqualTo(State.DELIVERED);
    assertThat(status().unfinished()).isZero();
  }

  @Test
  void silenceIsAFailureAndALateSuccessSparesTheRetry() {
    start(deferring());
    String id = publish(order("a"));
    pass(ofHours(1));
    assertThat(state(id)).isEqualTo(State.RETRYING);
    assertThat(callBack(Outcome.retry("late"))).isEqualTo(Settlement.Result.STALE);
    assertThat(callBack(Outcome.done())).isEqualTo(Settlement.Result.APPLIED);
    pass(ofDays(1));

    assertThat(state(id)).isEqualTo(State.DELIVERED);
    assertThat(calls).hasSize(1);
  }

  @Test
  void aCallbackCanExtendOrFailAndOneAfterParkingIsStale() {
    start(deferring());
    String id = publish(order("a"));
    pass(ofMinutes(59));
    assertThat(callBack(Outcome.deferred().after(ofHours(2)))).isEqualTo(Settlement.Result.APPLIED);
    pass(ofMinutes(119));
    assertThat(state(id)).isEqualTo(State.AWAITING);
    callBack(Outcome.retry("declined"));
    pass(ofHours(2));

    assertThat(seconds()).containsExactly(0L, 179 * 60L);
    assertThat(parked().get(0).error()).contains("ackTimeout");
    assertThat(parked().get(0).attempts()).hasSize(2);
    assertThat(callBack(Outcome.done())).isEqualTo(Settlement.Result.STALE);
  }

  @Test
  void aCallbackForTheOldBodyDoesNotSettleAnEditedOne() {
    start(deferring());
    String id = publish(order("a"));
    drain();
    callBack(Outcome.park("no"));
    onward.parked().retry(parked().get(0).id(), Parked.Edit.ofBody(new byte[] {'b'}));
    drain();

    assertThat(callBack(Outcome.done())).isEqualTo(Settlement.Result.STALE);
    onward.subscriptions().settle(seenBy("billing").get(1).receipt(), Outcome.done());
    assertThat(state(id)).isEqualTo(State.DELIVERED);
  }

  @Test
  void anEarlyCallbackThatFailsAMessageHoldsItsKeyWhateverTheHandlerReturns() {
    start(
        billing(
                (body, delivery) -> {
                  if (calls.size() == 1) {
                    callBack(Outcome.retry("no"));
                  }
                  return Outcome.done();
                })
            .orderedByKey());
    onward.publish(List.of(order("a").key("k"), order("b").key("k")));
    pass(ofMinutes(1));
    assertThat(bodies()).containsExactly("a", "a", "b");
  }

  @Test
  void anUnknownCallbackChangesNothingAndAMessageIdServesAsAReceipt() {
    start(deferring(), accepting("other"));
    String id = publish(order("a"));
    drain();
    String receipt = seenBy("billing").get(0).receipt();
    String altered = (receipt.startsWith("0") ? "1" : "0") + receipt.substring(1);
    for (String wrong : List.of("", "nonsense!", altered)) {
      assertThat(onward.subscriptions().settle(wrong, Outcome.done()))
          .isEqualTo(Settlement.Result.UNKNOWN);
    }
    assertThat(
            onward
                .subscriptions()
                .settle("other", List.of(Settlement.ofReceipt(receipt, Outcome.done()))))
        .containsExactly(Settlement.Result.UNKNOWN);

    List<Settlement> byId =
        Stream.of(UUID.randomUUID().toString(), id, id)
            .map(each -> Settlement.ofMessage(each, Outcome.done()))
            .toList();
    assertThat(onward.subscriptions().settle("billing", byId))
        .containsExactly(
            Settlement.Result.UNKNOWN, Settlement.Result.APPLIED, Settlement.Result.STALE);
  }
}
