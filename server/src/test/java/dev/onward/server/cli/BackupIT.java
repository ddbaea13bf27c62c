package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.onward.Message;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.ServerProcess;
import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store is copied with work in every unfinished state, and the copy alone must finish it. */
class BackupIT {
  private static final int MESSAGES = 200;

  @TempDir Path folder;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<String> delivered = ConcurrentHashMap.newKeySet();
  private final CountDownLatch hanging = new CountDownLatch(1);
  private final Set<String> accepted = new HashSet<>();
  private volatile boolean restored;
  private HttpServer endpoint;

  @BeforeEach
  void startEndpoint() throws IOException {
    endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    endpoint.setExecutor(threads);
    endpoint.createContext("/", this::answer);
    endpoint.start();
  }

  @AfterEach
  void stopEndpoint() {
    endpoint.stop(0);
    threads.shutdownNow();
  }

  @Test
  void aBackupOfALiveSqliteStoreFinishesItsWork() throws Exception {
    Path copy = folder.resolve("copy.db");
    try (Server live = start(folder.resolve("live.db").toString())) {
      Cli cli = busy(live);
      CompletableFuture<Cli.Result> backup =
          CompletableFuture.supplyAsync(() -> cli.run("backup", copy.toString()));
      while (!backup.isDone()) {
        live.onward().publish(Message.to("noise").text("written during the backup"));
      }
      backup.get().ok();
    }
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)))
        .isEqualTo("rw-------");
    finish(copy.toString());
  }

  @Test
  void aDumpRestoredIntoANewClusterFinishesItsWork() {
    Postgres old = Postgres.shared();
    String database = old.createDatabase();
    try (Postgres fresh = Postgres.create("fsync=off")) {
      String dump = fresh.folder().resolve("onward.dump").toString();
      try (Server live = start(old.url(database))) {
        assertThat(busy(live).run("backup", folder.resolve("no.db").toString()).failure())
            .contains("pg_dump");
        assertThat(folder).isDirectoryNotContaining("glob:**.{db,part}");
        old.tool("pg_dump", "-Fc", "-f", dump, "-d", old.url(database).substring("jdbc:".length()));
      }
      fresh.tool("pg_restore", "-e", "-d", fresh.url("postgres").substring("jdbc:".length()), dump);
      finish(fresh.url("postgres"));
    }
  }

  @Test
  void aBackupThatIsCutShortLeavesNoFile() {
    endpoint.createContext(
        "/v1/backup",
        exchange -> {
          exchange.sendResponseHeaders(200, 100);
          exchange.getResponseBody().write(new byte[50]);
          exchange.getResponseBody().flush();
          throw new IOException("hangs up");
        });

    assertThat(
            Cli.of(endpointUrl(), "token")
                .run("backup", folder.resolve("a.db").toString())
                .failure())
        .contains("no whole answer");
    assertThat(folder).isEmptyDirectory();
  }

  private Server start(String db) {
    return Server.start(
        new ServerSettings()
            .db(db)
            .dataFolder(folder)
            .token(ServerProcess.TOKEN)
            .listen("127.0.0.1:0")
            .shutdownTimeout(Duration.ofMillis(1)));
  }

  private String endpointUrl() {
    return "http://127.0.0.1:" + endpoint.getAddress().getPort();
  }

  private Cli busy(Server live) {
    Cli cli = Cli.of(live.url(), ServerProcess.TOKEN);
    cli.run(
            "subscribe",
            "work",
            "job",
            endpointUrl(),
            "--concurrency",
            "4",
            "--timeout",
            "10m",
            "--set",
            "retry.max=1s")
        .ok();
    for (String body : List.of("done", "park", "retry")) {
      accepted.add(cli.run("publish", "job", body).ok().strip());
    }
    awaitSome(live, State.DELIVERED, State.PARKED, State.RETRYING);
    live.onward()
        .publish(Collections.nCopies(MESSAGES, Message.to("job").text("hang")))
        .forEach(each -> accepted.add(each.id()));
    awaitSome(live, State.RUNNING, State.WAITING);
    return cli;
  }

  private static void awaitSome(Server server, State... states) {
    for (State state : states) {
      await()
          .atMost(Cli.PATIENCE)
          .pollDelay(Duration.ZERO)
          .until(() -> work(server).count(state) > 0);
    }
  }

  private static SubscriptionStatus work(Server server) {
    return server.onward().subscriptions().get("work").orElseThrow();
  }

  private void finish(String db) {
    restored = true;
    try (Server copy = start(db)) {
      Cli cli = Cli.of(copy.url(), ServerProcess.TOKEN);
      assertThat(cli.run("parked", "retry", "--all").ok()).contains("1 delivery");
      accepted.add(cli.run("publish", "job", "after the restore").ok().strip());
      await()
          .atMost(Cli.PATIENCE)
          .until(() -> work(copy).count(State.DELIVERED) == accepted.size());
      assertThat(delivered).isEqualTo(accepted);
      assertThat(work(copy).unfinished()).isZero();
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      if (restored || body.equals("done")) {
        delivered.add(exchange.getRequestHeaders().getFirst("webhook-id"));
        exchange.sendResponseHeaders(204, -1);
      } else if (body.equals("hang")) {
        hanging.await();
      } else {
        exchange.sendResponseHeaders(body.equals("park") ? 422 : 500, -1);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
