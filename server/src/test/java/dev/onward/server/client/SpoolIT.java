package dev.onward.server.client;

import static dev.onward.server.client.RemoteServer.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Published;
import dev.onward.StoredMessage;
import dev.onward.UnavailableException;
import dev.onward.http.OnwardClient;
import dev.onward.http.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolIT {
  @AutoClose final RemoteServer server = new RemoteServer();
  @AutoClose final OnwardClient client = server.client().build();
  @TempDir Path folder;

  @Test
  void publishesOfflineSurvivesARestartAndCatchesUpInKeyOrderWithoutDuplicates() {
    server.goOffline();
    List<Message> messages =
        IntStream.range(0, 900)
            .mapToObj(i -> Message.to("reading").key("k" + i % 7).text("" + i))
            .toList();
    List<Published> published = new ArrayList<>();
    try (Spool spool = open()) {
      published.addAll(spool.publish(messages.subList(0, 600)));
      await().atMost(PATIENCE).until(() -> spool.status().lastError() != null);
    }

    try (Spool spool = open()) {
      published.addAll(spool.publish(messages.subList(600, 900)));
      assertThat(spool.waiting()).isEqualTo(900);
      server.loseNextAcknowledgement();
      server.goOnline();
      drain(spool);
    }

    assertThat(server.lostOne).isTrue();
    List<StoredMessage> stored = server.stored("reading");
    assertThat(stored)
        .map(StoredMessage::id)
        .containsExactlyInAnyOrderElementsOf(published.stream().map(Published::id).toList());
    stored.stream()
        .collect(Collectors.groupingBy(StoredMessage::key))
        .forEach((key, ofKey) ->
            assertThat(ofKey)
                .isSortedAccordingTo(Comparator.comparing(each -> Integer.valueOf(each.text()))));
  }

  @Test
  void aMessageThatTheServerRefusesIsParkedAloneAndCanBeRepaired() {
    Message message = Message.to("reading").key("k");
    client.publish(message.idempotencyKey("used").text("first"));
    try (Spool spool = open()) {
      spool.publish(
          List.of(
              message.text("a"),
              message.text("x".repeat(RemoteServer.MAX_BODY + 1)),
              message.text("b"),
              message.idempotencyKey("used").text("second"),
              message.text("c")));
      drain(spool);
      assertThat(server.bodies("reading")).containsExactly("first", "a", "b", "c");

      List<Parked> parked = spool.parked().search(ParkedFilter.ALL, 10, null).items();
      assertThat(parked)
          .extracting(Parked::reason)
          .containsExactly(Parked.Reason.REJECTED, Parked.Reason.REJECTED);
      parked.forEach(
          each -> spool.parked().retry(each.id(), Parked.Edit.ofBody("fixed".getBytes(UTF_8))));
      drain(spool);
      assertThat(server.bodies("reading")).hasSize(6).endsWith("fixed", "fixed");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403})
  void aGatewayThatRefusesEverythingParksNothing(int status) throws IOException {
    HttpServer gateway =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(status, -1);
          }
        });
    gateway.start();
    String url = "http://127.0.0.1:" + gateway.getAddress().getPort();
    try (OnwardClient blocked = OnwardClient.builder(url).build();
        Spool spool = Spool.open(blocked, folder.resolve("spool.db"), 1 << 20)) {
      spool.publish(Message.to("reading"));
      await().atMost(PATIENCE).until(() -> spool.status().lastError() != null);
      assertThat(spool.status().lastError()).contains("answered " + status);
      assertThat(spool.waiting()).isOne();
    } finally {
      gateway.stop(0);
    }
  }

  @Test
  void aWrongTokenParksNothing() {
    try (OnwardClient stranger = server.client().token("wrong").build();
        Spool spool = Spool.open(stranger, folder.resolve("spool.db"), 1 << 20)) {
      spool.publish(Message.to("reading"));
      await().atMost(PATIENCE).until(() -> spool.status().lastError() != null);
      assertThat(spool.status().lastError()).contains("token");
      assertThat(spool.waiting()).isOne();
    }
  }

  @Test
  void aFullSpoolRefusesAcrossRestartsUntilItHasForwarded() {
    // A message whose attempt has failed takes room twice for a moment.
    server.hang(true);
    Message big = Message.to("reading").bytes(new byte[50_000]);
    AtomicInteger accepted = new AtomicInteger();
    try (Spool spool = open()) {
      assertThatThrownBy(
              () -> {
                for (; accepted.get() < 100; accepted.incrementAndGet()) {
                  spool.publish(big);
                }
              })
          .isInstanceOf(UnavailableException.class)
          .hasMessageContainingAll("is full", "spool.db");
      assertThat(accepted).hasValueBetween(30, 42);
    }
    server.goOffline();
    server.hang(false);

    try (Spool spool = open()) {
      assertThatThrownBy(() -> spool.publish(List.of(big, big, big)))
          .hasMessageContaining("is full");
      server.goOnline();
      drain(spool);
      assertThat(server.stored("reading")).hasSize(accepted.get());
      await()
          .atMost(PATIENCE)
          .ignoreException(UnavailableException.class)
          .until(() -> spool.publish(List.of(big, big, big)).size() == 3);
    }
  }

  @Test
  void aDelayedMessageIsForwardedAtOnceAndKeepsItsTimes() {
    Instant start = Instant.now();
    try (Spool spool = open()) {
      spool.publish(
          Message.to("reading")
              .header("a", "b")
              .delay(Duration.ofHours(1))
              .ttl(Duration.ofHours(2))
              .replyTo("answers"));
      drain(spool);
    }

    StoredMessage stored = server.stored("reading").get(0);
    assertThat(stored.dueAt())
        .isBetween(start.plusSeconds(3_599), Instant.now().plusSeconds(3_601));
    assertThat(stored.ttl()).contains(Duration.ofHours(2));
    assertThat(stored.replyTo()).contains("answers");
    assertThat(stored.headers()).isEqualTo(Map.of("a", "b"));
  }

  @Test
  void aMessageWhoseTimeRunsOutOfflineIsParkedInTheSpool() {
    server.goOffline();
    try (Spool spool = open()) {
      spool.publish(Message.to("reading").ttl(Duration.ofMillis(50)));
      drain(spool);
      assertThat(spool.parked().count(ParkedFilter.ALL.reason(Parked.Reason.EXPIRED))).isOne();
    }
  }

  @Test
  void spoolsAsTheManualShows() {
    Path file = folder.resolve("a #1?.db");
    try (Spool spool = Spool.open(client, file, 500L << 20)) {
      spool.publish(Message.to("meter.read").key("meter-7").text("1042.5"));
    }
    try (Spool spool = Spool.open(client, file, 500L << 20)) {
      drain(spool);
    }
    assertThat(server.bodies("meter.read")).containsExactly("1042.5");
  }

  @Test
  void headerNamesKeepTheirCase() {
    Map<String, String> headers = Map.of("__TypeId__", "a", "Onward-Spool", "b");
    try (Spool spool = open()) {
      spool.publish(Message.to("reading").headers(headers));
      drain(spool);
    }
    assertThat(Map.copyOf(server.stored("reading").getFirst().headers())).isEqualTo(headers);
  }

  /** The file holds one retrying, two waiting and one expired message. */
  @Test
  void fileOfFirstReleaseOpensAndForwards() throws IOException {
    try (InputStream file =
        new GZIPInputStream(SpoolIT.class.getResourceAsStream("spool-0.1.0.db.gz"))) {
      Files.copy(file, folder.resolve("spool.db"));
    }
    try (Spool spool = open()) {
      drain(spool);
      assertThat(spool.parked().count(ParkedFilter.ALL.reason(Parked.Reason.EXPIRED))).isOne();
    }

    List<StoredMessage> stored = server.stored("reading");
    assertThat(stored)
        .extracting(StoredMessage::id, StoredMessage::text)
        .containsExactly(
            tuple("a1e67b67-5ab6-83f1-bcee-1a696e2eddce", "first"),
            tuple("3bca2e68-cafb-8889-ab15-3abc54ed8c75", "second"),
            tuple("22f274e7-0cb5-89ad-b841-f30f04e9319e", "third"));
    assertThat(stored.get(0).headers()).isEqualTo(Map.of("region", "eu"));
    assertThat(stored.get(1).replyTo()).contains("answers");
  }

  private Spool open() {
    return Spool.open(client, folder.resolve("spool.db"), 2 << 20);
  }

  private static void drain(Spool spool) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(spool.waiting()).as("%s", spool.status()).isZero());
  }
}
