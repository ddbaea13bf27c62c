package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Endpoint;
import dev.onward.server.Http;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Extending, cancelling, replaying and tailing, as a client of the API sees them. */
class DeliveryControlIT extends OnBothStores {
  @Test
  void appliesExtensionThatPrecedesTheTargetsResponse() throws Exception {
    try (Endpoint endpoint =
        new Endpoint(push -> {
          new Http(push.header("Onward-Callback"), null)
              .post("?outcome=extend&after=6h", "")
              .is(204);
          return 202;
        })) {
      http.subscribe(name, endpoint, ", 'deferOn202': true");
      Instant start = Instant.now();
      String id = http.publish(name, "x");
      endpoint.next();

      http.awaitState(id, "awaiting");
      assertThat(Instant.parse(http.get("/v1/messages/" + id).text("/deliveries/0/nextAttemptAt")))
          .isAfter(start.plus(Duration.ofHours(5)));
    }
  }

  @Test
  void tailAppliesTopicFilterBeforeLimit() {
    String id = http.publish(name, "needle");
    http.post("/v1/messages", named("{'topic': 'NAME.hay'}\n").repeat(300)).is(202);

    assertThat(http.get("/v1/tail?topic=" + name).is(200).each("id")).containsExactly(id);
  }

  @Test
  void cancelDuringAnAttemptPreventsRetries() throws Exception {
    CompletableFuture<Void> attemptStarted = new CompletableFuture<>();
    CompletableFuture<Integer> responseStatus = new CompletableFuture<>();
    try (Endpoint endpoint =
        new Endpoint(_ -> {
          attemptStarted.complete(null);
          return responseStatus.join();
        })) {
      http.subscribe(name, endpoint, "");
      String id = http.publish(name, "x");
      attemptStarted.get(1, TimeUnit.MINUTES);

      try {
        http.delete("/v1/messages/" + id).is(200);
      } finally {
        responseStatus.complete(500);
      }

      assertThat(http.get("/v1/messages/" + id + "/actions").each("action"))
          .contains("message.cancelRequested");
      http.awaitState(id, "cancelled");
      endpoint.next();
      assertThat(endpoint.waiting()).isZero();
    }
  }

  @Test
  void replaySkipsCancelledAndUnfinishedMessagesAndSendsEdits() {
    http.subscribe(name);
    http.publish(name, "unedited");
    http.settle(name, http.pull(name), "'outcome': 'park'");
    String parkedId = http.get("/v1/parked?subscription=" + name).text("/items/0/id");
    http.post("/v1/parked/" + parkedId + "/retry?replace=true", "edited").is(202);
    http.settle(name, http.pull(name), "'outcome': 'done'");
    http.delete("/v1/messages/" + http.publish(name, "cancelled")).is(200);
    http.publish(name, "waiting");

    Http.Answer replay = http.post(subscription + "/replay", "{'since': '2020-01-01T00:00:00Z'}");

    assertThat(replay.is(200).text("/count")).isEqualTo("1");
    assertThat(http.pull(name, 2).stream().map(Http::body))
        .containsExactlyInAnyOrder("edited", "waiting");
    assertThat(http.post(subscription + "/pull", "").items()).isEmpty();
  }
}
