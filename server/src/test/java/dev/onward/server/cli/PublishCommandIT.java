package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.onward.Limits;
import dev.onward.StoredMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishCommandIT extends WithServer {
  @Test
  void anArgumentIsPublishedWithItsFlagsAndItsIdIsPrinted() {
    String id =
        cli.run("publish", name, "{\"é\": 1.10}", "--key", "k", "-H", "Region=a=b", "--ttl", "1h")
            .ok();

    StoredMessage message = stored().get(0);
    assertThat(id).isEqualTo(message.id() + "\n");
    assertThat(message.text()).isEqualTo("{\"é\": 1.10}");
    assertThat(message.contentType()).contains("application/json");
    assertThat(message.key()).contains("k");
    assertThat(message.headers()).containsEntry("region", "a=b");
    assertThat(message.ttl()).contains(Duration.ofHours(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"@pom.xml", "${sys:user.home}", "\"quoted\"", ""})
  void anArgumentIsNeverExpanded(String body) {
    cli.run("publish", name, body).ok();
    assertThat(bodies()).containsExactly(body);
  }

  @Test
  void aFileIsPublishedByteForByte() throws IOException {
    byte[] bytes = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF, 0, '\r', '\n', (byte) 0xFF};
    cli.run("publish", name, "--file", Files.write(folder.resolve("a.png"), bytes).toString()).ok();

    assertThat(stored().get(0).body()).isEqualTo(bytes);
    assertThat(stored().get(0).contentType()).contains("image/png");
  }

  @Test
  void aFileThatCouldBeOneMessageOrManyIsRefused() {
    assertThat(cli.run("publish", name, "--file", "a.ndjson").failure())
        .contains("one message or many");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[1]\n[2]\n",
        "[1]\n[2]",
        "\uFEFF[1]\r\n[2]\r\n",
        "\n[1]\r \t\r\r  [2]  \n\n",
        "\uFEFF[1]\n\uFEFF[2]\n"
      })
  void linesAsPeopleSaveThemGiveTheSameBodies(String input) {
    assertThat(cli.pipe(input, "publish", name).ok()).isEqualTo("Published 2 messages.\n");
    assertThat(bodies()).containsExactly("[1]", "[2]");
  }

  @Test
  void withoutATopicEachLineIsAMessageThatTheFlagsFillIn() {
    String input =
        """
        {"topic": "T", "body": "a", "key": 1.10, "headers": {"x": "own"}}
        {"topic": "T", "bodyBase64": "Yg=="}
        """;
    cli.pipe(input.replace("T", name), "publish", "--key", "k", "-H", "x=1", "-H", "y=2").ok();

    assertThat(
            stored().stream()
                .map(
                    m -> m.text() + " " + m.key().orElseThrow() + " " + new TreeMap<>(m.headers())))
        .containsExactly("a 1.10 {x=own, y=2}", "b k {x=1, y=2}");
  }

  @Test
  void aBadLineIsNamedAndTheRestCanFollowWithNothingDoubled() {
    assertThat(cli.pipe("[1]\r\n\r\n[2]\r\n[3,]\r\n[4]", "publish", name).failure())
        .contains("line 4: it is not valid JSON", "2 messages were published", "--from-line 4");
    cli.pipe("[1]\r\n\r\n[2]\r\n[3]\r\n[4]", "publish", name, "--from-line", "4").ok();

    assertThat(bodies()).containsExactly("[1]", "[2]", "[3]", "[4]");
  }

  @Test
  void aLineThatOnlyTheServerRefusesIsFoundInItsBatch() {
    String input = "[0]\n".repeat(40) + '"' + "x".repeat(10_001) + "\"\n" + "[1]\n".repeat(9);

    assertThat(cli.pipe(input, "publish", name).failure())
        .contains("line 41: ", "40 messages were");
    assertThat(bodies()).hasSize(40).containsOnly("[0]");
  }

  @Test
  void bytesThatAreNotUtf8AreBlamedOnTheirLine() {
    byte[] input = "[1]\n\"é\"\n".getBytes(StandardCharsets.ISO_8859_1);

    assertThat(cli.pipe(new ByteArrayInputStream(input), "publish", name).failure())
        .contains("line 2: it is not UTF-8", "1 message was published");
  }

  @Test
  void aLineWithoutEndIsRefusedAtTheLimit() {
    assertThat(
            cli.pipe(new ByteArrayInputStream(new byte[Limits.BATCH_BYTES + 1]), "publish", name)
                .failure())
        .contains("line 1: it is longer than 64 MiB", "Nothing was published");
  }

  @Test
  void anImportWithAnIdempotencyKeyCanBeRunTwice() {
    String[] command = {"publish", name, "--idempotency-key", "import", "--json"};
    cli.pipe("[1]\n[1]\n", command).ok();

    assertThat(cli.pipe("[1]\n[1]\n[3]\n", command).ok())
        .isEqualTo("{\"published\":1,\"duplicates\":2}\n");
  }

  @Test
  void aLineIsNotHeldBackForASlowWriter() throws Exception {
    PipedOutputStream writer = new PipedOutputStream();
    PipedInputStream in = new PipedInputStream(writer);
    CompletableFuture<Cli.Result> result =
        CompletableFuture.supplyAsync(() -> cli.pipe(in, "publish", name));
    try (writer) {
      writer.write("[1]\r\n[2".getBytes(UTF_8));
      writer.flush();
      await().atMost(Cli.PATIENCE).until(() -> bodies().equals(List.of("[1]")));
      writer.write(']');
    }
    assertThat(result.get().ok()).contains("2 messages");
  }

  @Test
  void manyLinesShowProgressAtATerminal() {
    Cli.Result result =
        cli.atTerminal(2).pipe("{\"a\": \"0123456789012345\"}\n".repeat(12_000), "publish", name);

    assertThat(result.ok()).isEqualTo("Published 12,000 messages.\n");
    assertThat(result.err()).contains("Publishing", "KiB");
  }

  @Test
  void aBatchWhoseAnswerIsLostIsReportedAsUnknownAndNotSentAgain() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    HttpServer silent =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    silent.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          requests.incrementAndGet();
          exchange.close();
        });
    silent.start();
    try {
      Cli lost = cli.with("ONWARD_URL", "http://127.0.0.1:" + silent.getAddress().getPort());
      assertThat(lost.pipe("[1]\n[2]\n", "publish", name).failure())
          .contains("Lines 1 to 2 may or may not");
      assertThat(requests).hasValue(1);
    } finally {
      silent.stop(0);
    }
  }
}
