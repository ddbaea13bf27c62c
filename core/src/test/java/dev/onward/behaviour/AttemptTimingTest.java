package dev.onward.behaviour;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Outcome;
import dev.onward.Rate;
import dev.onward.Retry;
import dev.onward.Settlement;
import dev.onward.State;
import dev.onward.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Timeouts, rate limits and extensions while attempts are in progress, on worker threads. */
class AttemptTimingTest extends OnBothStores {
  private final Semaphore gate = new Semaphore(0);
  private final List<Thread> workers = new CopyOnWriteArrayList<>();

  @AfterEach
  void releaseWorkers() {
    gate.release(10_000);
  }

  @Test
  void aTimedOutBatchThatWrapsItsInterruptIsNotSplit() {
    List<String> handled = new CopyOnWriteArrayList<>();
    AtomicInteger callCount = new AtomicInteger();
    startWithWorkers(
        Subscription.named("billing")
            .topics("order.>")
            .orderedByKey()
            .timeout(ofSeconds(1))
            .concurrency(8)
            .handleBatch(
                String.class,
                8,
                Duration.ZERO,
                (bodies, deliveries) -> {
                  try {
                    gate.acquire(callCount.incrementAndGet() == 1 ? 1 : 0);
                  } catch (InterruptedException e) {
                    throw new IllegalStateException("wrapped", e);
                  }
                  handled.addAll(bodies);
                }));
    onward.publish(orders(8).stream().map(message -> message.key("k")).toList());

    advance(ofSeconds(10), ofMillis(500));

    assertThat(handled).containsExactlyElementsOf(numbers(8));
    assertThat(callCount).hasValue(2);
  }

  @Test
  void aKeyWaitsForATimedOutCallThatIgnoresItsInterrupt() {
    startWithWorkers(
        billing(
                (body, delivery) -> {
                  gate.acquireUninterruptibly(
                      body.equals("first") && delivery.attempt() == 1 ? 1 : 0);
                  return Outcome.done();
                })
            .orderedByKey()
            .timeout(ofSeconds(1)));
    onward.publish(List.of(order("first").key("k"), order("second").key("k")));
    advance(ofSeconds(5), ofMillis(500));
    publish(order("other key").key("j"));
    advance(ofSeconds(20), ofMillis(500));
    assertThat(bodies()).containsExactly("first", "other key");

    gate.release();
    advance(ofSeconds(2), ofMillis(500));

    assertThat(bodies()).containsExactly("first", "other key", "first", "second");
  }

  @Test
  void aShorterTimeoutAppliesBehindACallWithALongerOne() {
    Subscription hanging =
        billing(
                (body, delivery) -> {
                  gate.acquire();
                  return Outcome.done();
                })
            .retry(Retry.fixed(ofHours(1)));
    startWithWorkers(hanging.timeout(ofHours(1)));
    String first = publish(order("first"));
    advance(ofSeconds(1), ofMillis(500));
    onward.subscriptions().put(hanging.timeout(ofSeconds(1)));
    String second = publish(order("second"));

    advance(ofSeconds(3), ofMillis(500));

    assertThat(state(first)).isEqualTo(State.RUNNING);
    assertThat(state(second)).isEqualTo(State.RETRYING);
  }

  @Test
  void attemptsStayEvenlySpacedAfterAllWorkersStall() {
    AtomicInteger callCount = new AtomicInteger();
    startWithWorkers(
        billing(
                (body, delivery) -> {
                  int number = callCount.incrementAndGet();
                  gate.acquire(number > 20 && number <= 24 ? 1 : 0);
                  return Outcome.done();
                })
            .concurrency(4)
            .rate(Rate.perSecond(100)));
    onward.publish(orders(400));
    advance(ofMillis(300), ofMillis(10));
    advance(ofSeconds(2), ofMillis(50));
    assertThat(calls).hasSize(24);

    gate.release(4);
    advance(ofMillis(500), ofMillis(10));

    List<Long> startMillis =
        calls.stream().skip(24).map(call -> call.at().toMillis()).sorted().toList();
    assertThat(startMillis).hasSizeBetween(45, 54);
    for (int index = 13; index < startMillis.size(); index++) {
      assertThat(startMillis.get(index) - startMillis.get(index - 13)).isGreaterThanOrEqualTo(100);
    }
  }

  @Test
  void aSlowRateLosesNoIntervalToABusyWorker() {
    startWithWorkers(
        billing(
                (body, delivery) -> {
                  gate.acquire(body.equals("1") ? 1 : 0);
                  return Outcome.done();
                })
            .concurrency(1)
            .timeout(ofHours(1))
            .rate(new Rate(1, ofSeconds(10))));
    onward.publish(orders(4));
    advance(ofSeconds(25), ofSeconds(1));

    gate.release();
    advance(ofSeconds(15), ofSeconds(1));

    assertThat(seconds()).containsExactly(0L, 10L, 25L, 35L);
  }

