package dev.onward.nodes;

import static dev.onward.nodes.Nodes.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Published;
import dev.onward.UnavailableException;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SeveralNodesIT {
  private final Postgres postgres = Postgres.shared();
  private final String database = postgres.createDatabase();
  private final String url = postgres.url(database);
  @AutoClose private final Nodes nodes = new Nodes();

  @Test
  void nodesJoinAndLeaveUnderLoadWithoutRepeats() {
    Onward publisher = nodes.keep(nodes.builder(url).start());
    Deque<Onward> serving = new ArrayDeque<>(List.of(nodes.start(nodes.builder(url))));
    AtomicBoolean publishing = new AtomicBoolean(true);
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(() -> {
          while (publishing.get()) {
            nodes.publish(publisher, 20);
          }
        });
    try {
      for (int i = 0; i < 5; i++) {
        AtomicInteger share = new AtomicInteger();
        serving.add(
            nodes.keep(
                nodes.builder(url).subscribe(nodes.subscription(share::incrementAndGet)).start()));
        serving.remove().close();
        patiently().until(() -> share.get() > 100);
      }
    } finally {
      publishing.set(false);
    }
    load.join();

    nodes.assertEachHandledOnceInOrder(publisher);
  }

  @Test
  void aNodeThatFreezesWhileItHoldsALockDoesNotStopTheOthers() throws IOException {
    TcpProxy proxy = nodes.keep(new TcpProxy(postgres.port()));
    Onward frozen = nodes.keep(nodes.builder(urlAt(proxy.port())).start());
    Onward other = nodes.start(nodes.builder(url));
    nodes.keep(proxy::cut);
    nodes.keep(() -> proxy.blackHole(false));
    AtomicBoolean locked = new AtomicBoolean();
    proxy.cutAfter(request -> {
      // This request still reaches the server, and nothing after it does.
      if (request.contains("pg_advisory_xact_lock(") && !request.contains("COMMIT\0")) {
        proxy.blackHole(true);
        locked.set(true);
      }
      return false;
    });
    CompletableFuture<Published> stuck = frozen.publishAsync(Message.to("elsewhere").text("x"));
    patiently().untilTrue(locked);

    nodes.publish(other, 20);
    nodes.publish(other, 20);

    nodes.assertEachHandledOnceInOrder(other);
    assertThat(stuck).isNotCompleted();
    proxy.cutAfter(request -> false);
  }

  @Test
  void storesInTwoChosenSchemasOfOneDatabaseStayApart() throws SQLException {
    Onward apart = nodes.start(nodes.builder(url).schema("billing"));

    exchange(() -> nodes.builder(url).schema("shop"));

    assertThat(apart.operations().health().published()).isZero();
    assertThat(
            value(
                "SELECT string_agg(DISTINCT schemaname, ' ' ORDER BY schemaname) FROM pg_tables WHERE tablename LIKE 'onward%'"))
        .isEqualTo("billing shop");
  }

  @Test
  void poolsWhoseDefaultIsSerializableWork() {
    exchange(
        () -> nodes.builder(url, pool -> pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE")));
  }

  @Test
  void embeddedNodesWorkThroughPgBouncerInTransactionMode() throws Exception {
    Path folder = Programs.temporaryFolder("pooler");
    nodes.keep(() -> Programs.delete(folder));
    int port = Programs.freePort();
    Path settings =
        Files.write(
            folder.resolve("pgbouncer.ini"),
            List.of(
                "[databases]",
                "* = host=127.0.0.1 user=onward port=" + postgres.port(),
                "[pgbouncer]",
                "pool_mode = transaction",
                "server_round_robin = 1",
                "auth_type = any",
                "unix_socket_dir =",
                "listen_addr = 127.0.0.1",
                "listen_port = " + port,
                Programs.isRoot() ? "user = nobody" : ""));
    Path log = folder.resolve("log");
    Process pooler =
        new ProcessBuilder(Programs.find("pgbouncer").toString(), settings.toString())
            .redirectError(log.toFile())
            .start();
    nodes.keep(() -> pooler.destroyForcibly().waitFor());
    patiently().until(() -> Files.readString(log).contains("process up"));

    exchange(() -> nodes.builder(urlAt(port)).schema("pooled"));
  }

  @Test
  void aNodeRefusesPublishesWhileTheDatabaseIsOutOfReachAndThenResumes() throws IOException {
    TcpProxy proxy = nodes.keep(new TcpProxy(postgres.port()));
    Onward onward = nodes.start(nodes.builder(urlAt(proxy.port()), SeveralNodesIT::impatient));

    outlasts(
        onward,
        () -> {
          proxy.redirect(Programs.freePort());
          proxy.cut();
          patiently().until(() -> !onward.operations().ready());
        },
        () -> proxy.redirect(postgres.port()),
        "the database is unavailable");
  }

  @Test
  void aNodeRefusesPublishesWhileTheDatabaseIsReadOnlyAndThenResumes() {
    Postgres own = nodes.keep(Postgres.create("fsync=off"));
    Onward onward = nodes.start(nodes.builder(own.url("postgres")));
    Consumer<String> readOnly =
        value -> {
          own.execute("ALTER SYSTEM SET default_transaction_read_only = " + value);
          own.execute("SELECT pg_reload_conf()");
          patiently()
              .until(
                  () -> valueAt(own.url("postgres"), "SHOW transaction_read_only").equals(value));
        };

    outlasts(onward, () -> readOnly.accept("on"), () -> readOnly.accept("off"), "read-only");
  }

  @Test
  void healthNamesTheProcessThatHoldsAnOldSnapshot() throws SQLException {
    // A now() that comes first on the node's search path ages every transaction by 28 seconds.
    value(
        "CREATE FUNCTION public.now() RETURNS timestamptz RETURN pg_catalog.now() + interval '28 s'");
    Onward onward = nodes.start(nodes.builder(url + "&currentSchema=public,pg_catalog"));

    try (Connection holder = DriverManager.getConnection(url);
        Statement statement = holder.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
      ResultSet row = statement.executeQuery("SELECT pg_backend_pid()");
      row.next();
      String named = "process " + row.getInt(1) + " has held a snapshot";
      patiently().until(() -> onward.operations().health().problems().toString().contains(named));
      nodes.publish(onward, 20);
      nodes.assertEachHandledOnceInOrder(onward);
    }

    patiently().until(() -> onward.operations().health().problems().isEmpty());
  }

  private void outlasts(Onward onward, Runnable begin, Runnable end, String cause) {
    nodes.publish(onward, 20);
    nodes.assertEachHandledOnceInOrder(onward);

    begin.run();
    assertThatThrownBy(() -> onward.publish(Message.to("number").json(-1)))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(cause);
    assertThat(onward.operations().ready()).isFalse();
    end.run();

    patiently().until(onward.operations()::ready);
    nodes.publish(onward, 20);
    nodes.publish(onward, 20);
    nodes.assertEachHandledOnceInOrder(onward);
  }

  /** Two nodes with a transactional handler publish by turns, and share the deliveries. */
  private void exchange(Supplier<OnwardBuilder> builder) {
    List<Onward> pair =
        List.of(nodes.startTransactional(builder.get()), nodes.startTransactional(builder.get()));
    for (int i = 0; i < 12; i++) {
      nodes.publish(pair.get(i / 2 % 2), 15);
    }
    nodes.assertEachHandledOnceInOrder(pair.get(0));
    assertThat(pair.get(1).subscriptions().get("count").orElseThrow().failedAttempts()).isZero();
  }

  private static void impatient(HikariConfig pool) {
    pool.setConnectionTimeout(1_000);
    pool.setInitializationFailTimeout(30_000);
  }

  /** With no named statements, which neither a proxy can read nor an old PgBouncer follow. */
  private String urlAt(int port) {
    return "jdbc:postgresql://127.0.0.1:"
        + port
        + "/"
        + database
        + "?user=onward&prepareThreshold=0";
  }

  private String value(String sql) throws SQLException {
    return valueAt(url, sql);
  }

  private static String valueAt(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      return statement.execute(sql) && statement.getResultSet().next()
          ? statement.getResultSet().getString(1)
          : "";
    }
  }
}
