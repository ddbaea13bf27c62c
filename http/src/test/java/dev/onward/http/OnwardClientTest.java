package dev.onward.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Message;
import dev.onward.Published;
import dev.onward.UnavailableException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client behind a gateway that misbehaves. The server module tests it with the real server. */
class OnwardClientTest {
  private static final Message MESSAGE = Message.to("a").text("x");

  @AutoClose final Receiver gateway = new Receiver();

  @AutoClose
  final OnwardClient client = OnwardClient.builder(gateway.url("/onward/")).token("t\r\n").build();

  @Test
  void aPublishIsRepeatedUnchangedWhileTheServerIsUnavailable() {
    gateway.onRequest(seen ->
        seen.answer(
            gateway.all.size() < 3 ? 503 : 202,
            "{\"items\": [{\"id\": \"m\", \"duplicate\": true}]}"));

    assertThat(client.publish(MESSAGE)).isEqualTo(new Published("m", false));
    assertThat(gateway.all.stream().map(Receiver.Seen::text).distinct())
        .singleElement()
        .asString()
        .contains("idempotencyKey");
    assertThat(gateway.all.get(2).request().uri()).isEqualTo("/onward/v1/messages");
  }

  @Test
  void aSuccessThatIsNotOnwardsIsNoAcknowledgement() {
    gateway.answer(200, "<html>Sign in to use this network</html>");
    assertThatThrownBy(() -> client.publish(MESSAGE))
        .hasMessageContaining("did not answer as Onward does");
    assertThatThrownBy(() -> client.request(MESSAGE, Duration.ofSeconds(1)))
        .hasMessageContaining("did not answer as Onward does");
  }

  @Test
  void aGatewaysOwn502IsNotAFailedReply() {
    gateway.onRequest(seen -> seen.answer(gateway.all.size() == 1 ? 502 : 202, "{\"id\": \"m\"}"));
    assertThat(client.request(MESSAGE, Duration.ofSeconds(1)))
        .isEqualTo(new OnwardClient.Answer("m", Optional.empty()));
  }

  @Test
  void aCallThatIsNotSafeToRepeatIsSentOnce() {
    gateway.answer(503, "{\"detail\": \"busy\"}");
    assertThatThrownBy(() -> client.call("POST", "/v1/parked/retry", null))
        .isInstanceOf(UnavailableException.class)
        .hasMessage("busy");
    assertThat(gateway.all).hasSize(1);
  }

  @Test
  void aTryThatHangsTimesOut() {
    gateway.onRequest(seen -> {});
    try (OnwardClient hasty =
        OnwardClient.builder(gateway.url(""))
            .timeout(Duration.ofMillis(50))
            .retryFor(Duration.ZERO)
            .build()) {
      assertThatThrownBy(() -> hasty.publish(MESSAGE))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("timed out after 50ms");
    }
  }

  @Test
  void aFullQueueRefusesAndNothingOvertakesAPublishThatFailed() throws Exception {
    gateway.onRequest(seen -> {});
    CompletableFuture<Published> first = client.publishAsync(MESSAGE);
    Receiver.Seen held = gateway.next();
    Message big = MESSAGE.text("x".repeat(1 << 20));
    List<CompletableFuture<Published>> behind =
        Stream.generate(() -> client.publishAsync(big)).limit(63).toList();

    assertThatThrownBy(client.publishAsync(big)::join)
        .hasMessageContaining("64 MiB of publishes are waiting");
    held.answer(401, "");
    assertThatThrownBy(first::join).hasCauseInstanceOf(RefusedException.class);
    behind.forEach(
        each -> assertThatThrownBy(each::join).hasCauseInstanceOf(RefusedException.class));
    assertThat(gateway.all).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 413})
  void refusalWithRetryAfterIsRetried(int status) {
    gateway.onRequest(seen ->
        seen.answer(
            gateway.all.size() == 1 ? status : 202,
            "{\"items\": [{\"id\": \"m\"}]}",
            "Retry-After",
            "0.01"));
    assertThat(client.publish(MESSAGE).id()).isEqualTo("m");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1/messages/m/body", "/v1/parked/1-2/body"})
  void storedBodyIsNotDecompressed(String path) throws Exception {
    String compressed = Compression.gzip("order");
    String response = RawEndpoint.formatResponse(200, compressed, "Content-Encoding: gzip");
    try (RawEndpoint server = new RawEndpoint(request -> request.write(response));
        OnwardClient direct = OnwardClient.builder(server.getUrl()).build()) {
      Response stored = direct.send("GET", path, Map.of(), new byte[0]);
      assertThat(stored.body()).isEqualTo(compressed.getBytes(StandardCharsets.ISO_8859_1));
      assertThat(stored.header("Content-Encoding")).contains("gzip");
    }
  }

  @Test
  void pulledHeadersKeepTheirCaseAndMatchWithoutIt() {
    gateway.answer(200, "{\"items\": [{\"headers\": {\"__TypeId__\": \"x\"}}]}");
    Pulled pulled = client.pull("billing", 1, Duration.ZERO).getFirst();
    assertThat(List.copyOf(pulled.headers().keySet())).containsExactly("__TypeId__");
    assertThat(pulled.headers().get("__typeid__")).isEqualTo("x");
  }
}
