package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Http;
import dev.onward.server.TestServer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TokensIT extends OnBothStores {
  private Http holderOf(String scopes) {
    return http.as(
        http.post("/v1/tokens", named("{'name': 'NAME', 'scopes': [" + scopes + "]}"))
            .is(201)
            .text("/token"));
  }

  @Test
  void aPublishScopeCoversEveryRouteToATopic() {
    Http shop = holderOf("'publish:NAME.>'");
    for (String topic : List.of(name + ".a", "other")) {
      String ours = name + ".a";
      String item = "{'topic': '" + topic + "'}";
      String good = "{'topic': '" + ours + "'}";
      String event = "{'specversion': '1.0', 'source': 's', 'id': '1', 'type': '" + topic + "'}";
      Stream.of(
              shop.post("/v1/topics/" + topic + "/messages", ""),
              shop.post("/v1/topics/" + ours + "/messages", "", "Onward-Reply-To", topic),
              shop.post("/v1/topics/" + topic + "/requests?timeout=1ms", ""),
              shop.post("/v1/messages", "[" + good + "," + item + "]"),
              shop.post("/v1/messages", "{'topic': '" + ours + "', 'replyTo': '" + topic + "'}"),
              shop.post("/v1/events", event, "Content-Type", "application/cloudevents+json"),
              shop.post(
                  "/v1/events",
                  "[" + event + "]",
                  "Content-Type",
                  "application/cloudevents-batch+json"),
              shop.post(
                  "/v1/events",
                  "",
                  "ce-specversion",
                  "1.0",
                  "ce-source",
                  "s",
                  "ce-id",
                  "2",
                  "ce-type",
                  ours,
                  "Onward-Reply-To",
                  topic),
              shop.post(
                  "/v1/groups",
                  "{'parts': [" + item + "], 'result': " + good + ", 'deadline': '1h'}"),
              shop.post(
                  "/v1/groups",
                  "{'parts': [" + good + "], 'result': " + item + ", 'deadline': '1h'}"))
          .forEach(answer -> answer.is(topic.equals(ours) ? 202 : 403));
    }
    shop.get("/v1/messages/" + http.publish("other", "") + "/reply").isProblem(403);
    shop.get("/v1/messages/" + shop.publish(name + ".a", "") + "/reply").isProblem(404);
    shop.get("/v1/tail").isProblem(403, "read");
  }

  @Test
  void aConsumerReachesItsOwnSubscriptionAlone() {
    http.subscribe(name);
    http.subscribe(name + "-other");
    String id = http.publish(name + "-other", "x");
    JsonNode others = http.pull(name + "-other");
    Http consumer = holderOf("'consume:NAME'");
    consumer.post(subscription + "/pull", "").is(200);
    consumer.post(subscription + "-other/pull", "").isProblem(403, "consume:");
    assertThat(consumer.settle(name, others, "'outcome': 'done'")).isEqualTo("unknown");
    http.awaitState(id, "running");
  }

  @Test
  void everyRouteNeedsATokenAndAReaderChangesNothing() {
    Http reader = holderOf("'read'");
    for (OpenApiTest.Operation operation : OpenApiTest.documented(http)) {
      String path = operation.path().replaceAll("\\{\\w+}", name);
      Function<Http, Http.Answer> call =
          client -> client.send(operation.method(), path, new byte[0]);
      if (path.matches("/healthz|/readyz|/openapi.json|/v1/callbacks/.*")) {
        assertThat(call.apply(http.as(null)).status()).as(path).isIn(200, 404);
        continue;
      }
      assertThat(call.apply(http.as(null)).isProblem(401).header("WWW-Authenticate"))
          .isEqualTo("Bearer");
      call.apply(http.as("wrong")).isProblem(401);
      if (operation.method().equals("GET") && !path.matches("/v1/(tokens|backup)")) {
        assertThat(call.apply(reader).status()).as(path).isIn(200, 404);
      } else if (path.equals("/v1/sign-in-links")) {
        call.apply(reader).is(201);
      } else {
        call.apply(reader).isProblem(403);
      }
    }
  }

  @Test
  void deletingATokenEndsItsLongPolls() {
    http.subscribe(name);
    Http consumer = holderOf(named("'consume:NAME'"));
    var poll = consumer.start("POST", subscription + "/pull", Http.bytes("{'wait': '1h'}"));
    consumer.post(subscription + "/pull", "{'wait': '100ms'}").is(200);
    http.delete("/v1/tokens/" + name).is(204);
    poll.join().isProblem(401);
  }

  @Test
  void aTokenIsStoredHashedActsUnderItsNameAndCanBeRevoked() {
    Http operator = holderOf("'admin'");
    assertThat(TestServer.shared(kind).server().onward().registry("tokens").all().toString())
        .contains(name)
        .doesNotContain(operator.token());
    assertThat(http.get("/v1/tokens").is(200).text())
        .contains(name)
        .doesNotContain(operator.token(), "hash");
    http.subscribe(name);
    operator.post(subscription + "/pause", "").is(200);
    assertThat(http.get("/v1/actions?limit=1").each("actor")).containsExactly(name);
    http.post("/v1/tokens", named("{'name': 'NAME', 'scopes': ['read']}")).isProblem(409);
    http.post("/v1/tokens", "{'name': 'x', 'scopes': ['write']}").isProblem(400, "scopes");
    http.delete("/v1/tokens/" + name).is(204);
    operator.get("/v1/status").isProblem(401);
  }
}
