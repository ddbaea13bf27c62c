package dev.onward.behaviour;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.From;
import dev.onward.Message;
import dev.onward.Operations;
import dev.onward.Outcome;
import dev.onward.State;
import dev.onward.Subscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A cancel that meets an attempt in progress, a replay or a later subscription. */
class CancelTest extends OnBothStores {
  @Test
  void aRunningAttemptThatFailsIsNotRetried() {
    start(
        billing((body, delivery) -> {
          assertThat(onward.messages().cancel(delivery.id())).isZero();
          return Outcome.retry("declined");
        }));
    String id = publish(order("a"));
    pass(ofMinutes(1));

    assertThat(calls).hasSize(1);
    assertThat(state(id)).isEqualTo(State.CANCELLED);
    assertThat(delivery(id).attempts()).hasSize(1);
  }

  @Test
  void aRunningAttemptThatSucceedsIsDeliveredAndNotRecordedAsCancelled() {
    start(
        billing((body, delivery) -> {
          onward.messages().cancel(delivery.id());
          return Outcome.done();
        }));
    String id = publish(order("a"));
    drain();

    assertThat(state(id)).isEqualTo(State.DELIVERED);
    assertThat(onward.operations().actionsOn(id))
        .extracting(Operations.Action::action)
        .containsExactly("message.cancelRequested");
  }

  @Test
  void aDeferredAttemptThatTimesOutIsNotRetriedAfterARestart() {
    Subscription deferring =
        billing((body, delivery) -> Outcome.deferred()).ackTimeout(ofSeconds(10));
    start(deferring);
    String id = publish(order("a"));
    drain();
    onward.messages().cancel(id);
    stop();
    start(deferring);
    pass(ofMinutes(1));

    assertThat(calls).hasSize(1);
    assertThat(state(id)).isEqualTo(State.CANCELLED);
  }

  @Test
  void aDeliveryThatAnotherNodeHasQueuedNeverStarts() {
    List<Runnable> queuedAttempts = new ArrayList<>();
    start(builder(billing()).executor(queuedAttempts::add));
    String id = publish(order("a"));
    drain();

    start();
    onward.messages().cancel(id);
    drain();
    List.copyOf(queuedAttempts).forEach(Runnable::run);
    drain();

    assertThat(calls).isEmpty();
    assertThat(state(id)).isEqualTo(State.CANCELLED);
  }

  @Test
  void aLaterSubscriptionFromEarliestSkipsACancelledMessage() {
    start(billing());
    String cancelled = publish(order("cancelled").delay(ofSeconds(5)));
    publish(order("kept"));
    onward.messages().cancel(cancelled);

    onward.subscriptions().put(accepting("audit").from(From.EARLIEST));
    pass(ofMinutes(1));

    assertThat(bodies("audit")).containsExactly("kept");
  }

  @Test
  void moreCancelsThanOneAppendTakesAllPrecedeTheirDeliveries() {
    start(billing());

    onward.inTransaction(transaction ->
        transaction
            .publish(orders(300))
            .forEach(published -> onward.messages().cancel(published.id())));
    pass(ofSeconds(1));

    assertThat(calls).isEmpty();
    assertThat(status().count(State.CANCELLED)).isEqualTo(300);
  }

  @Test
  void aCancelBehindALongOutboxPrecedesItsMessageThatComesDue() {
    start(billing().orderedByKey());
    String id = publish(order("cancelled").key("k").delay(ofSeconds(5)));
    publish(order("next").key("k"));
    drain();

    onward.inTransaction(transaction -> {
      transaction.publish(Collections.nCopies(9_000, Message.to("bulk")));
      onward.messages().cancel(id);
    });
    now = now.plusSeconds(5);
    pass(ofSeconds(1));

    assertThat(bodies()).containsExactly("next");
  }

  @Test
  void aMessageThatIsStillInTheOutboxIsFoundAndCancelled() {
    start(billing());
    String id =
        onward.callInTransaction(
            transaction -> transaction.publish(order("a").delay(ofSeconds(5))).id());

    State before = onward.callInTransaction(transaction -> state(id));
    int count = onward.callInTransaction(transaction -> onward.messages().cancel(id));

    assertThat(before).isEqualTo(State.SCHEDULED);
    assertThat(count).isOne();
    assertThat(state(id)).isEqualTo(State.CANCELLED);
    pass(ofMinutes(1));
    assertThat(calls).isEmpty();
  }
}
