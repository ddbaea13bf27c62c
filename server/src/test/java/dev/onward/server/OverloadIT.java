package dev.onward.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.ServerProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverloadIT {
  private static final int MIB = 1 << 20;

  @Test
  void aSmallHeapSurvivesFarMoreThanItCanHold() throws Exception {
    List<Wire> stalled = new ArrayList<>();
    try (ServerProcess server =
        new ServerProcess()
            .javaOptions(
                "-Xmx256m",
                "-XX:+UseG1GC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+ExitOnOutOfMemoryError")) {
      Http http = new Http(server.start().url(), ServerProcess.TOKEN);
      http.subscribe("big");
      byte[] body = new byte[MIB];

      // Twice the heap, in bodies that lack their last byte and are then abandoned.
      for (int i = 0; i < 512; i++) {
        stalled.add(
            new Wire(http)
                .head("POST /v1/topics/big/messages", "Content-Length: " + (MIB - 1))
                .send(new byte[MIB - 2]));
      }
      http.publish("small", "still gets through");
      for (Wire wire : stalled) {
        wire.close();
      }
      Http.patiently()
          .untilAsserted(() -> http.send("POST", "/v1/topics/other/messages", body).is(202));

      // The whole heap at once, in whole bodies at the limit.
      List<CompletableFuture<Http.Answer>> flood =
          IntStream.range(0, 256)
              .mapToObj(i -> http.start("POST", "/v1/topics/big/messages", body))
              .toList();
      Map<Integer, Long> statuses =
          flood.stream()
              .collect(
                  Collectors.groupingBy(answer -> answer.join().status(), Collectors.counting()));
      assertThat(statuses.keySet()).contains(202).isSubsetOf(202, 503);
      int accepted = Math.toIntExact(statuses.get(202));
      assertThat(http.pull("big", accepted)).hasSize(accepted);

      assertThat(server.stop()).as(server.log()).isIn(0, 143);
      assertThat(server.log()).doesNotContain("OutOfMemory", "ERROR");
    }
  }
}
