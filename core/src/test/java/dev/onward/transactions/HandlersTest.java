package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.onward.ManualOnward;
import dev.onward.Mode;
import dev.onward.Outcome;
import dev.onward.Retry;
import dev.onward.Transaction;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class HandlersTest extends OnOneStore {
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final List<List<Integer>> calls = new ArrayList<>();

  HandlersTest(TestDatabase.Kind kind) {
    super(kind);
  }

  @Test
  void onlyTheAttemptThatSucceedsLeavesWritesAndMessages() {
    ManualOnward onward =
        manual(
            recording("next"),
            on("a")
                .transactional()
                .retry(Retry.fixed(SECOND))
                .decide(
                    Integer.class,
                    (n, delivery) -> {
                      record(delivery.connection(), delivery.attempt());
                      delivery.transaction().publish(number("next", 10 * delivery.attempt()));
                      return switch (delivery.attempt()) {
                        case 1 -> throw new IllegalStateException("not yet");
                        case 2 -> Outcome.retry("not yet");
                        default -> Outcome.done();
                      };
                    }));
    onward.publish(number("a", 1));
    IntStream.range(0, 3).forEach(i -> advance(onward, Duration.ofSeconds(2)));
    assertThat(effects()).containsExactly(3, 30);
  }

  @Test
  void aHandlerCannotEndItsTransactionOrKeepItsConnection() {
    AtomicReference<Connection> kept = new AtomicReference<>();
    ManualOnward onward =
        manual(
            on("a")
                .transactional()
                .handle(
                    Integer.class,
                    (n, delivery) -> {
                      Connection connection = delivery.connection();
                      kept.set(connection);
                      record(connection, n);
                      switch (n) {
                        case 1 -> connection.commit();
                        case 2 -> connection.rollback();
                        case 3 -> connection.close();
                        default -> connection.setAutoCommit(true);
                      }
                    }));
    onward.publish(numbers("a", 4));
    drain(onward);
    assertThat(effects()).isEmpty();
    assertThat(parked(onward)).hasSize(4).allMatch(row -> row.error().contains("is refused"));
    assertThatThrownBy(() -> record(kept.get(), 5)).hasMessageContaining("has ended");
  }

  /** PostgreSQL aborts the transaction at the error. SQLite undoes that statement alone. */
  @ParameterizedTest
  @EnumSource
  void aSwallowedSqlErrorNeverCountsLostWritesAsDone(Mode mode) {
    ManualOnward onward =
        manual(
            on("a")
                .mode(mode)
                .transactional()
                .handle(
                    Integer.class,
                    (n, delivery) -> {
                      record(delivery.connection(), n);
                      assertThatThrownBy(
                              () -> execute(delivery.connection(), "SELECT * FROM missing"))
                          .isInstanceOf(SQLException.class);
                    }));
    Throwable thrown = catchThrowable(() -> onward.publish(number("a", 1)));
    drain(onward);
    int reported = parked(onward).size() + (thrown == null ? 0 : 1);
    assertThat(reported).isEqualTo(database.kind() == TestDatabase.Kind.POSTGRESQL ? 1 : 0);
    assertThat(effects()).hasSize(1 - reported);
  }

  @Test
  void anInMemoryHandlerNeverSeesWhatASavepointTookBack() {
    List<Integer> seen = new ArrayList<>();
    ManualOnward onward =
        manual(on("a").mode(Mode.IN_MEMORY).handle(Integer.class, (n, delivery) -> seen.add(n)));
    onward.inTransaction(transaction -> {
      transaction.publish(number("a", 1));
      Savepoint savepoint = transaction.connection().setSavepoint();
      transaction.publish(number("a", 2));
      transaction.connection().rollback(savepoint);
      transaction.publish(number("a", 3));
    });
    drain(onward);
    assertThat(seen).containsExactlyInAnyOrder(1, 3);
  }

  @Test
  void aStatementOrConnectionThatIsKeptPastItsTransactionIsRefused() {
    ManualOnward onward = manual();
    Connection connection = onward.callInTransaction(Transaction::connection);
    Statement statement =
        onward.callInTransaction(transaction -> transaction.connection().createStatement());
    assertThatThrownBy(() -> statement.execute("SELECT 1")).hasMessageContaining("has ended");
    assertThatThrownBy(() -> onward.publish(connection, number("a", 1)))
        .hasMessageContaining("has ended");
  }

  @Test
  void aReplayRunsAgain() {
    ManualOnward onward = manual(recording("a"));
    onward.publish(List.of(number("a", 1), number("a", 2).idempotencyKey("k")));
    drain(onward);
    assertThat(onward.subscriptions().replay("a", Instant.EPOCH, null, false)).isEqualTo(2);
    drain(onward);
    assertThat(effects()).containsExactly(1, 1, 2, 2);
  }

  @Test
  void aCrashAtAnyStepLeavesEachEffectOnce() {
    for (int steps = 0; steps < 4; steps++) {
      ManualOnward crashing = manual(recording("a"));
      crashing.publish(number("a", steps));
      for (int i = 0; i < steps; i++) {
        crashing.step();
      }
      crashing.halt();
      ManualOnward next = manual(recording("a"));
      IntStream.range(0, 15).forEach(i -> advance(next, SECOND));
      assertThat(next.subscriptions().get("a").orElseThrow().unfinished()).isZero();
      next.close();
    }
    assertThat(effects()).containsExactly(0, 1, 2, 3);
  }

  @Test
  void aBatchRunsWhenFullOrAfterItsWait() {
    ManualOnward onward =
        manual(
            on("a").handleBatch(Integer.class, 3, SECOND, (batch, deliveries) -> calls.add(batch)));
    onward.publish(numbers("a", 4));
    drain(onward);
    assertThat(calls).containsExactly(List.of(1, 2, 3));
    advance(onward, SECOND);
    assertThat(calls).containsExactly(List.of(1, 2, 3), List.of(4));
  }

  @Test
  void aBatchThatThrowsIsSplitUntilTheBadMessageStandsAlone() {
    ManualOnward onward =
        manual(
            on("a")
                .transactional()
                .handleBatch(
                    Integer.class,
                    8,
                    SECOND,
                    (batch, deliveries) -> {
                      calls.add(batch);
                      for (int n : batch) {
                        record(deliveries.get(0).connection(), n);
                      }
                      if (batch.contains(6)) {
                        throw new IllegalStateException("bad");
                      }
                    }));
    onward.publish(numbers("a", 8));
    drain(onward);
    assertThat(effects()).containsExactly(1, 2, 3, 4, 5, 7, 8);
    assertThat(calls).hasSize(7).contains(List.of(6));
    assertThat(parked(onward)).extracting(row -> row.message().text()).containsExactly("6");
  }

  @Test
  void aBatchGivesEachMessageItsOutcomeAndCommitsNothingForOneThatFailed() {
    ManualOnward onward =
        manual(
            on("a")
                .transactional()
                .decideBatch(
                    Integer.class,
                    4,
                    SECOND,
                    (batch, deliveries) -> {
                      for (int n : batch) {
                        record(deliveries.get(0).connection(), n);
                      }
                      return batch.stream()
                          .map(n -> n % 2 == 0 ? Outcome.done() : Outcome.park("odd"))
                          .toList();
                    }));
    onward.publish(numbers("a", 4));
    drain(onward);
    assertThat(effects()).containsExactly(2, 4);
    assertThat(parked(onward))
        .extracting(row -> row.message().text())
        .containsExactlyInAnyOrder("1", "3");
  }
}
