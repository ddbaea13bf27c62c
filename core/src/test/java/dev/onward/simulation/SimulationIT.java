package dev.onward.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.TestDatabase;
import org.junit.jupiter.api.Test;

class SimulationIT {
  @Test
  void everyPromiseHoldsThroughFaultsOnSqlite() throws Exception {
    Seeds.run(TestDatabase.Kind.SQLITE, 41, 250);
  }

  @Test
  void everyPromiseHoldsThroughFaultsOnPostgresql() throws Exception {
    Seeds.run(TestDatabase.Kind.POSTGRESQL, 1, 12);
  }

  @Test
  void aSeedReplaysExactlyOnPostgresql() throws Exception {
    assertThat(Seeds.trace(TestDatabase.Kind.POSTGRESQL, 7))
        .hasSizeGreaterThan(50)
        .isEqualTo(Seeds.trace(TestDatabase.Kind.POSTGRESQL, 7));
  }
}
