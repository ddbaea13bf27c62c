package dev.onward.behaviour;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Outcome;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.Subscription;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OrderTest extends OnBothStores {
  private final Set<String> broken = ConcurrentHashMap.newKeySet();

  private Subscription ordered() {
    return billing((body, d) -> broken.contains(body) ? Outcome.retry("no") : Outcome.done())
        .retry(Retry.delays(ofMinutes(1)))
        .orderedByKey();
  }

  /** The key is the body's first letter. */
  private List<String> publishKeyed(String... bodies) {
    return Stream.of(bodies).map(body -> publish(order(body).key(body.substring(0, 1)))).toList();
  }

  @Test
  void aMessageStartsOnlyOnceTheStoreHasSettledTheOneBeforeIt() {
    List<Long> settledAtStart = new ArrayList<>();
    start(
        billing(
                (body, delivery) -> {
                  settledAtStart.add(status().count(State.DELIVERED));
                  return Outcome.done();
                })
            .orderedByKey());
    publishKeyed("a1", "a2", "a3", "a4");
    drain();
    assertThat(settledAtStart).containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void aFailingKeyHoldsOnlyItselfAndAHeldMessageSaysWhatItWaitsFor() {
    start(ordered());
    broken.add("a1");
    List<String> ids = publishKeyed("a1", "a2", "b1", "a3", "b2");
    publish(order("keyless"));
    pass(ofSeconds(10));
    assertThat(bodies()).containsExactlyInAnyOrder("a1", "b1", "b2", "keyless");
    assertThat(state(ids.get(1))).isEqualTo(State.WAITING);
    assertThat(ids.stream().map(id -> delivery(id).heldBy()))
        .containsExactly(null, ids.get(0), null, ids.get(0), null);

    broken.clear();
    calls.clear();
    pass(ofMinutes(1));
    assertThat(bodies()).containsExactly("a1", "a2", "a3");
  }

  @Test
  void aParkedMessageHoldsItsKeyUntilItIsRetriedOrDiscarded() {
    start(ordered());
    broken.addAll(List.of("a1", "b1"));
    List<String> ids = publishKeyed("a1", "b1", "a2");
    pass(ofHours(1));
    publishKeyed("b2");
    broken.clear();
    calls.clear();
    pass(ofHours(1));
    assertThat(calls).isEmpty();
    assertThat(delivery(ids.get(2)).heldBy()).isEqualTo(ids.get(0));

    onward.parked().retry(delivery(ids.get(0)).parkedId());
    pass(ofSeconds(1));
    assertThat(bodies()).containsExactly("a1", "a2");
    onward.parked().discard(delivery(ids.get(1)).parkedId());
    pass(ofSeconds(1));
    assertThat(bodies()).containsExactly("a1", "a2", "b2");
  }

  @Test
  void liftingTheRuleOnARunningSystemFreesWhatItHeld() {
    start(ordered());
    broken.addAll(List.of("a1", "a3"));
    publishKeyed("a1", "a2", "a3", "a4");
    pass(ofHours(1));
    calls.clear();
    onward.subscriptions().put(ordered().parkedHoldsKey(false));
    pass(ofSeconds(1));
    assertThat(bodies()).containsExactly("a2", "a3");

    onward.subscriptions().put(billing());
    pass(ofSeconds(1));
    assertThat(bodies()).containsExactly("a2", "a3", "a4");
  }

  @Test
  void turningOrderOnHoldsNewMessagesBehindThoseAlreadyRetrying() {
    start(billing((body, d) -> Outcome.retry("no")).retry(Retry.fixed(ofMinutes(1))));
    publishKeyed("a1");
    drain();
    onward.subscriptions().put(ordered());
    publishKeyed("a2");
    pass(ofMinutes(2));

    assertThat(bodies()).containsExactly("a1", "a1", "a2");
  }

  @Test
  void turningOrderOnHoldsNewMessagesBehindThoseAlreadyRunning() {
    CountDownLatch release = new CountDownLatch(1);
    List<String> finished = new CopyOnWriteArrayList<>();
    Subscription subscription =
        billing(
                (body, delivery) -> {
                  if (body.equals("a1")) {
                    release.await();
                  }
                  finished.add(body);
                  return Outcome.done();
                })
            .timeout(ofHours(1));
    startThreads(builder(subscription));
    publishKeyed("a1");
    eventually(() -> calls.size() == 1);
    try {
      now = Instant.now();
      start(subscription.orderedByKey());
      publishKeyed("a2");
      drain();
      assertThat(finished).isEmpty();
    } finally {
      release.countDown();
    }
    eventually(() -> finished.size() == 2);
    assertThat(finished).containsExactly("a1", "a2");
  }

  @Test
  void aDelayedMessageHoldsItsKeyUntilItIsDeliveredOrCancelled() {
    start(ordered());
    String delayed = publish(order("a1").key("a").delay(ofMinutes(5)));
    String cancelled = publish(order("b1").key("b").delay(ofDays(1)));
    List<String> ids = publishKeyed("a2", "b2");
    pass(ofMinutes(1));
    assertThat(calls).isEmpty();
    assertThat(delivery(ids.get(0)).heldBy()).isEqualTo(delayed);

    onward.messages().cancel(cancelled);
    pass(ofMinutes(5));
    assertThat(bodies()).containsExactly("b2", "a1", "a2");
    assertThat(seconds()).containsExactly(60L, 300L, 300L);
  }

  @Test
  void aDeferredMessageHoldsItsKeyUntilItsCallback() {
    start(billing((body, d) -> Outcome.deferred()).orderedByKey());
    publishKeyed("a1", "a2");
    pass(ofMinutes(1));
    assertThat(bodies()).containsExactly("a1");

    onward.subscriptions().settle(seenBy("billing").get(0).receipt(), Outcome.done());
    pass(ofSeconds(1));
    assertThat(bodies()).containsExactly("a1", "a2");
  }

  @Test
  void oneKeyRunsOneAtATimeInOrderOnManyWorkersWhileAnotherKeyHangs() {
    CountDownLatch release = new CountDownLatch(1);
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Subscription subscription =
        billing(
                (body, delivery) -> {
                  if (body.equals("hang")) {
                    release.await();
                  } else {
                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                    LockSupport.parkNanos(1);
                    running.decrementAndGet();
                  }
                  return Outcome.done();
                })
            .timeout(ofHours(1))
            .orderedByKey();
    startThreads(builder(subscription));
    startThreads(builder(subscription));
    onward.publish(Collections.nCopies(300, order("hang").key("stuck")));
    onward.publish(orders(12).stream().map(message -> message.key("b")).toList());
    try {
      eventually(() -> calls.size() >= 13);
      assertThat(bodies()).filteredOn(body -> !body.equals("hang")).isEqualTo(numbers(12));
      assertThat(most).hasValue(1);
    } finally {
      release.countDown();
    }
    eventually(() -> status().count(State.DELIVERED) == 312);
  }

  @Test
  void aMessageThatExpiresBehindItsKeyLetsNoLaterOnePass() {
    start(ordered());
    broken.add("a1");
    publishKeyed("a1");
    String expired = publish(order("a2").key("a").ttl(ofSeconds(10)));
    String last = publishKeyed("a3").get(0);
    pass(ofSeconds(30));
    broken.clear();
    pass(ofMinutes(5));

    assertThat(bodies()).containsExactly("a1", "a1");
    assertThat(delivery(last).heldBy()).isEqualTo(expired);
  }
}
