package dev.onward.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A client that sends what it is told to, with one token. JSON is written with ' for ". */
public record Http(String url, String token) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public record Answer(HttpResponse<byte[]> response) {
    public int status() {
      return response.statusCode();
    }

    public String header(String name) {
      return response.headers().firstValue(name).orElse(null);
    }

    public String text() {
      return new String(response.body(), UTF_8);
    }

    public JsonNode json() {
      return JsonMapper.shared().readTree(response.body());
    }

    public String text(String pointer) {
      return json().requiredAt(pointer).asString();
    }

    public List<JsonNode> items() {
      return json().required("items").valueStream().toList();
    }

    public List<String> each(String field) {
      return items().stream().map(item -> item.required(field).asString()).toList();
    }

    public Answer is(int status) {
      assertThat(status()).as(() -> response.request() + ": " + text()).isEqualTo(status);
      return this;
    }

    public Answer isProblem(int status, String... inDetail) {
      assertThat(is(status).header("Content-Type")).isEqualTo("application/problem+json");
      assertThat(json().path("status").asInt()).isEqualTo(status);
      assertThat(text("/detail"))
          .isNotBlank()
          .contains(List.of(inDetail).isEmpty() ? new String[] {""} : inDetail);
      return this;
    }
  }

  public Http as(String otherToken) {
    return new Http(url, otherToken);
  }

  public Answer get(String path) {
    return send("GET", path, new byte[0]);
  }

  public Answer delete(String path) {
    return send("DELETE", path, new byte[0]);
  }

  public Answer put(String path, String json) {
    return send("PUT", path, bytes(json));
  }

  public Answer post(String path, String json, String... headers) {
    return send("POST", path, bytes(json), headers);
  }

  public Answer send(String method, String path, byte[] body, String... headers) {
    return start(method, path, body, headers).join();
  }

  public CompletableFuture<Answer> start(
      String method, String path, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(Duration.ofSeconds(60))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    if (headers.length > 0) {
      request.headers(headers);
    }
    return CLIENT
        .sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
        .thenApply(Answer::new);
  }

  public String publish(String topic, String body, String... headers) {
    return post("/v1/topics/" + topic + "/messages", body, headers).is(202).text("/id");
  }

  /** Makes a pull subscription that takes the topic of its own name, and those under it. */
  public void subscribe(String name) {
    put(
            "/v1/subscriptions/" + name,
            "{'topics': ['%s', '%s.>'], 'target': {'type': 'pull'}}".formatted(name, name))
        .is(201);
  }

  /**
   * Makes a subscription that pushes the topic of its own name, with more fields for its target.
   */
  public Answer subscribe(String name, Endpoint endpoint, String more) {
    return put(
            "/v1/subscriptions/" + name,
            "{'topics': ['%s'], 'retry': {'delays': ['10ms', '10ms']}, 'target': {'type': 'http', 'url': '%s'%s}}"
                .formatted(name, endpoint.url(), more))
        .is(201);
  }

  public List<JsonNode> pull(String name, int count) {
    List<JsonNode> all = new ArrayList<>();
    while (all.size() < count) {
      String ask = "{'max': " + (count - all.size()) + ", 'wait': '30s'}";
      List<JsonNode> items = post("/v1/subscriptions/" + name + "/pull", ask).is(200).items();
      assertThat(items).as("deliveries of " + name).isNotEmpty();
      all.addAll(items);
    }
    return all;
  }

  public JsonNode pull(String name) {
    return pull(name, 1).get(0);
  }

  public String settle(String name, JsonNode pulled, String fields) {
    String item = "{'receipt': '" + pulled.required("receipt").asString() + "', " + fields + "}";
    return post("/v1/subscriptions/" + name + "/settle", "{'items': [" + item + "]}")
        .is(200)
        .text("/items/0/result");
  }

  public void awaitState(String id, String state) {
    patiently()
        .untilAsserted(() ->
            assertThat(get("/v1/messages/" + id).is(200).text("/deliveries/0/state"))
                .isEqualTo(state));
  }

  public static ConditionFactory patiently() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }

  public static String body(JsonNode pulled) {
    return new String(Base64.getDecoder().decode(pulled.required("bodyBase64").asString()), UTF_8);
  }

  public static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}
