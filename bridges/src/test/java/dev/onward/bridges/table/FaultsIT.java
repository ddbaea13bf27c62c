package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Extension;
import dev.onward.Onward;
import dev.onward.StoredMessage;
import dev.onward.bridges.Sources;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TcpProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both sources through a dead process and cut connections. */
class FaultsIT extends ShopSuite {
  private static final int HALTED = 42;

  @Override
  Shop.Kind kind() {
    return Shop.Kind.POSTGRESQL;
  }

  /** A node that dies as soon as it has stored its first batch. */
  public static void main(String[] arguments) throws InterruptedException {
    Extension fuse =
        new Extension() {
          @Override
          public void stored(List<? extends StoredMessage> messages) {
            Runtime.getRuntime().halt(HALTED);
          }
        };
    try (Onward onward = Onward.builder(Path.of(arguments[0])).extension(fuse).start();
        Sources sources = new Sources(onward)) {
      sources.put("shop", definition(arguments[1], arguments[2]));
      TimeUnit.MINUTES.sleep(1);
    }
  }

  private static Map<String, Object> definition(String table, String url) {
    return table.equals("orders")
        ? Map.of("type", "table", "url", url, "table", table, "delete", true, "columns", "id")
        : Map.of("type", "outbox", "url", url);
  }

  @BeforeEach
  void createTables() throws SQLException {
    shop.execute(
        OutboxSchema.POSTGRESQL.ddl(),
        "CREATE TABLE orders (id SERIAL PRIMARY KEY, topic TEXT, body TEXT)");
  }

  private void insert(String table, int from, int to) throws SQLException {
    shop.execute(
        "INSERT INTO " + table + " (topic, body)" + Shop.values(from, to, "'a', '{\"id\": #}'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"onward_outbox", "orders"})
  void aProcessThatDiesBetweenStoringAndDeletingLosesAndRepeatsNothing(String table)
      throws Exception {
    insert(table, 1, 100);
    sources.close();

    Path log = folder.resolve("log");
    Process node =
        new ProcessBuilder(
                Programs.buildJavaCommand(
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    FaultsIT.class.getName(),
                    folder.resolve("onward.db").toString(),
                    table,
                    shop.url))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(node.waitFor()).as(Files.readString(log)).isEqualTo(HALTED);
    assertThat(stored()).isNotEmpty();
    assertThat(shop.column("SELECT id FROM orders UNION SELECT seq FROM onward_outbox"))
        .hasSize(100);

    restart();
    shop.awaitNone(table);
    assertThat(field("id")).isEqualTo(numbers(1, 100));
  }

  @ParameterizedTest
  @ValueSource(strings = {"onward_outbox", "orders"})
  void aDatabaseThatIsDownAtFirstAndThenLosesRepliesLosesAndRepeatsNothing(String table)
      throws Exception {
    insert(table, 1, 500);
    int port = Postgres.shared().port();
    try (TcpProxy proxy = new TcpProxy(Programs.freePort())) {
      sources.put(
          "shop",
          definition(
              table, shop.url.replace(":" + port, ":" + proxy.port()) + "&prepareThreshold=0"));
      awaitError("shop", "");
      AtomicInteger commits = new AtomicInteger();
      AtomicInteger deletes = new AtomicInteger();
      // The reply to the first delete is lost, and so is the reply to the commit of the second.
      proxy.cutAfterEach(request ->
          request.contains("DELETE")
              ? deletes.incrementAndGet() == 1
              : request.contains("COMMIT\0")
                  && deletes.get() > 1
                  && commits.incrementAndGet() == 1);
      proxy.redirect(port);
      shop.awaitNone(table);
      assertThat(commits).hasPositiveValue();
    }
    assertThat(field("id")).isEqualTo(numbers(1, 500));
  }
}