  @Test
  void anExtensionBeforeTheDeferralApplies() {
    start(
        billing(
                (body, delivery) -> {
                  assertThat(
                          onward
                              .subscriptions()
                              .settle(delivery.receipt(), Outcome.deferred().after(ofHours(6))))
                      .isEqualTo(Settlement.Result.APPLIED);
                  return body.equals("deferred") ? Outcome.deferred() : Outcome.done();
                })
            .ackTimeout(ofMinutes(1)));
    String deferred = publish(order("deferred"));
    String finished = publish(order("finished"));

    pass(ofHours(5));

    assertThat(calls).hasSize(2);
    assertThat(state(finished)).isEqualTo(State.DELIVERED);
    assertThat(delivery(deferred).nextAttemptAt()).isEqualTo(START.plus(ofHours(6)));
  }

  @Test
  void anInMemoryFailureIsStoredWhileTheExecutorRejectsTasks() {
    AtomicBoolean rejecting = new AtomicBoolean();
    startThreads(
        builder(
                billing(
                        (body, delivery) -> {
                          rejecting.set(delivery.attempt() == 1);
                          return delivery.attempt() == 1
                              ? Outcome.retry("declined")
                              : Outcome.done();
                        })
                    .mode(Mode.IN_MEMORY)
                    .retry(Retry.fixed(ofMillis(1))))
            .executor(task -> {
              if (rejecting.get()) {
                throw new RejectedExecutionException("full");
              }
              Thread.ofPlatform().start(task);
            }));
    publish(order("a"));

    await().atMost(ofSeconds(20)).until(() -> status().failedAttempts() == 1);
    rejecting.set(false);

    await().atMost(ofSeconds(20)).until(() -> status().count(State.DELIVERED) == 1);
  }

  @Test
  void anExecutorThatRunsTasksOnTheirCallerDoesNotPutAHandlerOnTheEngineThread() {
    startThreads(
        builder(
                billing((body, delivery) -> {
                  onward.publish(Message.to("charged").text(body));
                  return Outcome.done();
                }),
                accepting("audit").topics("charged"))
            .executor(Runnable::run));

    publish(order("a"));

    await().atMost(ofSeconds(20)).until(() -> bodies("audit").equals(List.of("a")));
  }

  @Test
  void aPermitOutlastsItsWorkersWaitInTheExecutor() {
    List<Runnable> queuedTasks = new ArrayList<>();
    start(builder(billing().rate(Rate.perSecond(10))).executor(queuedTasks::add));
    onward.publish(orders(50));

    for (int step = 0; step < 40; step++) {
      drain();
      now = now.plusMillis(50);
      while (!queuedTasks.isEmpty()) {
        queuedTasks.removeFirst().run();
      }
    }

    assertThat(calls).hasSizeBetween(20, 21);
  }

  @Test
  void anExecutorThatThrowsNeitherRepeatsAPublishNorStallsItsSubscription() {
    AtomicBoolean failing = new AtomicBoolean(true);
    startThreads(
        builder(billing(), accepting("audit"))
            .executor(task -> {
              if (failing.getAndSet(false)) {
                throw new IllegalStateException("the executor has not started");
              }
              Thread.ofPlatform().start(task);
            }));

    publish(order("a"));

    await()
        .atMost(ofSeconds(20))
        .until(() -> status().count(State.DELIVERED) > 0 && !bodies("audit").isEmpty());
    assertThat(onward.operations().health().published()).isOne();
  }

  private void startWithWorkers(Subscription subscription) {
    start(
        builder(subscription)
            .executor(task -> workers.add(Thread.ofPlatform().daemon().start(task))));
  }

  /** Moves the clock in steps, and at each lets every worker finish or block on the gate. */
  private void advance(Duration duration, Duration step) {
    for (Instant end = now.plus(duration); now.isBefore(end); now = now.plus(step)) {
      for (int idleCount = 0; idleCount < 2; ) {
        waitForWorkers();
        idleCount = ((ManualOnward) onward).step() ? 0 : idleCount + 1;
      }
    }
  }

  private void waitForWorkers() {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofNanos(100_000))
        .atMost(ofSeconds(60))
        .until(() -> {
          workers.removeIf(worker -> !worker.isAlive());
          return workers.isEmpty()
              || (gate.availablePermits() == 0
                  && gate.getQueueLength() == workers.size()
                  && workers.stream()
                      .allMatch(worker ->
                          worker.getState() == Thread.State.WAITING && !worker.isInterrupted()));
        });
  }
}
