package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Endpoint;
import dev.onward.server.Http;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SubscriptionsIT extends OnBothStores {
  private static final String DEFINITION =
      "{'topics': ['NAME'], 'target': {'type': 'http', 'url': 'http://%s:1/hook', 'headers': {'X-Key': 'hidden-value'}}}";

  @Test
  void aSecretIsShownOnlyWhenItIsMade() {
    Http.Answer created = http.put(subscription, named(DEFINITION).formatted("127.0.0.1")).is(201);
    String secret = created.text("/target/secrets/0");
    assertThat(secret).startsWith("whsec_");
    Http.Answer read = http.get(subscription).is(200);
    Stream.of(
            read,
            http.get("/v1/subscriptions?limit=1000").is(200),
            http.put(subscription, read.text()).is(200),
            http.put(subscription, named(DEFINITION).formatted("127.0.0.1")).is(200))
        .forEach(answer ->
            assertThat(answer.text()).contains(name).doesNotContain(secret, "hidden-value"));
    Http.Answer moved = http.put(subscription, named(DEFINITION).formatted("localhost")).is(200);
    assertThat(moved.text("/target/secrets/0")).startsWith("whsec_").isNotEqualTo(secret);
  }

  @Test
  void aMistakeInADefinitionIsNamed() {
    http.put(subscription, "{'topics': ['a'], 'target': {'type': 'pull'}, 'retires': 1}")
        .isProblem(400, "retires");
    http.put(subscription, "{'topics': ['a'], 'target': {'type': 'pull'}, 'timeout': 5}")
        .isProblem(400, "timeout", "unit");
    http.put(subscription, "{'topics': ['a']}").isProblem(400, "target");
    http.put(subscription, "{'target': {'type': 'pull'}}").isProblem(400, "topics");
    http.get(subscription).isProblem(404, name);
    http.post(subscription + "/pull", "").isProblem(404, name);
  }

  @Test
  void aPausedSubscriptionKeepsItsBacklogAndIsDeletedOnlyByForce() {
    http.subscribe(name);
    assertThat(http.post(subscription + "/pause", "").is(200).text("/status/paused"))
        .isEqualTo("true");
    http.publish(name, "kept");
    assertThat(http.post(subscription + "/pull", "{'wait': '50ms'}").is(200).items()).isEmpty();
    assertThat(http.get(subscription).text("/status/counts/waiting")).isEqualTo("1");
    http.delete(subscription).isProblem(409);
    http.post(subscription + "/resume", "{}").is(200);
    assertThat(Http.body(http.pull(name))).isEqualTo("kept");
    http.delete(subscription + "?force=true").is(204);
    http.delete(subscription).isProblem(404);
  }

  @Test
  void aReplayKeepsTheIdempotencyKeyUnlessAskedForANewOne() throws Exception {
    try (Endpoint endpoint = new Endpoint(push -> 200)) {
      http.subscribe(name, endpoint, "");
      String id = http.publish(name, "{'b':1, 'a':2}");
      Endpoint.Push first = endpoint.next();
      for (boolean newKey : List.of(false, true)) {
        http.awaitState(id, "delivered");
        String range = "{'since': '2020-01-01T00:00:00Z', 'newKey': " + newKey + "}";
        assertThat(http.post(subscription + "/replay", range).is(200).text("/count"))
            .isEqualTo("1");
        Endpoint.Push again = endpoint.next();
        assertThat(again.body()).isEqualTo(first.body());
        assertThat(again.header("Idempotency-Key").equals("\"" + id + "\"")).isEqualTo(!newKey);
      }
      http.post(subscription + "/replay", "{}").isProblem(400, "since");
    }
  }

  @Test
  void threeFailedAttemptsAreListedAndThenParked() throws Exception {
    try (Endpoint endpoint = new Endpoint(push -> 500)) {
      http.subscribe(name, endpoint, "");
      String id = http.publish(name, "x");
      http.awaitState(id, "parked");
      assertThat(endpoint.waiting()).isEqualTo(3);
      assertThat(http.get("/v1/messages/" + id).json().at("/deliveries/0/attempts").values())
          .hasSize(3)
          .allSatisfy(attempt -> {
            assertThat(attempt.propertyNames()).contains("at", "durationMs", "error");
            assertThat(attempt.toString()).contains("\"outcome\":\"retry\"", "\"status\":500");
          });
    }
  }

  @Test
  void listsArePagedByCursor() {
    List<String> names = List.of(name + "-a", name + "-b", name + "-c");
    names.forEach(http::subscribe);
    List<String> seen = new ArrayList<>();
    for (String after = ""; !after.equals("null"); ) {
      Http.Answer page = http.get("/v1/subscriptions?limit=2&after=" + after).is(200);
      assertThat(page.items()).hasSizeLessThan(3);
      seen.addAll(page.each("name"));
      after = page.json().required("next").stringValueOpt().orElse("null");
    }
    assertThat(seen).containsSequence(names).doesNotHaveDuplicates();
    http.get("/v1/subscriptions?limit=0").isProblem(400, "limit");
  }

  @Test
  void aSourceIsSavedWithItsPasswordMasked() {
    String source = "/v1/sources/" + name;
    String definition =
        "{'type': 'outbox', 'url': 'jdbc:postgresql://127.0.0.1:1/none?user=u&password=hidden-value'}";
    assertThat(http.put(source, definition).is(201).text()).doesNotContain("hidden-value");
    http.put(source, http.get(source).is(200).text().replace("'", "")).is(200);
    assertThat(http.get("/v1/sources").is(200).text())
        .contains(name)
        .doesNotContain("hidden-value");
    http.put(source, "{'type': 'pigeon'}").isProblem(400, "type");
    http.delete(source).is(204);
    http.get(source).isProblem(404);
  }
}
