package dev.onward.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BenchIT {
  private static final List<String> WORKLOADS =
      List.of("bulk", "drain", "live", "latency", "fan-out");

  @Test
  void everyWorkloadDeliversAllItsMessagesOnBothStores() throws IOException {
    String report = runSmokeBenchmark("onward-postgresql", "onward-sqlite");

    assertThat(report).contains("| onward-postgresql | onward-sqlite |");
    for (String workload : WORKLOADS) {
      assertThat(report).containsPattern("\\| " + workload + " \\|[^|]+\\| +(\\| [\\d,.]+ ){2}\\|");
    }
  }

  @Test
  void artemisCompletesEveryWorkload() throws IOException {
    String report = runSmokeBenchmark("artemis");

    for (String workload : WORKLOADS) {
      assertThat(report).containsPattern("\\| " + workload + " \\|[^|]+\\| +\\| [\\d,.]+ \\|");
    }
  }

  /** Returns the report, after checking the exit status and the workers' logs for JVM warnings. */
  private static String runSmokeBenchmark(String... systems) throws IOException {
    List<Path> logs =
        Stream.of(systems).map(system -> Path.of("target/runs/peers-" + system + ".log")).toList();
    for (Path log : logs) {
      Files.deleteIfExists(log);
    }
    PrintStream out = System.out;
    ByteArrayOutputStream report = new ByteArrayOutputStream();
    System.setOut(new PrintStream(report, true, UTF_8));
    int status;
    try {
      status = Main.run("--smoke", "--system", String.join(",", systems));
    } finally {
      System.setOut(out);
    }

    String text = report.toString(UTF_8);
    assertThat(status).as(text).isZero();
    for (Path log : logs) {
      assertThat(log).content(UTF_8).doesNotContain("WARNING:");
    }
    return text;
  }
}
