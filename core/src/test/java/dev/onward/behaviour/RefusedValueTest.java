package dev.onward.behaviour;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Extension;
import dev.onward.InvalidException;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.State;
import dev.onward.StoredMessage;
import dev.onward.fixtures.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A value that the database refuses affects its own publish, row or subscription alone. */
class RefusedValueTest extends OnBothStores {
  @Test
  void aRefusedPublishFailsAloneWithinASharedCommit() {
    start(billing());
    refuseRows("onward_log", containsBytes("entries", "poison"));

    var before = onward.publishAsync(order("before"));
    var refused = onward.publishAsync(order("poison"));
    var after = onward.publishAsync(order("after"));
    pass(ofSeconds(1));

    assertThat(before).isCompleted();
    assertThat(after).isCompleted();
    assertThatThrownBy(refused::join)
        .cause()
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("refused");
    assertThat(bodies()).containsExactly("before", "after");
    assertThat(onward.operations().ready()).isTrue();
  }

  @Test
  void aRefusedOutboxRowIsParkedAndItsNeighboursKeepTheirOrder() {
    start(billing().orderedByKey());
    refuseRows("onward_log", containsBytes("entries", "poison"));
    List<Message> messages =
        new ArrayList<>(orders(40).stream().map(message -> message.key("k")).toList());
    messages.add(17, order("poison"));

    onward.inTransaction(transaction -> transaction.publish(messages));
    pass(ofSeconds(1));

    assertThat(bodies()).containsExactlyElementsOf(numbers(40));
    assertThat(parked())
        .singleElement()
        .satisfies(parked -> {
          assertThat(parked.reason()).isEqualTo(Parked.Reason.INVALID);
          assertThat(parked.message().text()).isEqualTo("poison");
          assertThat(parked.error()).contains("refused");
        });
  }

  @Test
  void aDeliveryWhoseErrorTextIsRefusedIsStillParked() {
    start(billing((body, delivery) -> body.equals("good") ? Outcome.done() : Outcome.park(body)));
    refuseRows("onward_parked", "NEW.error LIKE '%poison%'");

    onward.publish(List.of(order("poison"), order("declined"), order("good")));
    pass(ofSeconds(1));

    assertThat(parked())
        .extracting(parked -> parked.message().text())
        .containsExactlyInAnyOrder("poison", "declined");
    assertThat(parked()).extracting(Parked::error).contains("declined");
    assertThat(status().count(State.DELIVERED)).isOne();
    assertThat(status().count(State.PARKED)).isEqualTo(2);
  }

  @Test
  void aDeliveryWhoseRetryRowIsRefusedIsParked() {
    start(
        billing(
            (body, delivery) -> delivery.attempt() == 1 ? Outcome.retry("busy") : Outcome.done()));
    refuseRows("onward_pending", containsBytes("entry", "poison"));

    onward.publish(List.of(order("poison"), order("good")));
    pass(ofSeconds(5));

    assertThat(parked()).extracting(parked -> parked.message().text()).containsExactly("poison");
    assertThat(status().count(State.DELIVERED)).isOne();
    assertThat(status().unfinished()).isZero();
  }

  @Test
  void aSubscriptionThatCannotCommitIsSuspendedAloneAndResumes() {
    start(billing(), accepting("audit"));
    refuseRows("onward_history", "NEW.subscription_id = 1");

    for (String body : numbers(3)) {
      publish(order(body));
      pass(ofSeconds(1));
    }

    assertThat(bodies("audit")).containsExactlyElementsOf(numbers(3));
    assertThat(onward.operations().ready()).isTrue();
    assertThat(onward.operations().health().problems())
        .singleElement()
        .asString()
        .contains("\"billing\"", "suspended", "refused");
    database.execute(
        "DROP TRIGGER refuse_rows"
            + (kind == TestDatabase.Kind.SQLITE ? "" : " ON onward_history"));
    pass(ofMinutes(1));
    assertThat(bodies()).containsExactlyElementsOf(numbers(3));
    assertThat(onward.operations().health().problems()).isEmpty();
  }

  @Test
  void anOutboxRowThatCannotEvenBeParkedStaysAndBlocksNothing() {
    start(billing());
    refuseRows("onward_parked", "NEW.topic = 'not a topic'");
    database.execute(
        "INSERT INTO onward_outbox (topic, body) VALUES ('not a topic', 'stuck'), ('order.placed', 'behind')");

    pass(ofSeconds(1));
    publish(order("direct").key("k"));
    drain();

    assertThat(bodies()).containsExactly("behind", "direct");
    assertThat(database.column("SELECT body FROM onward_outbox")).containsExactly("stuck");
    assertThat(onward.operations().health().problems())
        .anyMatch(problem -> problem.contains("outbox row"));
  }

  @Test
  void publishesAreAnsweredWhileTheOutboxNeverEmpties() {
    AtomicInteger refillCount = new AtomicInteger();
    start(
        builder()
            .extension(
                new Extension() {
                  @Override
                  public void stored(List<? extends StoredMessage> messages) {
                    if (refillCount.get() < 100
                        && database.number("SELECT COUNT(*) FROM onward_outbox") < 4_500) {
                      refillCount.incrementAndGet();
                      fillOutbox(4_500);
                    }
                  }
                }));
    fillOutbox(4_500);
    database.execute(
        "INSERT INTO onward_outbox (topic, body, ordering_key) VALUES ('order.placed', 'earlier', 'k')");

    var keyed = onward.publishAsync(order("keyed").key("k"));
    var unkeyed = onward.publishAsync(order("unkeyed"));
    for (int steps = 0; steps < 4; steps++) {
      ((ManualOnward) onward).step();
    }
    refillCount.set(100);

    assertThat(keyed).isCompleted();
    assertThat(unkeyed).isCompleted();
    assertThat(onward.messages().tail("order.placed", 10, null).items())
        .extracting(StoredMessage::text)
        .containsExactly("earlier", "keyed", "unkeyed");
  }

  private void fillOutbox(int rowCount) {
    database.execute(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < "
            + rowCount
            + ")"
            + " INSERT INTO onward_outbox (topic) SELECT 'bulk' FROM numbers");
  }

  private String containsBytes(String column, String text) {
    return kind == TestDatabase.Kind.SQLITE
        ? "instr(NEW." + column + ", CAST('" + text + "' AS blob)) > 0"
        : "position('" + text + "'::bytea in NEW." + column + ") > 0";
  }

  private void refuseRows(String table, String condition) {
    String action = "BEGIN SELECT RAISE(ABORT, 'value not allowed'); END";
    if (kind == TestDatabase.Kind.POSTGRESQL) {
      database.execute(
          "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE check_violation; END $$");
      action = "EXECUTE FUNCTION refuse()";
    }
    database.execute(
        "CREATE TRIGGER refuse_rows BEFORE INSERT ON "
            + table
            + " FOR EACH ROW WHEN ("
            + condition
            + ") "
            + action);
  }
}
