package dev.onward.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.From;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Outcome;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.StoredMessage;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which messages a replay or a backfill delivers, and in which version. */
class ReplayTest extends OnBothStores {
  @Test
  void cancelledAndUnfinishedMessagesAreSkippedAndARepairedOneIsSentAsEdited() {
    start(
        billing((body, delivery) ->
            switch (body) {
              case "broken" -> Outcome.park("wrong currency");
              case "retrying" ->
                  delivery.attempt() == 1
                      ? Outcome.retry("busy").after(ofMinutes(5))
                      : Outcome.done();
              default -> Outcome.done();
            }));
    onward.messages().cancel(publish(order("cancelled").delay(ofSeconds(1))));
    publish(order("delivered"));
    publish(order("broken"));
    publish(order("retrying"));
    pass(ofSeconds(2));
    onward.parked().retry(parked().getFirst().id(), Parked.Edit.ofBody("repaired".getBytes(UTF_8)));
    drain();
    String repairedKey = calls.getLast().delivery().idempotencyKey();
    onward.subscriptions().pause("billing");
    publish(order("waiting"));
    calls.clear();

    long count = onward.subscriptions().replay("billing", START, null, false);
    onward.subscriptions().resume("billing");
    pass(ofMinutes(10));

    assertThat(bodies()).containsExactly("waiting", "delivered", "repaired", "retrying");
    assertThat(count).isEqualTo(2);
    assertThat(calls.get(2).delivery().idempotencyKey()).isEqualTo(repairedKey);
  }

  @Test
  void aReusedIdempotencyKeyDoesNotInheritTheEditOrCancelOfItsEarlierMessage() {
    start(billing((body, delivery) -> body.equals("broken") ? Outcome.park("no") : Outcome.done()));
    publish(order("broken").idempotencyKey("edited"));
    onward.messages().cancel(publish(order("old").idempotencyKey("cancelled").delay(ofHours(1))));
    drain();
    onward.parked().retry(parked().getFirst().id(), Parked.Edit.ofBody("repaired".getBytes(UTF_8)));
    pass(ofDays(8));
    onward.publish(
        List.of(
            order("first").idempotencyKey("edited"), order("second").idempotencyKey("cancelled")));
    drain();
    calls.clear();

    onward.subscriptions().replay("billing", START, null, false);
    onward.subscriptions().put(accepting("audit").from(From.EARLIEST));
    drain();

    assertThat(bodies()).containsExactly("first", "second");
    assertThat(bodies("audit")).containsExactly("first", "second");
  }

  @Test
  void anEditForOneSubscriptionIsNotReplayedToAnother() {
    start(
        billing((body, delivery) -> body.equals("broken") ? Outcome.park("no") : Outcome.done()),
        accepting("audit"));
    publish(order("broken"));
    drain();
    onward.parked().retry(parked().getFirst().id(), Parked.Edit.ofBody("repaired".getBytes(UTF_8)));

    onward.subscriptions().replay("audit", START, null, false);
    drain();

    assertThat(bodies("audit")).containsExactly("broken", "broken");
  }

  @Test
  void aDurableSubscriptionThatReplacesAnInlineOneTakesItsMessagesFromEarliest() {
    start(billing().mode(Mode.INLINE_JOINED));
    onward.publish(orders(5));
    drain();
    onward.publish(orders(10).subList(5, 10));
    onward.subscriptions().delete("billing", true);
    calls.clear();

    onward.subscriptions().put(billing().from(From.EARLIEST));
    drain();

    assertThat(bodies()).containsExactlyElementsOf(numbers(10));
  }

  @Test
  void aSubscriptionThatIsPutSinceTheStartTakesWhatThisNodeHasSeen() {
    start(accepting("audit"));
    publish(order("before the start"));
    stop();
    start(accepting("audit"));
    publish(order("since the start"));

    onward
        .subscriptions()
        .putAllSinceStart(List.of(billing(), accepting("mail").from(From.NOW), accepting("audit")));
    drain();

    assertThat(bodies("billing")).containsExactly("since the start");
    assertThat(bodies("mail")).containsExactly("since the start");
    assertThat(bodies("audit")).containsExactly("before the start", "since the start");
  }

  @Test
  void tailAppliesItsLimitAfterItsPattern() {
    start();
    publish(Message.to("needle").text("older"));
    publish(Message.to("needle").text("newer"));
    onward.publish(Collections.nCopies(3_000, Message.to("hay").bytes(new byte[2_000])));

    assertThat(onward.messages().tail("needle", 20, null).items())
        .extracting(StoredMessage::text)
        .containsExactly("older", "newer");
    Page<StoredMessage> latest = onward.messages().tail("needle", 1, null);
    assertThat(latest.items()).extracting(StoredMessage::text).containsExactly("newer");
    publish(Message.to("needle").text("next"));
    assertThat(onward.messages().tail("needle", 1, latest.next()).items())
        .extracting(StoredMessage::text)
        .containsExactly("next");
  }
}
