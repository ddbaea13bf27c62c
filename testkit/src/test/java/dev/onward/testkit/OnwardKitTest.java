package dev.onward.testkit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Parked;
import dev.onward.Rate;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.fixtures.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OnwardKitTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Subscription WORK = Subscription.named("work").topics("job");
  private static final Message JOB = Message.to("job").text("1");

  @RegisterExtension static final OnwardKit KIT = OnwardKit.create().startingAt(START);
  private final List<Duration> calls = new ArrayList<>();

  private void call(String body, Delivery delivery) {
    calls.add(Duration.between(START, KIT.clock().instant()));
  }

  private void fail(String body, Delivery delivery) {
    call(body, delivery);
    throw new IllegalStateException("out of stock");
  }

  @RepeatedTest(2)
  void eachTestStartsEmptyAndNothingRunsUntilItDrains() {
    KIT.subscribe(WORK.handle(String.class, this::call)).onward().publish(JOB);
    assertThat(calls).isEmpty();
    KIT.advance(ofSeconds(1));
    assertThat(calls).containsExactly(Duration.ZERO);
    KIT.assertPublished(">", "1");
  }

  @Test
  void oneAdvanceRunsEveryRetryAtItsOwnTime() {
    KIT.subscribe(
        WORK.retry(Retry.delays(ofSeconds(7), ofMinutes(11), ofHours(30)).jitter(0))
            .handle(String.class, this::fail));
    KIT.onward().publish(JOB.delay(ofSeconds(13)));
    KIT.advance(ofHours(1));
    assertThat(calls).containsExactly(ofSeconds(13), ofSeconds(20), ofSeconds(680));
    assertThat(KIT.clock().instant()).isEqualTo(START.plus(ofHours(1)));
    assertThatThrownBy(KIT::assertAllDelivered)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("out of stock");

    KIT.advance(Duration.ofDays(365));
    assertThat(KIT.assertParked("work", Parked.Reason.EXHAUSTED).attempts()).hasSize(4);
  }

  @Test
  void aRateLimitAndABatchsWaitFollowTheClock() {
    List<Integer> batches = new ArrayList<>();
    KIT.subscribe(WORK.rate(Rate.parse("1/m")).handle(String.class, this::call));
    KIT.subscribe(
        Subscription.named("batch")
            .topics("job")
            .handleBatch(
                String.class,
                100,
                ofSeconds(5),
                (bodies, deliveries) -> batches.add(bodies.size())));
    KIT.onward().publish(Collections.nCopies(10, JOB));
    KIT.advance(ofSeconds(4));
    assertThat(batches).isEmpty();
    KIT.advance(ofSeconds(206));
    assertThat(batches).containsExactly(10);
    assertThat(calls).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({
    "DURABLE,false,2",
    "DURABLE,true,1",
    "IN_MEMORY,true,1",
    "INLINE_JOINED,true,1",
    "INLINE_NEW_TRANSACTION,true,1"
  })
  void deliveringTwiceDoublesOnlyWhatProductionCould(
      Mode mode, boolean transactional, int effects) {
    Subscription work =
        WORK.mode(mode)
            .handle(String.class, (body, delivery) -> KIT.onward().publish(Message.to("effect")));
    KIT.subscribe(transactional ? work.transactional() : work).onward().publish(JOB);
    KIT.deliverTwice();
    assertThat(KIT.published("effect")).hasSize(effects);
    KIT.assertAllDelivered();
  }

  @Test
  void whatRolledBackWasNotPublished() {
    KIT.onward().inTransaction(tx -> tx.publish(Message.to("job").json(Map.of("id", 1))));
    assertThatThrownBy(() ->
            KIT.onward()
                .inTransaction(tx -> {
                  tx.publish(JOB);
                  throw new IllegalStateException("no");
                }))
        .hasMessage("no");

    assertThat(KIT.published("job", Job.class)).containsExactly(new Job(1));
    KIT.assertPublished("job", new Job(1));
    KIT.clearPublished();
    KIT.assertNothingPublished(">");
  }

  @Test
  void aFailedAssertionTellsWhatHappenedInstead() {
    KIT.subscribe(WORK.parkOn(IllegalStateException.class).handle(String.class, this::fail))
        .onward()
        .publish(JOB);
    assertFails(() -> KIT.assertPublished("jobs", "1"), "job 1");
    assertFails(() -> KIT.assertPublished("job", "2"), "expected: <2> but was: <1>");
    assertFails(() -> KIT.assertPublished("job", new Job(1)), "{\"id\":1}");
    assertFails(() -> KIT.assertPublished("job", new byte[] {0}), "message 1 on job");
    assertFails(() -> KIT.assertNothingPublished("*"), "job 1");
    assertFails(KIT::assertNothingParked, "out of stock");
    assertFails(() -> KIT.assertParked("work", Parked.Reason.EXPIRED), "work REJECTED");
    assertFails(() -> KIT.assertParked("other", Parked.Reason.REJECTED), "work REJECTED");
  }

  @Test
  void itRunsOnTheApplicationsOwnDatabase() {
    try (TestDatabase database = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
        OnwardKit kit = OnwardKit.of(() -> Onward.builder(database.dataSource()))) {
      kit.subscribe(WORK.handle(String.class, (body, delivery) -> calls.add(Duration.ZERO)))
          .drain();
      database.execute("INSERT INTO onward_outbox (topic, body) VALUES ('job', 'from a trigger')");
      kit.assertPublished("job", "from a trigger");
      assertThat(calls).hasSize(1);
    }
  }

  private static void assertFails(Runnable assertion, String message) {
    assertThatThrownBy(assertion::run)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(message);
  }

  record Job(int id) {}
}
