package dev.onward.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Clients that send too much, too slowly, or hang up. */
class ConnectionsIT {
  private static final String PUBLISH = "POST /v1/topics/wire/messages";
  private static final int MIB = 1 << 20;
  private static TestServer server;
  private static Http http;

  @BeforeAll
  static void start() {
    server = new TestServer(settings -> settings.bufferBytes = 8 * MIB);
    http = server.http();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @AfterEach
  void nothingStaysBuffered() {
    awaitBuffered(bytes -> bytes < 10_000);
  }

  @Test
  void aDeclaredSizeOverTheLimitIsRefusedBeforeAnyOfTheBody() throws IOException {
    try (Wire wire = new Wire(http)) {
      assertThat(wire.head(PUBLISH, "Content-Length: 9000000000").answer())
          .startsWith("HTTP/1.1 413");
    }
    try (Wire wire = new Wire(http)) {
      assertThat(wire.head(PUBLISH, "Content-Length: 2000000", "Expect: 100-continue").answer())
          .startsWith("HTTP/1.1 413");
      assertThat(wire.answer()).isEmpty();
    }
    try (Wire wire = new Wire(http)) {
      assertThat(wire.head(PUBLISH, "Content-Length: 1", "Expect: 100-continue").answer())
          .startsWith("HTTP/1.1 100");
      assertThat(wire.send("x").answer()).startsWith("HTTP/1.1 202");
    }
  }

  @Test
  void aClientThatSendsAllBeforeItReadsSeesTheRefusal() throws IOException {
    for (String connection : List.of("keep-alive", "close")) {
      try (Wire wire = new Wire(http)) {
        wire.head(PUBLISH, "Content-Length: " + 20 * MIB, "Connection: " + connection)
            .send(new byte[20 * MIB]);
        assertThat(wire.answer()).startsWith("HTTP/1.1 413");
      }
    }
  }

  @Test
  void aChunkedBodyIsRefusedAsItPassesTheLimitAndTheConnectionGoesOn() throws IOException {
    try (Wire wire = new Wire(http)) {
      wire.head(PUBLISH, "Transfer-Encoding: chunked").send("100001\r\n").send(new byte[MIB + 1]);
      assertThat(wire.answer()).startsWith("HTTP/1.1 413");
      wire.send("\r\n0\r\n\r\n")
          .head(PUBLISH, "Transfer-Encoding: chunked")
          .send("1\r\nx\r\n0\r\n\r\n");
      assertThat(wire.answer()).startsWith("HTTP/1.1 202");
    }
  }

  @Test
  void aBrokenOrOversizedHeadGetsAProblem() throws IOException {
    Map<String, String> cases =
        Map.of(
            "Content-Length: -1",
            "400",
            "Content-Length: x",
            "400",
            "X: " + "x".repeat(90_000),
            "431");
    for (Map.Entry<String, String> each : cases.entrySet()) {
      try (Wire wire = new Wire(http)) {
        assertThat(wire.head(PUBLISH, each.getKey()).answer())
            .contains(" " + each.getValue() + " ", "problem+json");
      }
    }
  }

  @Test
  void withMemoryFullLargeBodiesAreToldToRetryAndSmallOnesPass() throws IOException {
    try (Wire first = new Wire(http)) {
      first.head(PUBLISH, "Content-Length: " + MIB).send(new byte[MIB - 1]);
      awaitBuffered(bytes -> bytes >= 3 * MIB);
      assertThat(
              http.send("POST", "/v1/topics/wire/messages", new byte[MIB])
                  .isProblem(503)
                  .header("Retry-After"))
          .isEqualTo("1");
      http.publish("wire", "small");
    }
    Http.patiently()
        .untilAsserted(() -> http.send("POST", "/v1/topics/wire/messages", new byte[MIB]).is(202));
  }

  @Test
  void whatCouldNeverFitInMemoryIsTooLarge() {
    http.send("POST", "/v1/messages", new byte[3 * MIB]).isProblem(413, "-Xmx");
    http.post("/v1/messages", "[" + "{},".repeat(100_000) + "{}]").isProblem(413, "-Xmx");
  }

  @Test
  void unfinishedHeadsAreCounted() throws IOException {
    try (Wire wire = new Wire(http)) {
      wire.send(PUBLISH + " HTTP/1.1\r\nX: " + "x".repeat(60_000));
      awaitBuffered(bytes -> bytes > 60_000);
    }
  }

  @Test
  void aBodyThatStopsComingIsTimedOut() throws IOException {
    try (TestServer impatient =
            new TestServer(settings -> settings.clientTimeout = Duration.ofMillis(50));
        Wire wire = new Wire(impatient.http())) {
      assertThat(wire.head(PUBLISH, "Content-Length: 10").send("12345").answer())
          .startsWith("HTTP/1.1 408");
      assertThat(wire.answer()).isEmpty();
    }
  }

  @Test
  void longPollsTakeNoThreadAndAbandonedOnesTakeNoMessage() throws IOException {
    http.subscribe("polled");
    int threads = Thread.activeCount();
    List<Wire> polls = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      polls.add(
          new Wire(http)
              .head("POST /v1/subscriptions/polled/pull", "Content-Length: 13")
              .send("{\"wait\":\"5m\"}"));
    }
    awaitBuffered(bytes -> bytes > 300 * 500);
    assertThat(Thread.activeCount()).isLessThan(threads + 50);
    for (Wire poll : polls) {
      poll.close();
    }
    awaitBuffered(bytes -> bytes < 1_500);
    http.publish("polled", "x");
    assertThat(http.pull("polled").get("attempt").asInt()).isEqualTo(1);
  }

  private static void awaitBuffered(java.util.function.DoublePredicate wanted) {
    Http.patiently().until(ConnectionsIT::buffered, wanted::test);
  }

  private static double buffered() {
    String name = "onward_http_buffered_bytes ";
    return http.get("/metrics")
        .text()
        .lines()
        .filter(line -> line.startsWith(name))
        .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
        .findFirst()
        .orElseThrow();
  }
}
