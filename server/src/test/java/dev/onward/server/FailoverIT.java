package dev.onward.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TcpProxy;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** What a server caches follows the store after a failover that loses the last commits. */
class FailoverIT {
  /** A scoped token, and the cookie of a console sign-in by the admin. */
  private record Credentials(String token, String cookie) {}

  @Test
  void tokensSignInsSourcesAndCountsFollowThePromotedStandby() throws IOException {
    try (Postgres primary = Postgres.create("fsync=off");
        TcpProxy proxy = new TcpProxy(primary.port());
        TestServer survivor = startServer(proxy.port());
        Postgres standby = primary.standby("fsync=off")) {
      standby.tool("pg_ctl", "-D", "data", "-w", "promote");
      // Both timelines get the same number of writes, so their version counters are equal.
      Credentials lost = populateStore(survivor, "lost");
      Credentials current;
      try (TestServer other = startServer(standby.port())) {
        current = populateStore(other, "current");
      }
      assertThat(getPage(survivor, "/subscriptions?q=lost", lost).is(200).text())
          .contains("/subscriptions/lost");

      assertThat(survivor.http().get("/metrics").text()).contains("subscription=\"lost\"");

      proxy.redirect(standby.port());
      proxy.cut();

      Http http = survivor.http();
      Http.patiently()
          .untilAsserted(() -> {
            http.as(lost.token()).get("/v1/status").is(401);
            http.as(current.token()).get("/v1/status").is(200);
            getPage(survivor, "/", lost).is(303);
            assertThat(getPage(survivor, "/", current).is(200).text())
                .contains("/subscriptions/current")
                .doesNotContain("/subscriptions/lost");
            assertThat(http.get("/v1/sources").is(200).each("name")).containsExactly("current");
            assertThat(http.get("/metrics").is(200).text())
                .contains("subscription=\"current\"")
                .doesNotContain("subscription=\"lost\"");
          });
      assertThat(Http.body(http.pull("current"))).isEqualTo("current");
    }
  }

  private static TestServer startServer(int port) {
    return new TestServer(
        settings -> settings.db("postgresql://onward@127.0.0.1:" + port + "/postgres"));
  }

  private static Credentials populateStore(TestServer server, String name) {
    Http http = server.http();
    http.subscribe(name);
    http.publish(name, name);
    http.put(
            "/v1/sources/" + name,
            "{'type': 'amqp', 'queue': 'a', 'topic': 'a', 'url': 'amqp://127.0.0.1:"
                + Programs.freePort()
                + "'}")
        .is(201);
    return new Credentials(
        http.post("/v1/tokens", "{'name': '" + name + "', 'scopes': ['read']}")
            .is(201)
            .text("/token"),
        new Http(server.server().signInLink(), null)
            .get("")
            .is(303)
            .header("Set-Cookie")
            .split("[=;]", 3)[1]);
  }

  private static Http.Answer getPage(TestServer server, String path, Credentials credentials) {
    String cookie =
        "onward-sign-in-" + URI.create(server.http().url()).getPort() + "=" + credentials.cookie();
    return server.http().send("GET", path, new byte[0], "Cookie", cookie);
  }
}
