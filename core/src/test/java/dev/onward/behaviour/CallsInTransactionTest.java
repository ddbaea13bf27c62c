package dev.onward.behaviour;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Operations;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Settlement;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.fixtures.TestDatabase;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each call inside a transaction joins it or is refused, and none takes a second connection. */
class CallsInTransactionTest extends OnBothStores {
  private static final class Rollback extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** With one connection, a call that needs a second one fails. */
  @Override
  OnwardBuilder builder(Subscription... subscriptions) {
    OnwardBuilder builder =
        Onward.builder(
            database.pool(config -> {
              config.setMaximumPoolSize(1);
              config.setConnectionTimeout(2_000);
            }));
    Stream.of(subscriptions).forEach(builder::subscribe);
    return builder;
  }

  @Test
  void aCancelCommitsOrRollsBackWithItsTransaction() {
    start(billing());
    String kept = publish(order("kept").delay(ofSeconds(10)));
    String cancelled = publish(order("cancelled").delay(ofSeconds(10)));

    runAndRollBack(() -> assertThat(onward.messages().cancel(kept)).isOne());
    onward.inTransaction(transaction -> {
      assertThat(onward.as("shop").messages().cancel(cancelled)).isOne();
      assertThat(onward.messages().cancel(cancelled)).isZero();
      assertThat(state(cancelled)).isEqualTo(State.CANCELLED);
    });

    assertThat(state(kept)).isEqualTo(State.SCHEDULED);
    now = now.plusSeconds(10);
    drain();
    assertThat(bodies()).containsExactly("kept");
    assertThat(state(cancelled)).isEqualTo(State.CANCELLED);
    assertThat(onward.operations().actionsOn(kept)).isEmpty();
    assertThat(onward.operations().actionsOn(cancelled))
        .extracting(Operations.Action::actor)
        .containsExactly("shop");
  }

  @Test
  void aMessageIsPublishedAndCancelledInOneTransaction() {
    start(billing());

    String id =
        onward.callInTransaction(transaction -> {
          transaction.publish(order("kept"));
          String published = transaction.publish(order("cancelled")).id();
          assertThat(onward.messages().cancel(published)).isOne();
          assertThatThrownBy(() -> onward.messages().cancel(UUID.randomUUID().toString()))
              .isInstanceOf(NotFoundException.class);
          return published;
        });
    drain();

    assertThat(bodies()).containsExactly("kept");
    assertThat(state(id)).isEqualTo(State.CANCELLED);
  }

  @Test
  void aSettlementCommitsOrRollsBackWithItsTransaction() {
    start(billing((body, delivery) -> Outcome.deferred()));
    String id = publish(order("a").replyTo("charged"));
    drain();
    String receipt = calls.getFirst().delivery().receipt();

    runAndRollBack(() ->
        assertThat(onward.subscriptions().settle(receipt, Outcome.park("no")))
            .isEqualTo(Settlement.Result.APPLIED));
    drain();
    assertThat(state(id)).isEqualTo(State.AWAITING);

    onward.inTransaction(transaction -> {
      assertThat(
              onward
                  .subscriptions()
                  .settle(
                      "billing",
                      List.of(
                          Settlement.ofMessage(id, Outcome.done().replyJson(7)),
                          Settlement.ofReceipt("unknown", Outcome.done()))))
          .containsExactly(Settlement.Result.APPLIED, Settlement.Result.UNKNOWN);
      assertThat(onward.subscriptions().settle(receipt, Outcome.done()))
          .isEqualTo(Settlement.Result.STALE);
    });

    assertThat(state(id)).isEqualTo(State.DELIVERED);
    drain();
    assertThat(onward.requests().reply(id).orElseThrow().text()).isEqualTo("7");
    onward.inTransaction(transaction ->
        assertThat(onward.subscriptions().settle(receipt, Outcome.done()))
            .isEqualTo(Settlement.Result.STALE));
  }

