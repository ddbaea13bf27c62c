package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Endpoint;
import dev.onward.server.Http;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PublishingTest extends OnBothStores {
  @Test
  void anyBodyIsKeptByteForByteAndNeverServedAsAPage() {
    byte[] bytes = {0, -1, '&', '=', '%', '\r', '\n', -61};
    for (String type :
        List.of(
            "application/x-www-form-urlencoded", "multipart/form-data; boundary=x", "text/html")) {
      String id = http.send("POST", messages, bytes, "Content-Type", type).is(202).text("/id");
      Http.Answer stored = http.get("/v1/messages/" + id + "/body").is(200);
      assertThat(stored.response().body()).isEqualTo(bytes);
      assertThat(stored.header("Content-Type")).isEqualTo(type);
      assertThat(stored.header("Content-Security-Policy")).contains("sandbox");
    }
  }

  @Test
  void headersDescribeTheMessage() {
    String trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    String id =
        http.publish(
            name,
            "x",
            "onward-key",
            "k1",
            "Onward-Deliver-At",
            "2999-01-01T01:00:00+01:00",
            "Onward-Ttl",
            "PT90M",
            "Onward-Reply-To",
            "answers",
            "Onward-Header-Region",
            "eu",
            "traceparent",
            trace);
    assertThat(http.get("/v1/messages/" + id).is(200).text())
        .contains(
            "\"key\":\"k1\"",
            "\"dueAt\":\"2999-01-01T00:00:00Z\"",
            "\"ttl\":\"1h30m\"",
            "\"replyTo\":\"answers\"",
            "{\"Region\":\"eu\",\"traceparent\":\"" + trace + "\"}");
  }

  @Test
  void aHeaderValueIsDecodedOnceAndEncodedOnceAndTheBodyIsUntouched() throws Exception {
    try (Endpoint endpoint = new Endpoint(push -> 200)) {
      http.subscribe(name, endpoint, "");
      String id =
          http.publish(
              name, "{'z' : 1,  'a':2.50}", "Onward-Header-Price", "Euro%20%E2%82%AC%20100%25");
      Endpoint.Push push = endpoint.next();
      assertThat(push.header("Onward-Header-price")).isEqualTo("Euro%20%E2%82%AC%20100%25");
      assertThat(push.text()).isEqualTo("{\"z\" : 1,  \"a\":2.50}");
      assertThat(http.get("/v1/messages/" + id).text("/headers/Price")).isEqualTo("Euro € 100%");
    }
  }

  @Test
  void fiftyPublishesAtOnceWithOneKeyMakeOneMessage() {
    List<Http.Answer> answers =
        IntStream.range(0, 50)
            .mapToObj(i ->
                http.start(
                    "POST",
                    messages,
                    Http.bytes("x"),
                    "Idempotency-Key",
                    i % 2 == 0 ? "k" : "\"k\""))
            .toList()
            .stream()
            .map(answer -> answer.join().is(202))
            .toList();
    assertThat(answers.stream().map(answer -> answer.text("/id")).distinct()).hasSize(1);
    assertThat(answers).filteredOn(answer -> answer.text("/duplicate").equals("false")).hasSize(1);
    http.post(messages, "another", "Idempotency-Key", "k").isProblem(422);
  }

  @Test
  void aBodyAtTheLimitIsTakenAndOneByteMoreIsNot() {
    http.send("POST", messages, new byte[1 << 20]).is(202);
    http.send("POST", messages, new byte[(1 << 20) + 1]).isProblem(413, "--max-body");
    http.post("/v1/messages", "{'topic': 'a', 'body': '" + "x".repeat((1 << 20) + 1) + "'}")
        .isProblem(413);
  }

  @Test
  void aMistakeIsRefusedByName() {
    http.post(messages, "", "Onward-Delay", "5").isProblem(400, "Onward-Delay", "5s");
    http.post(messages, "", "Onward-Dealy", "5s").isProblem(400, "Onward-Dealy", "Onward-Delay");
    http.post(messages, "", "Onward-Key", "a", "Onward-Key", "b").isProblem(400, "twice");
    http.post(messages, "", "Onward-Key", "k".repeat(256)).isProblem(400, "Onward-Key", "255");
    http.post(messages, "", "Onward-Header-A", "%FF").isProblem(400, "UTF-8");
    http.post(messages, "", "Onward-Header-A", "a".repeat(65_537)).isProblem(400, "64 KiB");

    http.post(messages + "?delay=5s", "").isProblem(400, "delay");
    for (String topic : List.of("a..b", "a.*", "a%20b", "a%00", "%FF", "onward.parked")) {
      http.post("/v1/topics/" + topic + "/messages", "").isProblem(400, "topic");
    }
    assertThat(http.get(messages).isProblem(405).header("Allow")).isEqualTo("POST");
    http.get("/v1/nothing").isProblem(404);
  }

  @Test
  void aBatchIsAnArrayOrNdjsonAsPeopleSaveIt() {
    http.subscribe(name);
    String first = named("{'topic': 'NAME', 'body': 'é', 'key': 1.10}");
    String second = named("{'topic': 'NAME', 'bodyBase64': 'dHdv', 'headers': {'A': 'b'}}");
    for (String batch :
        List.of(
            "[" + first + ",\n" + second + "]",
            "\uFEFF" + first + "\r\n\r\n" + second + "\r\n\r\n")) {
      List<String> ids = http.post("/v1/messages", batch).is(202).each("id");
      List<JsonNode> pulled = http.pull(name, 2);
      assertThat(pulled).extracting(item -> item.get("id").asString()).isEqualTo(ids);
      assertThat(pulled).extracting(Http::body).containsExactly("é", "two");
      assertThat(pulled.get(0).get("key").asString()).isEqualTo("1.10");
    }
    assertThat(http.post("/v1/messages", "[]").is(202).items()).isEmpty();
  }

  @Test
  void aBatchWithOneBadItemStoresNothingAndSaysWhich() {
    String good = named("{'topic': 'NAME'}");
    http.post("/v1/messages", good + "\n\n{'topic': 'a', 'dealy': '1s'}")
        .isProblem(400, "line 3", "dealy");
    http.post("/v1/messages", "[" + good + ", {}]").isProblem(400, "item 2", "topic");
    http.post("/v1/messages", good + "\n{'topic': ").isProblem(400, "line 2");
    http.post("/v1/messages", good + "\n{'topic': 'onward.a'}").isProblem(400, "item 2", "own");
    http.post("/v1/messages", good + "\n{'topic': 'a', 'body': '" + "x".repeat(2 << 20) + "'}")
        .isProblem(413, "item 2");
    http.post("/v1/messages", "[" + good + "] []").isProblem(400);
    http.post("/v1/messages", "{'topic': 'a', 'topic': 'b'}").isProblem(400, "topic");
    http.post("/v1/messages", good, "Idempotency-Key", "k").isProblem(400, "each item");
    http.post("/v1/messages", (good + "\n").repeat(10_001)).isProblem(413, "10000");
    assertThat(http.get("/v1/tail?topic=" + name).is(200).items()).isEmpty();
  }

  @Test
  void aDelayedMessageCanBeCancelled() {
    http.subscribe(name);
    String id = http.publish(name, "x", "Onward-Delay", "1h");
    http.awaitState(id, "scheduled");
    assertThat(http.delete("/v1/messages/" + id).is(200).text("/cancelled")).isEqualTo("1");
    http.awaitState(id, "cancelled");
    http.delete("/v1/messages/unknown").isProblem(404);
  }

  @Test
  void storesContentEncodingWithTheBody() throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(compressed)) {
      gzip.write(Http.bytes("{'id': 7}"));
    }
    byte[] body = compressed.toByteArray();
    for (String[] headers :
        List.of(
            new String[] {"Content-Encoding", "gzip"},
            new String[] {"Content-Encoding", "identity", "Content-Encoding", "gzip"},
            new String[] {"Content-Encoding", "gzip", "Onward-Header-Content-Encoding", "gzip"})) {
      String path =
          "/v1/messages/" + http.send("POST", messages, body, headers).is(202).text("/id");
      assertThat(http.get(path).json().get("headers").valueStream().map(JsonNode::asString))
          .containsExactly("gzip");
      Http.Answer stored = http.get(path + "/body");
      assertThat(stored.response().body()).isEqualTo(body);
      assertThat(stored.header("Content-Encoding")).isEqualTo("gzip");
    }
    http.send(
            "POST",
            messages,
            body,
            "Content-Encoding",
            "gzip",
            "Onward-Header-Content-Encoding",
            "br")
        .isProblem(400, "Content-Encoding");
  }

  @Test
  void refusesContentEncodingOfBodiesThatAreNotPublishedAsIs() {
    for (String path : List.of("/v1/messages", "/v1/groups", "/v1/events", "/v1/callbacks/a")) {
      http.post(
              path,
              "{}",
              "Content-Type",
              "application/cloudevents+json",
              "Content-Encoding",
              "identity",
              "Content-Encoding",
              "gzip")
          .isProblem(415, "Content-Encoding");
    }
  }

  @Test
  void acceptsThePushOfAnotherServer() {
    http.publish(name, "x", "Onward-Message-Id", "01", "Onward-Topic", name, "Onward-Attempt", "1");
  }

  @Test
  void replyDoesNotInheritContentEncodingOfItsRequest() {
    http.subscribe(name);
    CompletableFuture<Http.Answer> response =
        http.start(
            "POST",
            "/v1/topics/" + name + "/requests",
            new byte[] {31, -117},
            "Content-Encoding",
            "gzip");

    http.settle(name, http.pull(name), "'outcome': 'done', 'body': 'plain'");

    assertThat(response.join().is(200).text()).isEqualTo("plain");
    assertThat(response.join().header("Content-Encoding")).isNull();
  }
}
