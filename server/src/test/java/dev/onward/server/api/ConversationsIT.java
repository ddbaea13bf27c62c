package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Endpoint;
import dev.onward.server.Http;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ConversationsIT extends OnBothStores {
  private final String requests = "/v1/topics/" + name + "/requests";

  @Test
  void eachPulledDeliveryIsSettledOnItsOwn() {
    http.subscribe(name);
    List<String> ids = Stream.of("a", "b", "c").map(body -> http.publish(name, body)).toList();
    List<JsonNode> pulled = http.pull(name, 3);
    assertThat(pulled.get(0).propertyNames())
        .contains(
            "receipt", "id", "topic", "key", "attempt", "contentType", "headers", "bodyBase64");
    assertThat(http.settle(name, pulled.get(0), "'outcome': 'extend', 'after': '5m'"))
        .isEqualTo("applied");
    assertThat(http.settle(name, pulled.get(0), "'outcome': 'done'")).isEqualTo("applied");
    assertThat(http.settle(name, pulled.get(0), "'outcome': 'park'")).isEqualTo("stale");
    http.settle(name, pulled.get(1), "'outcome': 'park', 'error': 'no such customer'");
    http.settle(name, pulled.get(2), "'outcome': 'retry', 'after': '1ms'");
    assertThat(http.pull(name).toString()).contains(ids.get(2), "\"attempt\":2");
    http.awaitState(ids.get(0), "delivered");
    http.awaitState(ids.get(1), "parked");
    assertThat(
            http.post(subscription + "/settle", "{'items': [{'receipt': 'x', 'outcome': 'done'}]}")
                .is(200)
                .each("result"))
        .containsExactly("unknown");
    http.post(subscription + "/settle", "{'items': [{'receipt': 'x'}]}").isProblem(400, "outcome");
  }

  @Test
  void aRequestGetsItsReplyOrItsFailure() {
    http.subscribe(name);
    CompletableFuture<Http.Answer> good = http.start("POST", requests, Http.bytes("ping"));
    http.settle(
        name, http.pull(name), "'outcome': 'done', 'body': 'pong', 'contentType': 'text/x-reply'");
    assertThat(good.join().is(200).text()).isEqualTo("pong");
    assertThat(good.join().header("Content-Type")).isEqualTo("text/x-reply");

    CompletableFuture<Http.Answer> bad = http.start("POST", requests, Http.bytes("ping"));
    http.settle(name, http.pull(name), "'outcome': 'park', 'error': 'card declined'");
    assertThat(bad.join().isProblem(502, "card declined").header("Onward-Reply-Status"))
        .isEqualTo("failed");
  }

  @Test
  void afterTheTimeOutTheReplyCanBeFetched() {
    http.subscribe(name);
    String id = http.post(requests + "?timeout=20ms", "ping").is(202).text("/id");
    http.get("/v1/messages/" + id + "/reply").isProblem(404);
    http.settle(name, http.pull(name), "'outcome': 'done', 'bodyBase64': 'cG9uZw=='");
    Http.patiently()
        .untilAsserted(() ->
            assertThat(http.get("/v1/messages/" + id + "/reply").is(200).text()).isEqualTo("pong"));
  }

  @Test
  void aRequestThatSeveralMatchMustNameOne() {
    http.subscribe(name);
    http.put(subscription + "-audit", named("{'topics': ['NAME'], 'target': {'type': 'pull'}}"))
        .is(201);
    http.post(requests, "").isProblem(400, "subscription");
    http.post(requests + "?timeout=1ms&subscription=" + name, "").is(202);
  }

  @Test
  void aCallbackSettlesOnceAndRepeatsAreHarmless() throws Exception {
    try (Endpoint endpoint = new Endpoint(push -> 202)) {
      http.subscribe(name, endpoint, ", 'deferOn202': true");
      http.subscribe(name + "-replies");
      String id = http.publish(name, "job", "Onward-Reply-To", name + "-replies");
      Http callback = new Http(endpoint.next().header("Onward-Callback"), null);
      http.awaitState(id, "awaiting");
      callback.post("?outcom=park", "").isProblem(400, "outcom");
      callback.post("?outcome=retry", "printer jammed").is(204);
      assertThat(endpoint.next().header("Onward-Attempt")).isEqualTo("2");
      callback.post("", "result").is(204);
      http.awaitState(id, "delivered");
      callback.post("?outcome=park", "late").is(204);

      assertThat(http.get("/v1/messages/" + id).text()).contains("delivered", "printer jammed");
      JsonNode reply = http.pull(name + "-replies");
      assertThat(Http.body(reply)).isEqualTo("result");
      assertThat(reply.get("correlationId").asString()).isEqualTo(id);
      http.as(null).post("/v1/callbacks/unknown", "").isProblem(404);
    }
  }

  @Test
  void aCallbackMayArriveBeforeTheAnswerToItsPush() throws Exception {
    AtomicInteger early = new AtomicInteger();
    try (Endpoint endpoint =
        new Endpoint(push -> {
          early.set(new Http(push.header("Onward-Callback"), null).post("", "").status());
          return 202;
        })) {
      http.subscribe(name, endpoint, ", 'deferOn202': true");
      String id = http.publish(name, "job");
      endpoint.next();
      assertThat(early).hasValue(204);
      http.awaitState(id, "delivered");
    }
  }

  @Test
  void aDeferredDeliveryCanBeSettledByItsMessage() throws Exception {
    try (Endpoint endpoint = new Endpoint(push -> 202)) {
      http.subscribe(name, endpoint, ", 'deferOn202': true");
      String id = http.publish(name, "job");
      http.awaitState(id, "awaiting");
      http.post(
              subscription + "/settle",
              "{'items': [{'messageId': '" + id + "', 'outcome': 'done'}]}")
          .is(200);
      http.awaitState(id, "delivered");
    }
  }

  @Test
  void aGroupGivesOneResultWhenItsPartsFinish() {
    http.subscribe(name);
    http.subscribe(name + "-result");
    String group =
        "{'parts': [{'topic': 'NAME'}, {'topic': 'NAME'}], 'result': {'topic': 'NAME-result'}, 'deadline': '1h'}";
    Http.Answer accepted = http.post("/v1/groups", named(group)).is(202);
    http.pull(name, 2).forEach(part -> http.settle(name, part, "'outcome': 'done'"));
    assertThat(Http.body(http.pull(name + "-result")))
        .contains(accepted.text("/id"), "\"complete\":true")
        .contains(accepted.each("id"));
  }
}
