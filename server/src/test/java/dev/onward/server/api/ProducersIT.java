package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.server.Http;
import dev.onward.server.TestServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProducersIT {
  private static final String MESSAGES = "/v1/topics/a/messages";

  @AutoClose
  final TestServer server =
      new TestServer(
          settings -> settings.retention(Duration.ofSeconds(1)).dropUnrouted(List.of("a")));

  private final Http http = server.http();

  @Test
  void retainsKeysPastTheRetentionUntilTheyAreReleased() {
    Http publisher = http.as(createToken("publish:a"));
    publisher.publish("a", "", "Idempotency-Key", "single", "Onward-Producer", "till/7");
    publisher
        .post(
            "/v1/messages",
            "{'topic': 'a', 'idempotencyKey': 'batch'}",
            "Onward-Producer",
            "till%2F7")
        .is(202);
    server
        .server()
        .onward()
        .producer("source/x")
        .publishAsync(List.of(Message.to("a").idempotencyKey("source")))
        .join();
    publisher.delete("/v1/producers/source%2Fx").is(204);
    publisher.publish("a", "", "Idempotency-Key", "ordinary");

    Http.patiently().until(() -> !isDuplicate("ordinary"));
    assertThat(List.of("single", "batch", "source")).allMatch(this::isDuplicate);

    publisher.delete("/v1/producers/till%2F7").is(204);
    Http.patiently().until(() -> !isDuplicate("single"));
    Http.patiently().until(() -> !isDuplicate("batch"));
    assertThat(isDuplicate("source")).isTrue();
  }

  @Test
  void refusesInvalidUse() {
    http.as(createToken("read")).delete("/v1/producers/a").isProblem(403, "publish");
    http.post(MESSAGES, "", "Onward-Producer", "p".repeat(250)).is(202);
    http.post(MESSAGES, "", "Onward-Producer", "p".repeat(251))
        .isProblem(400, "Onward-Producer", "250");
    http.post("/v1/messages", "{'topic': 'a'}", "Onward-Producer", "")
        .isProblem(400, "Onward-Producer", "empty");
    http.post("/v1/messages", "{'topic': 'a'}", "Onward-Producer", "a", "Onward-Producer", "b")
        .isProblem(400, "twice");
    http.post("/v1/topics/a/requests", "", "Onward-Producer", "a")
        .isProblem(400, "Onward-Producer");
    http.post("/v1/groups", "{}", "Onward-Producer", "a").isProblem(400, "Onward-Producer");
  }

  private String createToken(String scope) {
    return http.post("/v1/tokens", "{'name': 'client', 'scopes': ['" + scope + "']}")
        .text("/token");
  }

  private boolean isDuplicate(String idempotencyKey) {
    return http.post(MESSAGES, "", "Idempotency-Key", idempotencyKey)
        .is(202)
        .json()
        .get("duplicate")
        .asBoolean();
  }
}
