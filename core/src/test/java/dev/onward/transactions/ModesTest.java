package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Parked;
import dev.onward.Published;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class ModesTest extends OnOneStore {
  private final Chain chain = new Chain(database);

  ModesTest(TestDatabase.Kind kind) {
    super(kind);
  }

  @ParameterizedTest
  @EnumSource(names = {"DURABLE", "IN_MEMORY"})
  void laterModesRunOnWorkersAndCommitEachStep(Mode mode) {
    chain.run(start(chain.in(mode)));
    eventually(() -> assertThat(chain.copies()).containsExactly("a", "b", "c", "publisher"));
    assertThat(Stream.of("a", "b", "c").map(chain.threads::get))
        .doesNotContain(Thread.currentThread());
  }

  @ParameterizedTest
  @EnumSource(names = {"DURABLE", "IN_MEMORY"})
  void laterModesRollBackAndParkOnlyTheStepThatFails(Mode mode) {
    ManualOnward onward = manual(chain.in(mode));
    chain.failing = "b";
    chain.run(onward);
    drain(onward);
    assertThat(chain.copies()).containsExactly("a", "publisher");
    assertThat(chain.threads).doesNotContainKey("c");
    assertThat(parked(onward)).extracting(Parked::subscription).containsExactly("b");

    chain.failing = "";
    onward.parked().retry(parked(onward).get(0).id());
    drain(onward);
    assertThat(chain.copies()).containsExactly("a", "b", "c", "publisher");
  }

  @ParameterizedTest
  @EnumSource(names = {"DURABLE", "IN_MEMORY"})
  void laterModesNeverRunForAPublisherThatRollsBack(Mode mode) {
    ManualOnward onward = manual(chain.in(mode));
    chain.failing = "publisher";
    assertThatThrownBy(() -> chain.run(onward)).hasMessage("publisher failed");
    drain(onward);
    assertThat(chain.threads).containsOnlyKeys("publisher");
    assertThat(chain.copies()).isEmpty();
  }

  @Test
  void aJoinedChainRunsOnThePublishersThreadAndCommitsWithItOnce() {
    ManualOnward onward = manual(chain.in(Mode.INLINE_JOINED));
    chain.run(onward);
    assertThat(chain.copies()).containsExactly("a", "b", "c", "publisher");
    assertThat(chain.threads.values()).hasSize(4).containsOnly(Thread.currentThread());
    drain(onward);
    assertThat(chain.copies()).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"publisher", "c"})
  void aJoinedChainRollsBackWholeWhereverItFails(String failing) {
    ManualOnward onward = manual(chain.in(Mode.INLINE_JOINED));
    chain.failing = failing;
    assertThatThrownBy(() -> chain.run(onward)).hasMessage(failing + " failed");
    drain(onward);
    assertThat(chain.threads).hasSize(4);
    assertThat(chain.copies()).isEmpty();
    assertThat(parked(onward)).isEmpty();
  }

  @Test
  void catchingAJoinedHandlersFailureDoesNotCommitItsHalfDoneWork() {
    ManualOnward onward = manual(chain.in(Mode.INLINE_JOINED));
    chain.failing = "c";
    chain.catching = "b";
    assertThatThrownBy(() -> chain.run(onward)).hasMessageContaining("rolled back");
    assertThat(chain.copies()).isEmpty();
  }

  @Test
  void aFailureThatAJoinedHandlerHandlesItselfCommitsEverything() {
    ManualOnward onward =
        manual(
            on("a")
                .mode(Mode.INLINE_JOINED)
                .handle(
                    String.class,
                    (text, delivery) -> {
                      try {
                        record(delivery.connection(), Integer.parseInt(text));
                      } catch (NumberFormatException e) {
                        record(delivery.connection(), 0);
                      }
                    }));
    chain.run(onward);
    assertThat(effects()).containsExactly(0);
    assertThat(chain.copies()).containsExactly("publisher");
  }

  @Test
  void aJoinedChainGetsATransactionIfThePublisherHasNone() {
    ManualOnward onward = manual(chain.in(Mode.INLINE_JOINED));
    chain.failing = "c";
    assertThatThrownBy(() -> onward.publish(Message.to("a"))).hasMessage("c failed");
    assertThat(chain.copies()).isEmpty();
    chain.failing = "";
    onward.publish(Message.to("a"));
    assertThat(chain.copies()).containsExactly("a", "b", "c");
  }

  @Test
  void onTheCallersConnectionAFailedJoinedChainUndoesOnlyItself() throws SQLException {
    ManualOnward onward = manual(chain.in(Mode.INLINE_JOINED));
    chain.failing = "c";
    try (Connection connection = begin()) {
      record(connection, 1);
      assertThatThrownBy(() -> onward.publish(connection, Message.to("a"))).hasMessage("c failed");
      connection.commit();
    }
    drain(onward);
    assertThat(effects()).containsExactly(1);
    assertThat(chain.copies()).isEmpty();
    assertThat(onward.operations().health().published()).isZero();
  }

  @Test
  void modesMixAlongAChain() {
    ManualOnward onward = manual(chain.in(Mode.INLINE_JOINED, Mode.IN_MEMORY, Mode.INLINE_JOINED));
    chain.failing = "c";
    chain.run(onward);
    assertThat(chain.copies()).containsExactly("a", "publisher");
    drain(onward);
    assertThat(chain.threads).hasSize(4);
    assertThat(chain.copies()).containsExactly("a", "publisher");
    assertThat(parked(onward)).extracting(Parked::subscription).containsExactly("b");
  }

  @Test
  void aCycleStopsAtTheDepthLimitAndRollsBack() {
    AtomicInteger depth = new AtomicInteger();
    ManualOnward onward =
        manual(
            on("loop")
                .mode(Mode.INLINE_JOINED)
                .handle(
                    Integer.class,
                    (n, delivery) -> {
                      depth.set(n);
                      record(delivery.connection(), n);
                      if (n > 0) {
                        delivery.transaction().publish(number("loop", n + 1));
                      }
                    }));
    assertThatThrownBy(() -> onward.publish(number("loop", 1)))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("32 levels deep");
    assertThat(depth).hasValue(32);
    onward.publish(number("loop", 0));
    assertThat(effects()).containsExactly(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_MEMORY", "INLINE_NEW_TRANSACTION", "INLINE_JOINED"})
  void aMessageWithNoLocalPublisherIsDeliveredDurably(Mode mode) {
    ManualOnward onward = manual(recording("a").mode(mode));
    manual().publish(number("a", 1));
    database.execute("INSERT INTO onward_outbox (topic, body) VALUES ('a', '2')");
    CompletableFuture<Published> async = onward.publishAsync(number("a", 3));
    onward.publish(number("a", 4).delay(Duration.ofMinutes(1)));
    assertThat(effects()).isEmpty();
    advance(onward, Duration.ofSeconds(1));
    assertThat(async).isCompleted();
    assertThat(effects()).containsExactly(1, 2, 3);
    advance(onward, Duration.ofMinutes(1));
    assertThat(effects()).containsExactly(1, 2, 3, 4);
  }

  @ParameterizedTest
  @EnumSource
  void aRepeatedIdempotencyKeyRunsNoHandlerAgain(Mode mode) {
    ManualOnward onward = manual(recording("a").mode(mode));
    Message first = number("a", 1).idempotencyKey("first");
    onward.publish(first);
    onward.publish(first);
    // This one is delivered durably, and its repeat finds a local publisher.
    Message second = number("a", 2).idempotencyKey("second");
    CompletableFuture<Published> async = onward.publishAsync(second);
    drain(onward);
    assertThat(async).isCompleted();
    onward.publish(second);
    // And this one is still in the outbox when its repeat is published.
    database.execute(
        "INSERT INTO onward_outbox (topic, body, idempotency_key) VALUES ('a', '3', 'third')");
    onward.publish(number("a", 3).idempotencyKey("third"));
    advance(onward, Duration.ofSeconds(1));
    assertThat(effects()).containsExactly(1, 2, 3);
  }
}
