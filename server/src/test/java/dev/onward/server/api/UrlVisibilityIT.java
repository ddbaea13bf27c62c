package dev.onward.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.Programs;
import dev.onward.server.Http;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A URL's path often holds a credential, so only the admin scope may read it. */
class UrlVisibilityIT extends OnBothStores {
  private String createReadToken() {
    return http.post("/v1/tokens", named("{'name': 'NAME', 'scopes': ['read']}")).text("/token");
  }

  @Test
  void masksTargetUrlPathsForReadScope() {
    String origin = "http://127.0.0.1:" + Programs.freePort();
    http.put(
            subscription,
            named(
                    "{'topics': ['NAME'], 'target': {'type': 'http', 'url': '%s/hook/s3cret',"
                        + " 'oauth2': {'tokenUrl': '%s/s3cret/token', 'clientId': 'a', 'clientSecret': 'b'}}}")
                .formatted(origin, origin))
        .is(201);
    String id = http.publish(name, "x");
    Http.patiently()
        .until(() -> http.get(subscription).json().get("status").hasNonNull("lastError"));
    Http reader = http.as(createReadToken());

    assertThat(http.get(subscription).text("/target/url")).isEqualTo(origin + "/hook/s3cret");
    assertThat(reader.get(subscription).text("/target/url")).isEqualTo(origin + "/********");
    for (String path :
        List.of(
            subscription,
            "/v1/subscriptions",
            "/v1/messages/" + id,
            "/v1/status",
            "/v1/actions",
            "/metrics")) {
      assertThat(reader.get(path).is(200).text()).as(path).doesNotContain("s3cret");
    }
    http.delete(subscription + "?force=true").is(204);
  }

  @Test
  void masksSourceUrlPathsForReadScope() {
    String source = "/v1/sources/" + name;
    String origin = "amqp://127.0.0.1:" + Programs.freePort();
    http.put(source, "{'type': 'amqp', 'url': '" + origin + "/s3cret', 'queue': 'a', 'topic': 'a'}")
        .is(201);
    Http reader = http.as(createReadToken());
    Http.patiently().until(() -> http.get(source).json().get("status").hasNonNull("error"));

    assertThat(http.get(source).text("/url")).isEqualTo(origin + "/s3cret");
    assertThat(reader.get(source).text("/url")).isEqualTo(origin + "/********");
    for (String path : List.of(source, "/v1/sources", "/v1/status", "/metrics")) {
      assertThat(reader.get(path).is(200).text()).as(path).doesNotContain("s3cret");
    }
    http.delete(source).is(204);
  }
}
