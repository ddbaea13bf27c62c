package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.server.Http;
import dev.onward.server.TestServer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ParkedIT extends OnBothStores {
  private final String ours = "/v1/parked?subscription=" + name;
  private List<String> ids;

  @BeforeEach
  void parkThree() {
    http.subscribe(name);
    ids = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      ids.add(
          http.publish(
              name,
              "{'order': {'customerId': " + i + "}}",
              "Content-Type",
              "application/json",
              "Onward-Key",
              "k" + i,
              "Onward-Header-Region",
              i == 0 ? "eu" : "us"));
      http.settle(
          name,
          http.pull(name),
          "'outcome': 'park', 'error': 'no stock for item " + (100 + i) + "'");
    }
  }

  @Test
  void eachFilterNarrowsTheSearch() {
    assertThat(http.get(ours + "&reason=rejected&topic=" + name).is(200).each("messageId"))
        .containsExactlyInAnyOrderElementsOf(ids);
    for (String filter :
        List.of("key=k0", "q=item+100", "header.region=eu", "field.order.customerId=0")) {
      assertThat(http.get(ours + "&" + filter).is(200).each("messageId"))
          .as(filter)
          .containsExactly(ids.get(0));
    }
    for (String filter :
        List.of("q=%25", "until=2020-01-01T00:00:00Z", "reason=expired", "cause=other")) {
      assertThat(http.get(ours + "&" + filter).is(200).items()).as(filter).isEmpty();
    }
    http.get(ours + "&reson=expired").isProblem(400, "reson");
  }

  @Test
  void errorsThatDifferInNumbersAreOneGroup() {
    assertThat(http.get("/v1/parked/groups").is(200).items())
        .filteredOn(group -> group.path("subscription").asString("").equals(name))
        .extracting(group -> group.get("count").asInt())
        .containsExactly(3);
  }

  @Test
  void anEditIsDeliveredUnderANewKeyAndTheOriginalIsKept() {
    String parked = first();
    assertThat(http.get(parked).is(200).text("/attempts/0/error")).contains("no stock");
    String original = http.get(parked + "/body").is(200).text();
    http.post(parked + "/retry", "fixed").isProblem(400, "replace=true");
    http.post(
            parked + "/retry?replace=true&replaceHeaders=true", "fixed", "Onward-Header-Zone", "b")
        .is(202);

    JsonNode again = http.pull(name);
    assertThat(Http.body(again)).isEqualTo("fixed");
    assertThat(again.toString())
        .contains("\"headers\":{\"Zone\":\"b\"}", "application/json", "\"attempt\":1");
    assertThat(again.get("idempotencyKey").asString())
        .startsWith(ids.get(0))
        .isNotEqualTo(ids.get(0));
    JsonNode action = http.get("/v1/messages/" + ids.get(0) + "/actions").is(200).items().get(0);
    assertThat(action.get("actor").asString()).isEqualTo("admin");
    assertThat(Http.body(action.get("original"))).isEqualTo(original);
    http.post(parked + "/retry", "").isProblem(404);
  }

  @Test
  void anInvalidMessageIsPublishedAnewUnderAnotherTopic() {
    TestServer.shared(kind)
        .server()
        .onward()
        .parked()
        .parkInvalid(
            "bad topic",
            Http.bytes(name + "!"),
            Message.to("invalid"),
            Parked.Reason.INVALID,
            "malformed",
            null);
    String parked =
        "/v1/parked/" + http.get("/v1/parked?reason=invalid&q=" + name + "!").text("/items/0/id");
    http.post(parked + "/retry", "").isProblem(400, "topic");
    http.post(parked + "/retry?topic=" + name, "").is(202);
    assertThat(Http.body(http.pull(name))).isEqualTo(name + "!");
  }

  @Test
  void bulkActionsNeedAFilterAndCanBeTriedDry() {
    http.post("/v1/parked/discard", "{}").isProblem(400, "all");
    http.post("/v1/parked/discard", "{'subscription': null, 'dryRun': false}")
        .isProblem(400, "all");
    http.post("/v1/parked/discard", "{'subscriptoin': 'x', 'all': true}")
        .isProblem(400, "subscriptoin");
    assertThat(
            http.post("/v1/parked/discard", named("{'subscription': 'NAME', 'dryRun': true}"))
                .is(200)
                .text("/count"))
        .isEqualTo("3");
    http.delete(first()).is(204);
    assertThat(
            http.post("/v1/parked/discard", named("{'subscription': 'NAME', 'key': 'k1'}"))
                .is(200)
                .text("/count"))
        .isEqualTo("1");
    Http.Answer progress =
        http.post(
            "/v1/parked/retry",
            named("{'subscription': 'NAME'}"),
            "Accept",
            "application/x-ndjson");
    assertThat(progress.is(200).text().lines())
        .startsWith("{\"count\":1}")
        .endsWith("{\"count\":1,\"done\":true}");
    assertThat(http.pull(name).get("idempotencyKey").asString()).isEqualTo(ids.get(2));
  }

  @Test
  void anExportOfManyPagesIsReadBackOldestFirst() {
    String lines =
        IntStream.range(0, 450)
            .mapToObj(i -> named("{'topic': 'NAME', 'body': '" + i + "'}\n"))
            .collect(Collectors.joining());
    http.post("/v1/messages", lines).is(202);
    String settlements =
        http.pull(name, 450).stream()
            .map(item -> "{'receipt': '" + item.get("receipt").asString() + "', 'outcome': 'park'}")
            .collect(Collectors.joining(",", "{'items': [", "]}"));
    http.post(subscription + "/settle", settlements).is(200);

    byte[] export = http.get("/v1/parked/export?subscription=" + name).is(200).response().body();
    assertThat(http.send("POST", "/v1/messages", export).is(202).items()).hasSize(453);
    List<JsonNode> again = http.pull(name, 453);
    assertThat(again.get(0).toString())
        .contains("\"key\":\"k0\"", "\"Region\":\"eu\"", "application/json");
    assertThat(again.subList(3, 453))
        .extracting(Http::body)
        .isEqualTo(IntStream.range(0, 450).mapToObj(String::valueOf).toList());
  }

  private String first() {
    return "/v1/parked/" + http.get(ours + "&key=k0").text("/items/0/id");
  }
}