  @Test
  void aGroupCommitsOrRollsBackWithItsTransaction() {
    start(billing(), accepting("results").topics("batch"));
    Message result = Message.to("batch").idempotencyKey("once");

    runAndRollBack(() -> onward.requests().scatter(orders(5), Message.to("batch"), ofMinutes(1)));
    for (int repeat = 0; repeat < 2; repeat++) {
      onward.inTransaction(
          transaction -> onward.requests().scatter(orders(2), result, ofMinutes(1)));
    }
    pass(ofMinutes(2));

    assertThat(bodies()).containsExactly("0", "1");
    assertThat(bodies("results")).singleElement().asString().contains("\"complete\":true");
  }

  @Test
  void everyReadUsesTheTransactionsConnection() {
    start(billing((body, delivery) -> Outcome.park("declined")));
    String id = publish(order("a"));
    drain();

    onward.inTransaction(transaction -> {
      assertThat(state(id)).isEqualTo(State.PARKED);
      assertThat(status().count(State.PARKED)).isOne();
      assertThat(onward.subscriptions().list(10, null).items()).hasSize(1);
      assertThat(onward.messages().tail(">", 10, null).items()).hasSize(1);
      assertThat(onward.parked().get(parked().getFirst().id())).isPresent();
      assertThat(onward.parked().count(ParkedFilter.ALL.header("region", "eu"))).isZero();
      assertThat(onward.parked().groups()).hasSize(1);
      assertThat(onward.requests().reply(id)).isEmpty();
      assertThat(onward.operations().health().published()).isOne();
      assertThat(onward.operations().actions(10, null).items()).hasSize(1);
      onward.registry("notes").refresh();
      if (kind == TestDatabase.Kind.POSTGRESQL) {
        try (Statement statement = transaction.connection().createStatement();
            ResultSet row = statement.executeQuery("SHOW enable_seqscan")) {
          assertThat(row.next()).isTrue();
          assertThat(row.getString(1)).isEqualTo("on");
        }
      }
    });
  }

  @Test
  void everyOtherWriteIsRefusedAndLeavesTheTransactionUsable() {
    start(
        billing((body, delivery) -> body.equals("a") ? Outcome.park("declined") : Outcome.done()));
    publish(order("a"));
    drain();
    String parkedId = parked().getFirst().id();
    List<Runnable> writes =
        List.of(
            () -> onward.subscriptions().put(accepting("audit")),
            () -> onward.subscriptions().pause("billing"),
            () -> onward.subscriptions().resume("billing"),
            () -> onward.subscriptions().delete("billing", true),
            () -> onward.subscriptions().replay("billing", START, null, false),
            () -> onward.parked().retry(parkedId),
            () -> onward.parked().discard(parkedId),
            () -> onward.parked().retryAll(ParkedFilter.ALL, false, count -> {}),
            () -> onward.parked().discardAll(ParkedFilter.ALL, count -> {}),
            () ->
                onward
                    .parked()
                    .parkInvalid("t", new byte[0], order("b"), Parked.Reason.INVALID, "no", null),
            () -> onward.registry("notes").put("one", json("{}")),
            () -> onward.registry("notes").delete("one"),
            () -> onward.operations().record("note", "subject"));

    onward.inTransaction(transaction -> {
      assertThat(writes)
          .allSatisfy(write ->
              assertThatThrownBy(write::run)
                  .isInstanceOf(InvalidException.class)
                  .hasMessageContaining("transaction"));
      transaction.publish(order("b"));
    });
    drain();

    assertThat(bodies()).containsExactly("a", "b");
    assertThat(onward.operations().actions(10, null).items()).hasSize(1);
  }

  private void runAndRollBack(Runnable work) {
    assertThatThrownBy(() ->
            onward.inTransaction(transaction -> {
              work.run();
              throw new Rollback();
            }))
        .isInstanceOf(Rollback.class);
  }
}
