package dev.onward.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.TestDatabase;
import org.junit.jupiter.api.Test;

class SimulationTest {
  @Test
  void everyPromiseHoldsThroughFaultsOnSqlite() throws Exception {
    Seeds.run(TestDatabase.Kind.SQLITE, 1, 40);
  }

  /** A suspended subscription whose last round chose a crash suspect to run alone. */
  @Test
  void aSuspendedSubscriptionDoesNotBlockAnothersCrashSuspect() throws Exception {
    assertThat(Seeds.trace(TestDatabase.Kind.SQLITE, 1_875)).isNotEmpty();
  }

  /** A cancel waits in the outbox for a suspended subscription, and also concerns a healthy one. */
  @Test
  void aSuspendedSubscriptionDoesNotDelayAnothersCancel() throws Exception {
    assertThat(Seeds.trace(TestDatabase.Kind.SQLITE, 330)).isNotEmpty();
  }

  @Test
  void aSeedReplaysExactly() throws Exception {
    assertThat(Seeds.trace(TestDatabase.Kind.SQLITE, 7))
        .hasSizeGreaterThan(50)
        .isEqualTo(Seeds.trace(TestDatabase.Kind.SQLITE, 7));
  }
}
