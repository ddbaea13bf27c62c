package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.ManualOnward;
import dev.onward.Mode;
import dev.onward.fixtures.TestDatabase;
import org.junit.jupiter.api.Test;

/** A transaction inside another needs a second writer, which only PostgreSQL has. */
class NewTransactionTest extends OnOneStore {
  private final Chain chain = new Chain(database);

  NewTransactionTest() {
    super(TestDatabase.Kind.POSTGRESQL);
  }

  @Test
  void eachStepRunsOnThePublishersThreadAndCommitsOnce() {
    ManualOnward onward = manual(chain.in(Mode.INLINE_NEW_TRANSACTION));
    chain.run(onward);
    assertThat(chain.copies()).containsExactly("a", "b", "c", "publisher");
    assertThat(chain.threads.values()).hasSize(4).containsOnly(Thread.currentThread());
    drain(onward);
    assertThat(chain.copies()).hasSize(4);
  }

  @Test
  void aStepThatFailsRollsBackAloneIfItsPublisherHandlesIt() {
    ManualOnward onward = manual(chain.in(Mode.INLINE_NEW_TRANSACTION));
    chain.failing = "b";
    chain.catching = "a";
    chain.run(onward);
    drain(onward);
    assertThat(chain.copies()).containsExactly("a", "c", "publisher");
    assertThat(parked(onward)).isEmpty();
  }

  @Test
  void aFailureThatNobodyHandlesReachesThePublisherAndSparesLaterSteps() {
    ManualOnward onward = manual(chain.in(Mode.INLINE_NEW_TRANSACTION));
    chain.failing = "b";
    assertThatThrownBy(() -> chain.run(onward)).hasMessage("b failed");
    assertThat(chain.copies()).containsExactly("c");
  }

  @Test
  void anAuditStepStaysCommittedWhenTheJoinedFlowRollsBack() {
    ManualOnward onward =
        manual(chain.in(Mode.INLINE_JOINED, Mode.INLINE_NEW_TRANSACTION, Mode.DURABLE));
    chain.failing = "a";
    assertThatThrownBy(() -> chain.run(onward)).hasMessage("a failed");
    assertThat(chain.copies()).containsExactly("b");
    drain(onward);
    assertThat(chain.copies()).containsExactly("b", "c");
  }

  @Test
  void aCycleOfNewTransactionsStopsBeforeItExhaustsThePool() {
    ManualOnward onward =
        manual(
            on("loop")
                .mode(Mode.INLINE_NEW_TRANSACTION)
                .handle(
                    Integer.class,
                    (n, delivery) -> delivery.transaction().publish(number("loop", n + 1))));
    assertThatThrownBy(() -> onward.publish(number("loop", 1)))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("cycle");
  }
}
