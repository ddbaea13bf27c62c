package dev.onward.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Limits;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.TestDatabase;
import dev.onward.server.TestServer;
import dev.onward.server.Wire;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Seeded nonsense in every part of a request to every route. */
class MalformedRequestsIT extends OnBothStores {
  private static final int ROUNDS = 40;
  private static final List<String> TEXTS =
      List.of(
          "",
          " ",
          "a",
          "0",
          "-1",
          "1ms",
          "true",
          "99999999999999999999",
          "P99999999D",
          "2030-01-01T00:00:00Z",
          "+999999999-01-01T00:00:00Z",
          "\0",
          "a\0b",
          "é€😀",
          "%",
          "'; --",
          "<script>",
          ">",
          "*",
          "..",
          "a.b",
          "onward.reply",
          "done",
          "rejected",
          "pull",
          "read",
          "AAAA",
          "x".repeat(300));
  private static final List<String> VALUES =
      List.of(
          "null",
          "true",
          "7",
          "1e999999999999",
          "-0.0",
          "[]",
          "{}",
          "[null]",
          "[[1]]",
          "{\"a\":{}}",
          "{\"\":\"\\u0000\"}",
          "\"\\ud800\"");
  private static final List<String> BROKEN =
      List.of(
          "{",
          "[",
          "]",
          "\"",
          "nul",
          "{}{}",
          "[{},",
          "\u00ff\u00fe\0",
          "\0\0\0{\u00ff\u00ff\u00ff\u00ff",
          "{\"a\":\"\u00c3\"}",
          "[".repeat(5_000),
          "1".repeat(5_000));
  private static final List<String> HEADERS =
      List.of(
          "Content-Type",
          "Idempotency-Key",
          "Onward-Key",
          "Onward-Delay",
          "Onward-Deliver-At",
          "Onward-Ttl",
          "Onward-Reply-To",
          "Onward-Header-",
          "Onward-Header-x",
          "traceparent",
          "ce-specversion",
          "ce-type",
          "ce-",
          "Accept");

  private final Random random = new Random(20_300_131);
  private JsonNode document;

  @Test
  void noneIsAnsweredWithAServerErrorOrAStackTrace() throws IOException {
    String db =
        kind == TestDatabase.Kind.SQLITE
            ? null
            : Postgres.shared().url(Postgres.shared().createDatabase());
    try (TestServer server = new TestServer(settings -> settings.db(db))) {
      document = server.http().get("/openapi.json").json();
      server.http().subscribe("real");
      List<String> names = List.of("real", server.http().publish("real", "x"));
      List<String> faults = new ArrayList<>();
      List<OpenApiTest.Operation> operations = OpenApiTest.documented(server.http());
      for (int round = 0; round < ROUNDS; round++) {
        for (OpenApiTest.Operation operation : operations) {
          String line = line(operation, names);
          String body = body(operation);
          String header =
              pick(HEADERS)
                  + ": "
                  + (random.nextBoolean() ? wire(pick(TEXTS)) : encoded(pick(TEXTS)));
          String type =
              line.contains("/events") ? "Content-Type: application/cloudevents+json" : "X: y";
          try (Wire wire = new Wire(server.http())) {
            String answer =
                wire.head(
                        line,
                        "Content-Length: " + body.length(),
                        type,
                        random.nextInt(3) == 0 ? header : "Y: z")
                    .send(body)
                    .answer();
            boolean clear =
                answer.startsWith("HTTP/1.1 2")
                    || (answer.startsWith("HTTP/1.1 4") && answer.contains("problem+json"));
            if (!clear
                || answer.matches("(?s).*(Exception|\\bat dev\\.|tools\\.jackson|StreamRead).*")) {
              faults.add(line + " " + header + " " + Limits.quote(body) + " -> " + answer);
            }
          }
        }
      }
      assertThat(faults).isEmpty();
      server.http().get("/readyz").is(200);
    }
  }

  private String line(OpenApiTest.Operation operation, List<String> names) {
    // The one real subscription must outlive the calls that delete.
    boolean real = random.nextBoolean() && !operation.method().equals("DELETE");
    String segment = real ? pick(names) : random.nextInt(8) == 0 ? "%zz%C3" : encoded(pick(TEXTS));
    StringBuilder line =
        new StringBuilder(
            operation.method() + " " + operation.path().replaceAll("\\{\\w+}", segment) + "?");
    for (String parameter : new TreeSet<>(operation.query())) {
      if (parameter.equals("timeout")) {
        line.append("&timeout=").append(pick(List.of("1ms", "0s", "x", "9999d")));
      } else if (random.nextInt(operation.query().size() + 1) == 0) {
        line.append('&').append(parameter).append('=').append(encoded(pick(TEXTS)));
      }
    }
    return line.toString();
  }

  private String body(OpenApiTest.Operation operation) {
    JsonNode schema =
        document
            .get("paths")
            .get(operation.path())
            .get(operation.method().toLowerCase(Locale.ROOT))
            .at("/requestBody/content/application~1json/schema");
    if (random.nextInt(5) == 0) {
      return pick(BROKEN);
    }
    if (operation.path().equals("/v1/events")) {
      String field =
          pick(List.of("data", "data_base64", "time", "partitionkey", "datacontenttype", "Bad"));
      return "{\"specversion\":\"1.0\",\"source\":\"s\",\"type\":\"t\",\"id\":"
          + random.nextInt()
          + ",\""
          + field
          + "\":"
          + value(Json.object())
          + "}";
    }
    return schema.isMissingNode() ? "" : value(schema);
  }

  /** Mostly the shape that the schema asks for, so that the nonsense reaches the inner checks. */
  private String value(JsonNode schema) {
    if (random.nextInt(8) == 0) {
      return pick(VALUES);
    }
    if (schema.has("$ref")) {
      return value(document.at(schema.get("$ref").asString().substring(1)));
    }
    if (schema.has("allOf")) {
      return value(schema.get("allOf").get(0));
    }
    if (schema.has("items")) {
      return "[" + value(schema.get("items")) + "]";
    }
    if (schema.has("properties")) {
      return schema.get("properties").properties().stream()
          .filter(field ->
              schema.path("required").toString().contains('"' + field.getKey() + '"')
                  || random.nextInt(6) == 0)
          .map(field -> "\"" + field.getKey() + "\":" + value(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
    JsonNode choices = schema.path("enum");
    return choices.isEmpty()
        ? wire(JsonNodeFactory.instance.stringNode(pick(TEXTS)).toString())
        : choices.get(random.nextInt(choices.size())).toString();
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String wire(String text) {
    return new String(text.getBytes(UTF_8), java.nio.charset.StandardCharsets.ISO_8859_1);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
