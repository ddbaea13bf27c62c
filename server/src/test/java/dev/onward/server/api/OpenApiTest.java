package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Onward;
import dev.onward.bridges.Sources;
import dev.onward.fixtures.TestDatabase;
import dev.onward.server.Http;
import dev.onward.server.TestServer;
import dev.onward.server.Tokens;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class OpenApiTest {
  record Operation(String method, String path, Set<String> query, boolean open) {}

  static List<Operation> documented(Http http) {
    List<Operation> all = new ArrayList<>();
    http.get("/openapi.json")
        .is(200)
        .json()
        .get("paths")
        .forEachEntry((path, methods) ->
            methods.forEachEntry((method, json) -> all.add(operation(method, path, json))));
    return all;
  }

  private static Operation operation(String method, String path, JsonNode json) {
    Set<String> query =
        json.path("parameters")
            .valueStream()
            .filter(parameter -> parameter.path("in").asString("").equals("query"))
            .map(parameter -> parameter.get("name").asString())
            .collect(Collectors.toSet());
    return new Operation(method.toUpperCase(Locale.ROOT), path, query, json.has("security"));
  }

  @Test
  void theDocumentListsExactlyTheRealRoutes(@TempDir Path folder) {
    TestServer server = TestServer.shared(TestDatabase.Kind.SQLITE);
    Onward onward = server.server().onward();
    try (Sources sources = new Sources(onward);
        Api api =
            new Api(
                new Api.Parts(
                    onward,
                    new Tokens(onward, "t"),
                    sources,
                    () -> "",
                    folder,
                    (_, origin) -> origin),
                Capacity.of(1, Duration.ZERO),
                request -> {})) {
      assertThat(documented(server.http()))
          .containsExactlyInAnyOrderElementsOf(
              api.routes().stream().map(OpenApiTest::real).toList());
    }
  }

  private static Operation real(Route route) {
    Set<String> query =
        route.parameters().stream().filter(name -> !name.endsWith(".")).collect(Collectors.toSet());
    return new Operation(
        route.method().name(), route.path(), query, route.access() == Route.Access.OPEN);
  }

  @Test
  void everyReferenceLeadsSomewhere() {
    JsonNode document =
        TestServer.shared(TestDatabase.Kind.SQLITE).http().get("/openapi.json").json();
    assertThat(document.findValuesAsString("$ref"))
        .isNotEmpty()
        .allMatch(reference -> document.at(reference.substring(1)).isObject());
  }
}
