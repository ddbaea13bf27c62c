package dev.onward.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ReportTest {
  private final Workload drain =
      Workload.named("drain")
          .on("ours", trial -> {})
          .on("slow", trial -> {})
          .on("fast", trial -> {})
          .compare("ours", 2, "slow", "fast");
  private final Report report = new Report(List.of(drain));

  private void rates(String system, double... values) {
    DoubleStream.of(values).forEach(value -> report.add(drain, system, Figure.rate("rate", value)));
  }

  @Test
  void comparesTheMedianWithThatOfTheBestPeer() {
    rates("ours", 90_000, 30_049, 20_000);
    rates("slow", 1_000);
    rates("fast", 10_000);

    assertThat(report.markdown())
        .contains("| drain | rate (/s) |  | 30,000 (20,000–90,000) | 1,000 | 10,000 |")
        .contains("| drain | rate (/s) | ours | fast | 3 | 2 |");
  }

  @Test
  void theBestTimeIsTheLowest() {
    report.add(drain, "ours", Figure.millis("p50", Duration.ofMillis(4)).atMost(3));
    report.add(drain, "slow", Figure.millis("p50", Duration.ofMillis(9)));
    report.add(drain, "fast", Figure.millis("p50", Duration.ofMillis(2)));

    assertThat(report.markdown())
        .contains("| ≤ 3 | 4 **missed** |")
        .contains("| ours | fast | 0.5 **missed** | 2 |");
  }

  @Test
  void aWinIsIncompleteWhenAPeerFailed() {
    rates("ours", 9_000);
    rates("slow", 1_000);
    report.fail(drain, "fast", "out of\nmemory");

    assertThat(report.allFinished()).isFalse();
    assertThat(report.markdown())
        .contains("9 (incomplete)")
        .contains("**Failed**: drain on fast: out of memory");
  }
}
