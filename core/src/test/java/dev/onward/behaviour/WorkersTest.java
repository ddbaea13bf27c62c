package dev.onward.behaviour;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Attempt;
import dev.onward.Handler;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkersTest extends OnBothStores {
  @Test
  void aHandlerThatNeverReturnsIsInterruptedAndSpendsAnAttempt() {
    AtomicInteger interrupts = new AtomicInteger();
    Handler.Decider<String> hanging =
        (body, delivery) -> {
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            interrupts.incrementAndGet();
          }
          return Outcome.retry("interrupted");
        };
    start(
        builder(billing(hanging).retry(Retry.delays())).executor(task -> new Thread(task).start()));
    String id = publish(order("a"));
    drain();
    eventually(() -> calls.size() == 1);
    pass(ofSeconds(29));
    assertThat(interrupts).hasValue(0);
    pass(ofSeconds(2));
    eventually(() -> {
      pass(ofMillis(10));
      return interrupts.get() == 1 && state(id) == State.PARKED;
    });

    assertThat(delivery(id).attempts())
        .extracting(Attempt::outcome)
        .containsExactly(Outcome.Kind.UNAVAILABLE);
    assertThat(parked().get(0).reason()).isEqualTo(Parked.Reason.EXHAUSTED);
    assertThat(parked().get(0).error()).contains("30s");
  }

  @Test
  void concurrencyIsALimitAcrossNodesThatChangesWhileRunningAndDelaysNoOtherSubscription() {
    Semaphore gate = new Semaphore(0);
    Subscription hung =
        billing(
                (body, delivery) -> {
                  gate.acquire();
                  return Outcome.done();
                })
            .timeout(ofHours(1))
            .concurrency(3);
    Subscription quiet = accepting("quiet").topics("quiet");
    Onward first = startThreads(builder(hung, quiet));
    startThreads(builder(hung, quiet));
    try {
      first.publish(orders(500));
      onward.publish(orders(500));
      eventually(() -> bodies().size() >= 3);
      publish(Message.to("quiet"));
      eventually(() -> bodies("quiet").size() == 1);
      assertThat(bodies()).hasSize(3);

      onward.subscriptions().put(hung.concurrency(5));
      eventually(() -> bodies().size() >= 5);
      publish(Message.to("quiet"));
      eventually(() -> bodies("quiet").size() == 2);
      assertThat(bodies()).hasSize(5);
    } finally {
      gate.release(1_000);
    }
    eventually(() -> status().count(State.DELIVERED) == 1_000);
  }

  @Test
  void aHundredHandlersThrowOnAPoolOfFourWithAutocommitOff() {
    var pool =
        database.pool(config -> {
          config.setMaximumPoolSize(4);
          config.setAutoCommit(false);
        });
    startThreads(
        Onward.builder(pool)
            .subscribe(
                billing(
                        (body, delivery) -> {
                          throw new IllegalStateException("no");
                        })
                    .retry(Retry.delays(Duration.ZERO))));
    onward.publish(orders(100));
    eventually(() -> status().count(State.PARKED) == 100);
    onward.close();

    assertThat(calls).hasSize(200);
    assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    assertThat(database.number("SELECT count(*) FROM onward_parked")).isEqualTo(100);
  }

  @Test
  void fiftyPublishesOfOneKeyOnTwoNodesMakeOneMessage() {
    List<Onward> both = List.of(startThreads(builder(billing())), startThreads(builder(billing())));
    var futures =
        IntStream.range(0, 50)
            .mapToObj(i -> both.get(i % 2).publishAsync(order("a").idempotencyKey("k")))
            .toList();

    assertThat(futures.stream().map(CompletableFuture::join))
        .filteredOn(each -> !each.duplicate())
        .hasSize(1);
    eventually(() -> status().unfinished() == 0);
    assertThat(bodies()).containsExactly("a");
  }
}
