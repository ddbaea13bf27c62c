package dev.onward.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Rate;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.Topics;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FlowControlTest extends OnBothStores {
  private volatile boolean down = true;

  private Subscription flaky() {
    return billing((body, delivery) -> {
      if (down) {
        throw new ConnectException("refused");
      }
      return Outcome.done();
    });
  }

  @Test
  void aRateTurnsABurstIntoAnEvenFlowAcrossNodesAndChangesWhileRunning() {
    start(billing().rate(Rate.perSecond(2)));
    start(billing().rate(Rate.perSecond(2)));
    onward.publish(orders(30));
    pass(ofMillis(4_900));
    assertThat(calls)
        .extracting(Call::at)
        .isEqualTo(IntStream.range(0, 10).mapToObj(i -> ofMillis(500L * i)).toList());

    onward.subscriptions().put(billing().rate(Rate.perSecond(20)));
    pass(ofMillis(1_300));
    assertThat(bodies()).containsExactlyInAnyOrderElementsOf(numbers(30));
  }

  @Test
  void idleTimeEarnsNoBurstAndRetriesKeepToTheRate() {
    start(
        billing((body, d) -> Outcome.retry("no"))
            .retry(Retry.delays(Duration.ZERO))
            .rate(Rate.perMinute(1)));
    pass(ofHours(1));
    onward.publish(orders(2));
    pass(ofHours(1));

    assertThat(seconds()).containsExactly(3_600L, 3_660L, 3_720L, 3_780L);
  }

  @Test
  void aPauseStopsRetriesTooAndOutlastsARestart() {
    Subscription subscription =
        billing((body, d) -> d.attempt() == 1 ? Outcome.retry("no") : Outcome.done());
    start(subscription);
    publish(order("retrying"));
    drain();
    onward.subscriptions().pause("billing");
    publish(order("waiting"));
    stop();
    start(subscription);
    pass(ofHours(1));
    assertThat(bodies()).containsExactly("retrying");

    onward.subscriptions().resume("billing");
    pass(ofSeconds(5));
    assertThat(status().count(State.DELIVERED)).isEqualTo(2);
  }

  @Test
  void aDayLongOutageParksNothingAndSendsOnlyProbes() {
    start(flaky());
    onward.publish(orders(200));
    pass(ofMinutes(5));
    assertThat(status().breaker()).isEqualTo(SubscriptionStatus.Breaker.OPEN);
    assertThat(seconds().stream().distinct()).startsWith(0L, 1L, 3L, 7L, 15L, 31L, 61L, 91L);
    calls.clear();
    // Half an hour at a time, since a probe each 30 s would be 2,880 transactions.
    for (int i = 0; i < 48; i++) {
      now = now.plus(ofMinutes(30));
      drain();
    }
    assertThat(calls).hasSize(48);

    down = false;
    pass(ofHours(1));
    assertThat(status().breaker()).isEqualTo(SubscriptionStatus.Breaker.CLOSED);
    assertThat(status().count(State.DELIVERED)).isEqualTo(200);
  }

  @Test
  void probesSpendNoAttempts() {
    start(flaky().retry(Retry.fixed(ofSeconds(1)).maxAttempts(2)));
    onward.publish(orders(6));
    pass(ofMinutes(20));
    assertThat(calls).hasSizeGreaterThan(40);
    assertThat(parked()).isEmpty();

    down = false;
    pass(ofMinutes(1));
    assertThat(status().count(State.DELIVERED)).isEqualTo(6);
  }

  @Test
  void aLoneMessageOutlastsADayLongOutageWithoutOpeningTheBreaker() {
    start(flaky());
    String id = publish(order("a"));
    pass(ofDays(1));
    assertThat(status().breaker()).isEqualTo(SubscriptionStatus.Breaker.CLOSED);

    down = false;
    pass(ofHours(2));
    assertThat(state(id)).isEqualTo(State.DELIVERED);
  }

  @Test
  void plainFailuresAndASubscriptionWithoutABreakerSpendTheirAttempts() {
    Retry twice = Retry.delays(ofSeconds(1));
    start(
        flaky().breaker(false).retry(twice),
        deciding("plain", (body, d) -> Outcome.retry("no")).retry(twice));
    onward.publish(orders(60));
    pass(ofSeconds(1));

    assertThat(calls).hasSize(240);
    assertThat(parked()).hasSize(120);
  }

  @Test
  void aTimeToLiveEndsDuringAnOutage() {
    start(flaky().ttl(ofMinutes(2)));
    onward.publish(orders(200));
    pass(ofSeconds(125));

    assertThat(parked()).hasSize(200).allMatch(p -> p.reason() == Parked.Reason.EXPIRED);
  }

  @Test
  void theBreakersChangesArePublishedOnce() {
    start(flaky(), accepting("alerts").topics("onward.breaker.*"), accepting("all").topics(">"));
    onward.publish(orders(10));
    pass(ofMinutes(2));
    down = false;
    pass(ofMinutes(2));

    assertThat(seenBy("alerts"))
        .extracting(Delivery::topic)
        .containsExactly(Topics.BREAKER_OPENED, Topics.BREAKER_CLOSED);
    assertThat(bodies("alerts").get(0)).contains("\"subscription\":\"billing\"", "refused");
    assertThat(bodies("all")).hasSize(10);
  }

  @Test
  void messagesThatAlwaysTimeOutDoNotHideGoodOnes() {
    start(
        billing((body, d) ->
                body.equals("good") ? Outcome.done() : Outcome.unavailable("timed out"))
            .orderedByKey());
    onward.publish(
        orders(70).stream()
            .map(message -> message.key(new String(message.body(), UTF_8)))
            .toList());
    pass(ofMinutes(5));
    assertThat(status().breaker()).isEqualTo(SubscriptionStatus.Breaker.OPEN);
    onward.publish(Collections.nCopies(10, order("good")));
    pass(ofMinutes(6));

    assertThat(status().count(State.DELIVERED)).isEqualTo(10);
  }

  @Test
  void afterAnOutageConcurrencyGrowsBackFromTwo() {
    Queue<Runnable> held = new ConcurrentLinkedQueue<>();
    start(
        builder(flaky())
            .executor(task -> {
              if (down) {
                task.run();
              } else {
                held.add(task);
              }
            }));
    onward.publish(orders(200));
    pass(ofSeconds(2));
    down = false;
    pass(ofSeconds(1));
    assertThat(status().count(State.RUNNING)).isOne();
    held.remove().run();
    pass(ofMillis(100));

    assertThat(status().breaker()).isEqualTo(SubscriptionStatus.Breaker.RECOVERING);
    assertThat(status().count(State.RUNNING)).isEqualTo(2);
  }
}
