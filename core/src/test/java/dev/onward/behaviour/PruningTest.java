package dev.onward.behaviour;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.onward.ConflictException;
import dev.onward.Handler;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PruningTest extends OnBothStores {
  @Test
  void aFinishedMessageAndItsIdempotencyKeyAreKeptForSevenDays() {
    start(billing());
    Message message = order("a").idempotencyKey("k");
    String id = publish(message);
    publish(Message.to("unrouted"));
    pass(ofDays(7).minusMinutes(1));
    assertThat(onward.publish(message).duplicate()).isTrue();
    pass(ofHours(2));

    assertThat(onward.messages().status(id)).isEmpty();
    assertThat(onward.operations().health().unrouted()).isZero();
    assertThat(onward.publish(message).duplicate()).isFalse();
    drain();
    assertThat(bodies()).containsExactly("a", "a");
  }

  @Test
  void aKeyThatIsForgottenRunsItsInlineHandlersAgain() {
    start(
        billing().mode(Mode.INLINE_JOINED),
        accepting("audit").topics("audit").mode(Mode.INLINE_NEW_TRANSACTION));
    for (String body : List.of("a", "b")) {
      onward.inTransaction(tx -> tx.publish(order(body).idempotencyKey("k")));
      publish(Message.to("audit").text(body).idempotencyKey("k"));
      pass(ofDays(8));
    }
    assertThat(bodies()).containsExactly("a", "b");
    assertThat(bodies("audit")).containsExactly("a", "b");
  }

  @Test
  void aRequestsKeyIsKeptAsLongAsItsReply() {
    start(billing());
    Message request = order("a").idempotencyKey("k").replyTo("answers");
    onward.subscriptions().pause("billing");
    String id = publish(request);
    pass(ofDays(2));
    onward.subscriptions().resume("billing");
    drain();
    pass(ofDays(6));
    assertThat(onward.requests().reply(id)).isPresent();
    assertThat(onward.publish(request).duplicate()).isTrue();

    pass(ofDays(2));
    assertThat(onward.requests().reply(id)).isEmpty();
    assertThat(onward.publish(request).duplicate()).isFalse();
  }

  @Test
  void aGroupThatOutlivesItsPartsIsNotOpenedTwice() {
    start(builder().dropUnrouted(">"));
    Message result = Message.to("all").idempotencyKey("k");
    onward.requests().scatter(orders(2), result, ofDays(30));
    pass(ofDays(8));
    assertThatThrownBy(() -> onward.requests().scatter(orders(2), result, ofDays(30)))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("still open");
  }

  @Test
  void unfinishedAndParkedDeliveriesAreNeverPruned() {
    Handler.Decider<String> handler =
        (body, delivery) ->
            now.isAfter(START.plus(ofDays(90)))
                ? Outcome.done()
                : Outcome.of(Outcome.Kind.valueOf(body), "as asked").after(ofDays(100));
    start(billing(handler), accepting("paused").topics("held"));
    onward.subscriptions().pause("paused");
    List<Message> messages =
        Stream.of(
                order("PARK"),
                order("RETRY"),
                order("DEFERRED"),
                order("later").delay(ofDays(100)),
                order("waiting").topic("held"))
            .map(message -> message.idempotencyKey(UUID.randomUUID().toString()))
            .toList();
    List<String> ids = messages.stream().map(this::publish).toList();
    String finished = publish(order("DONE"));
    pass(ofDays(45));
    pass(ofDays(50));

    assertThat(onward.messages().status(finished)).isEmpty();
    assertThat(ids.subList(0, 4).stream().map(this::state))
        .containsExactly(State.PARKED, State.RETRYING, State.AWAITING, State.SCHEDULED);
    assertThat(onward.publish(messages)).allMatch(Published::duplicate);
    calls.clear();
    onward.parked().retry(parked().get(0).id());
    onward.subscriptions().resume("paused");
    pass(ofDays(6));
    assertThat(calls)
        .extracting(call -> call.delivery().text())
        .containsExactlyInAnyOrder("PARK", "RETRY", "DEFERRED", "later", "waiting");

    pass(ofDays(8));
    assertThat(ids).allMatch(id -> onward.messages().status(id).isEmpty());
  }

  @Test
  void theSpaceOfPrunedMessagesIsReused() {
    start(builder(billing()).retention(ofHours(1)));
    Random random = new Random(1);
    List<Long> sizes = new ArrayList<>();
    for (int round = 0; round < 6; round++) {
      onward.publish(
          Stream.generate(() ->
                  order(random.longs(40).mapToObj(Long::toHexString).collect(Collectors.joining())))
              .limit(1_100)
              .toList());
      pass(ofHours(2));
      assertThat(database.number("SELECT count(*) FROM onward_log")).isZero();
      sizes.add(bytesUsed());
    }

    assertThat(calls).hasSize(6_600);
    assertThat(sizes.get(5) - sizes.get(1))
        .as("growth over four rounds of 700 kB")
        .isLessThan(700_000);
    assertThat(database.number("SELECT count(*) FROM onward_backlog")).isZero();
    assertThat(database.number("SELECT count(DISTINCT bucket) FROM onward_history")).isLessThan(2);
  }

  private long bytesUsed() {
    if (kind == TestDatabase.Kind.SQLITE) {
      return database.number("PRAGMA page_count") * database.number("PRAGMA page_size");
    }
    // Any older snapshot, such as autovacuum's own, would keep the dead rows.
    String snapshots =
        "SELECT count(backend_xmin) FROM pg_stat_activity WHERE pid <> pg_backend_pid()";
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .until(() -> database.number(snapshots) == 0);
    database.execute("VACUUM onward_log");
    return database.number("SELECT pg_total_relation_size('onward_log')");
  }

  @Test
  void aProbeOlderThanTheRetentionSurvivesACrash() {
    AtomicBoolean frozen = new AtomicBoolean();
    start(
        builder(billing((body, delivery) -> Outcome.unavailable("down")))
            .retention(ofSeconds(1))
            .executor(task -> (frozen.get() ? (Runnable) () -> {} : task).run()));
    onward.publish(orders(5));
    drain();
    assertThat(status().breaker()).isEqualTo(SubscriptionStatus.Breaker.OPEN);
    frozen.set(true);
    publish(order("probe"));
    pass(ofSeconds(6));
    crash();

    start(billing());
    pass(ofMinutes(2));
    assertThat(bodies()).contains("probe");
  }
}
