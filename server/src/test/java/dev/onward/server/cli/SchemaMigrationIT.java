package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Schema;
import dev.onward.fixtures.Postgres;
import dev.onward.server.Http;
import dev.onward.server.TestServer;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SchemaMigrationIT {
  @Test
  void printedMigrationLetsARoleWithoutDdlRightsUseAVersion1Store() throws Exception {
    Postgres postgres = Postgres.shared();
    String database = postgres.createDatabase();
    String role = "app_" + database;
    String url = "postgresql://" + role + "@127.0.0.1:" + postgres.port() + "/" + database;
    String grant = "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + role;
    try (Connection owner = DriverManager.getConnection(postgres.url(database));
        Statement statement = owner.createStatement();
        InputStream version1 = Schema.class.getResourceAsStream("postgresql-1.sql")) {
      statement.execute(new String(version1.readAllBytes(), UTF_8));
      statement.execute("CREATE ROLE " + role + " LOGIN");
      statement.execute(grant);
      statement.execute("INSERT INTO onward_outbox (topic, body) VALUES ('a', 'before')");
      assertThatThrownBy(() -> new TestServer(settings -> settings.db(url)))
          .hasMessageContaining("onward schema");

      statement.execute(
          new Cli(Map.of("ONWARD_DB", url), Set.of()).run("schema", "--from-version", "1").ok());
      statement.execute(grant);
    }

    try (TestServer server = new TestServer(settings -> settings.db(url))) {
      Http http = server.http();
      http.subscribe("a");
      http.publish("a", "after", "Idempotency-Key", "k", "Onward-Producer", "p");
      assertThat(http.pull("a", 2).stream().map(Http::body))
          .containsExactlyInAnyOrder("before", "after");
    }
  }
}
