package dev.onward.bench.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Short runs of {@code scripts/chaos}, which prints any promise that was broken. */
class ChaosIT {
  @Test
  void promisesHoldOnPostgresqlThroughFaults() {
    assertThat(Chaos.run("--faults=8", "--gap=500", "--messages=1", "--rate=1500")).isZero();
  }

  @Test
  void aMessageThatHaltsTheJvmIsParkedWhileTwoProcessesShareOneFile() {
    assertThat(Chaos.run("--sqlite", "--poison", "--faults=0", "--messages=1")).isZero();
  }
}
