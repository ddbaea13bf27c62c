package dev.onward.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresServerIT {
  private final Postgres postgres = Postgres.shared();
  private final String database = postgres.createDatabase();

  private String url(String hosts) {
    return "postgresql://onward:hidden-password@" + hosts + "/" + database;
  }

  @Test
  void tokensAndReceiptsWorkOnASecondNode() {
    // The first host is down, and the tables are in a schema of their own.
    String db = url("127.0.0.1:" + Programs.freePort() + ",127.0.0.1:" + postgres.port());
    try (TestServer first = new TestServer(settings -> settings.db(db).schema("queue"));
        TestServer second = new TestServer(settings -> settings.db(db + "?currentSchema=queue"))) {
      first.http().subscribe("a");
      String token =
          first
              .http()
              .post("/v1/tokens", "{'name': 'shop', 'scopes': ['publish:a', 'consume:a']}")
              .text("/token");
      Http shop = second.http().as(token);
      shop.publish("a", "x");
      assertThat(shop.settle("a", first.http().pull("a"), "'outcome': 'done'"))
          .isEqualTo("applied");
      first.http().delete("/v1/tokens/shop").is(204);
      Http.patiently()
          .untilAsserted(() -> shop.post("/v1/subscriptions/a/pull", "").isProblem(401));
      second.http().get("/v1/backup").isProblem(400, "pg_dump");
    }
  }

  @Test
  void aWrongUserOrDatabaseIsOneClearLine() {
    String db = url("127.0.0.1:" + postgres.port());
    ServerIT.assertFailsToStart(settings -> settings.db(db + "x"), "create the database");
    ServerIT.assertFailsToStart(
        settings -> settings.db(db.replace("//onward", "//nobody")), "user and password");
  }

  @Test
  void anUnreachableDatabaseIsA503UntilItIsBack() throws IOException {
    try (TcpProxy proxy = new TcpProxy(postgres.port());
        TestServer server =
            new TestServer(settings -> settings.db(url("127.0.0.1:" + proxy.port())))) {
      Http http = server.http();
      proxy.redirect(Programs.freePort());
      proxy.cut();
      CompletableFuture<Http.Answer> read = http.start("GET", "/v1/parked", new byte[0]);
      for (Http.Answer answer :
          List.of(http.post("/v1/topics/a/messages", ""), read.join(), http.get("/readyz"))) {
        assertThat(answer.isProblem(503).header("Retry-After")).isNotNull();
        assertThat(answer.text()).doesNotContain("hidden-password");
      }
      http.get("/healthz").is(200);
      proxy.redirect(postgres.port());
      Http.patiently().untilAsserted(() -> http.get("/readyz").is(200));
      http.publish("a", "");
    }
  }

  @Test
  void worksUnaidedThroughPgBouncerInTransactionMode(@TempDir Path folder) throws Exception {
    int port = Programs.freePort();
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Path ini =
        Files.writeString(
            folder.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=127.0.0.1 port=%d user=onward
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            default_pool_size = 3
            server_round_robin = 1
            %s
            """
                .formatted(postgres.port(), port, Programs.isRoot() ? "user = nobody" : ""));
    Path log = folder.resolve("log");
    Process pooler =
        new ProcessBuilder(Programs.find("pgbouncer").toString(), ini.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Http.patiently().until(() -> Files.readString(log).contains("process up"));
      try (TestServer server =
          new TestServer(
              settings -> settings.db(url("127.0.0.1:" + port) + "?currentSchema=queue"))) {
        Http http = server.http();
        http.subscribe("a");
        // The driver names a statement from its fifth use.
        for (int i = 0; i < 30; i++) {
          String id = http.publish("a", "m" + i);
          assertThat(http.settle("a", http.pull("a"), "'outcome': 'done'")).isEqualTo("applied");
          http.awaitState(id, "delivered");
        }
      }
    } finally {
      pooler.destroyForcibly().waitFor();
    }
  }

  @Test
  void writesUnderAPublicationOfAllTables() throws SQLException {
    try (TestServer server = new TestServer(settings -> settings.db(postgres.url(database)));
        Connection connection = DriverManager.getConnection(postgres.url(database));
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE PUBLICATION p FOR ALL TABLES");
      Http http = server.http();

      http.subscribe("a");
      http.post("/v1/tokens", "{'name': 'shop', 'scopes': ['read']}").is(201);
      http.delete("/v1/tokens/shop").is(204);
      String id = http.publish("a", "x");
      http.settle("a", http.pull("a"), "'outcome': 'done'");
      http.awaitState(id, "delivered");
    }
  }
}
