package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Header names keep their letter case, and match without it. */
class HeaderCaseIT extends OnBothStores {
  @Test
  void keepsCaseThroughPublishPullExportAndEdit() {
    http.put(
            subscription,
            named(
                "{'topics': ['NAME'], 'filter': {'__TYPEID__': 'Order'}, 'target': {'type': 'pull'}}"))
        .is(201);
    http.publish(name, "a", "Onward-Header-__TypeId__", "Order");
    http.post("/v1/messages", named("{'topic': 'NAME', 'headers': {'__TypeId__': 'Order'}}"))
        .is(202);
    for (JsonNode delivery : http.pull(name, 2)) {
      assertThat(delivery.get("headers").propertyNames()).containsExactly("__TypeId__");
      http.settle(name, delivery, "'outcome': 'park'");
    }

    String query = "?subscription=" + name + "&header.__typeid__=Order";
    assertThat(http.get("/v1/parked/export" + query).text().lines())
        .hasSize(2)
        .allMatch(line -> line.contains("\"__TypeId__\""));
    String parkedId = http.get("/v1/parked" + query).text("/items/0/id");
    http.post(
            "/v1/parked/" + parkedId + "/retry?replaceHeaders=true",
            "",
            "Onward-Header-X-Region",
            "eu")
        .is(202);
    assertThat(http.pull(name).get("headers").propertyNames()).containsExactly("X-Region");
  }

  @Test
  void refusesNamesThatDifferOnlyInCase() {
    http.post(messages, "", "Onward-Header-Region", "eu", "Onward-Header-REGION", "us")
        .isProblem(400, "twice");
  }
}
