package dev.onward.behaviour;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Handler;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.Subscription;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetryTest extends OnBothStores {
  record Order(int cents) {}

  private Subscription failing(String name, Retry retry) {
    return deciding(name, (body, delivery) -> Outcome.retry("declined")).retry(retry);
  }

  private List<Long> secondsOf(String name) {
    return calls.stream()
        .filter(call -> call.delivery().subscription().equals(name))
        .map(call -> call.at().toSeconds())
        .toList();
  }

  @Test
  void eachSubscriptionRetriesOnItsOwnScheduleAndThenParks() {
    start(
        failing("fixed", Retry.fixed(ofSeconds(5)).maxAttempts(3)),
        failing("linear", Retry.linear(ofSeconds(2), ofSeconds(5)).maxAttempts(5)),
        failing("doubling", Retry.exponential(ofSeconds(1), ofSeconds(5)).jitter(0).maxAttempts(5)),
        failing("listed", Retry.delays(ofSeconds(7), ofSeconds(1))),
        failing("lambda", Retry.lambda()),
        failing("sqs", Retry.sqs(ofSeconds(30))),
        failing("sns", Retry.sns(1, 1, 3, 1, ofSeconds(2), ofSeconds(10))));
    publish(order("a"));
    pass(ofHours(1));

    assertThat(secondsOf("fixed")).containsExactly(0L, 5L, 10L);
    assertThat(secondsOf("linear")).containsExactly(0L, 2L, 6L, 11L, 16L);
    assertThat(secondsOf("doubling")).containsExactly(0L, 1L, 3L, 7L, 12L);
    assertThat(secondsOf("listed")).containsExactly(0L, 7L, 8L);
    assertThat(secondsOf("lambda")).containsExactly(0L, 60L, 180L);
    assertThat(secondsOf("sqs")).hasSize(10).endsWith(270L);
    assertThat(secondsOf("sns")).containsExactly(0L, 0L, 2L, 4L, 10L, 20L, 30L);
    assertThat(seenBy("fixed")).extracting(Delivery::attempt).containsExactly(1, 2, 3);
    assertThat(parked())
        .hasSize(7)
        .allMatch(p -> p.reason() == Parked.Reason.EXHAUSTED && p.error().equals("declined"));
  }

  @Test
  void theDefaultPolicyMakesEightyAttemptsInAboutThreeDays() {
    start(builder(failing("billing", Retry.DEFAULT)).random(new Random(1)));
    String id = publish(order("a"));
    pass(ofDays(4));

    assertThat(calls).hasSize(80);
    assertThat(calls.get(79).at()).isBetween(ofHours(62), ofHours(74));
    assertThat(state(id)).isEqualTo(State.PARKED);
    assertThat(delivery(id).attempts()).hasSize(80);
  }

  @Test
  void anUnlimitedPolicyGoesOnAndKeepsTheFirstAndLatestAttempts() {
    start(failing("billing", Retry.fixed(ofSeconds(1)).unlimited()));
    String id = publish(order("a"));
    pass(ofSeconds(104));

    assertThat(state(id)).isEqualTo(State.RETRYING);
    assertThat(delivery(id).attempts())
        .extracting(Attempt::at)
        .hasSize(100)
        .startsWith(START)
        .endsWith(now);
  }

  @Test
  void aDroppedDeliveryIsCountedAndLambdaGivesUpAtSixHours() {
    start(
        failing("billing", Retry.delays().dropWhenExhausted()), failing("lambda", Retry.lambda()));
    onward.subscriptions().pause("lambda");
    String id = publish(order("a"));
    pass(ofMinutes(359));
    assertThat(state(id)).isEqualTo(State.DROPPED);
    assertThat(status().count(State.DROPPED)).isOne();
    assertThat(parked()).isEmpty();

    pass(ofMinutes(2));
    assertThat(parked())
        .extracting(Parked::subscription, Parked::reason)
        .containsExactly(tuple("lambda", Parked.Reason.EXPIRED));
  }

  @Test
  void failuresAreClassifiedByCauseStatusAndOutcome() {
    Handler.Decider<String> handler =
        (body, delivery) ->
            switch (body) {
              case "cause" -> throw new IllegalStateException(new NumberFormatException());
              case "connect" -> throw new UncheckedIOException(new ConnectException());
              case "own" -> throw new UnsupportedOperationException();
              case "error" -> throw new StackOverflowError();
              case "null" -> null;
              case "park" -> Outcome.park("no");
              case "later" -> Outcome.retry("busy").after(ofHours(2));
              default -> Outcome.retry("HTTP " + body).status(Integer.parseInt(body));
            };
    start(
        billing(handler)
            .parkOn(IllegalArgumentException.class)
            .unavailableOn(UnsupportedOperationException.class));
    Map<String, String> ids = new HashMap<>();
    Stream.of("cause", "connect", "own", "error", "null", "park", "later", "422", "500")
        .forEach(body -> ids.put(body, publish(order(body))));
    drain();

    assertThat(parked())
        .allMatch(p -> p.reason() == Parked.Reason.REJECTED)
        .extracting(p -> p.message().text())
        .containsExactlyInAnyOrder("cause", "park", "422");
    Function<String, Outcome.Kind> said =
        body -> delivery(ids.get(body)).attempts().get(0).outcome();
    assertThat(Stream.of("connect", "own").map(said)).containsOnly(Outcome.Kind.UNAVAILABLE);
    assertThat(Stream.of("error", "null", "500").map(said)).containsOnly(Outcome.Kind.RETRY);
    assertThat(delivery(ids.get("500")).attempts().get(0).status()).isEqualTo(500);
    assertThat(delivery(ids.get("later")).nextAttemptAt()).isEqualTo(START.plus(ofHours(2)));
  }

  @Test
  void aBodyThatDoesNotFitItsClassIsParkedIntactAndAlone() {
    List<Order> orders = new ArrayList<>();
    start(
        Subscription.named("billing")
            .topics("order.>")
            .handleBatch(Order.class, 10, Duration.ZERO, (batch, d) -> orders.addAll(batch)));
    List<String> bad =
        List.of(
            "{\"cents\": \"many\"}", "{\"cents\": 12.75}", "", "null", "{\"cents\":3} trailing");
    onward.publish(
        Stream.concat(bad.stream(), Stream.of("{\"cents\":1}")).map(OnBothStores::order).toList());
    drain();

    assertThat(orders).containsExactly(new Order(1));
    assertThat(parked())
        .allMatch(p -> p.reason() == Parked.Reason.REJECTED)
        .extracting(p -> p.message().text())
        .containsExactlyInAnyOrderElementsOf(bad);
  }

  @Test
  void aBatchThatThrowsIsSplitUntilTheBadMessageStandsAlone() {
    List<String> done = new ArrayList<>();
    Handler.Batch<String> handler =
        (batch, deliveries) -> {
          if (batch.contains("13")) {
            throw new IllegalStateException("unlucky");
          }
          done.addAll(batch);
        };
    start(
        Subscription.named("billing")
            .topics("order.>")
            .retry(Retry.delays())
            .handleBatch(String.class, 16, ofSeconds(1), handler));
    onward.publish(orders(20));
    pass(ofSeconds(5));

    assertThat(done).hasSize(19).doesNotHaveDuplicates();
    assertThat(parked()).extracting(p -> p.message().text()).containsExactly("13");
  }

  @Test
  void anErrorWithANulOrAMegabyteIsRecordedCutToSize() {
    start(billing((body, d) -> Outcome.park("bad\0\uD800 " + "x".repeat(1 << 20))));
    String id = publish(order("a"));
    drain();

    assertThat(parked().get(0).error()).startsWith("bad").hasSize(8_000);
    assertThat(delivery(id).attempts().get(0).detail()).startsWith("bad").hasSizeLessThan(8_001);
    assertThat(status().lastError()).startsWith("bad");
  }

  @Test
  void status413IsRetriedOnlyIfItNamesAWait() {
    start(
        billing((body, delivery) -> {
          Outcome tooLarge = Outcome.retry("too large").status(413);
          return body.equals("temporary") ? tooLarge.after(ofSeconds(2)) : tooLarge;
        }));
    String temporary = publish(order("temporary"));
    String permanent = publish(order("permanent"));
    drain();

    assertThat(delivery(temporary).nextAttemptAt()).isEqualTo(START.plusSeconds(2));
    assertThat(state(permanent)).isEqualTo(State.PARKED);
  }
}
