package dev.onward.bench.chaos;

import static java.util.Objects.requireNonNull;

import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TcpProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A primary and its synchronous standby, or a lone server on a {@link Disk}. Each node's URL names
 * two hosts, which are proxies of its own.
 */
final class PostgresSite implements Site {
  private static final Pattern WRITES = Pattern.compile("INSERT|UPDATE|synchronous_commit");

  private final String[] settings;
  private final List<List<TcpProxy>> proxies = new ArrayList<>();
  private Postgres primary;
  private @Nullable Postgres standby;
  private int primaryHost;

  PostgresSite(int nodes, List<String> extraSettings, @Nullable Disk disk) throws IOException {
    List<String> all =
        new ArrayList<>(List.of("max_connections=300", "max_wal_size=64MB", "min_wal_size=32MB"));
    if (disk == null) {
      all.addAll(
          List.of(
              "synchronous_standby_names=walreceiver",
              "wal_keep_size=128MB",
              "wal_retrieve_retry_interval=100"));
    }
    all.addAll(extraSettings);
    settings = all.toArray(String[]::new);
    primary = Postgres.create(settings);
    if (disk == null) {
      standby = primary.standby(settings);
    } else {
      primary.stop();
      disk.adopt(primary.folder().resolve("data"));
      primary.start();
    }
    for (int i = 0; i < nodes; i++) {
      proxies.add(
          List.of(
              new TcpProxy(primary.port()),
              new TcpProxy((standby == null ? primary : standby).port())));
    }
  }

  /** All but the first node send each statement's text, so that a proxy can see their commits. */
  @Override
  public String url(int node) {
    return proxies.get(node).stream()
            .map(proxy -> "127.0.0.1:" + proxy.port())
            .collect(Collectors.joining(",", "jdbc:postgresql://", "/postgres?user=onward"))
        + "&targetServerType=primary&hostRecheckSeconds=1&sslmode=disable&socketTimeout=15&loginTimeout=2"
        + (node == 0 ? "" : "&prepareThreshold=0");
  }

  @Override
  public String directUrl() {
    return primary.url("postgres");
  }

  @Override
  public List<Fault> faults(Random random) {
    List<Fault> faults = new ArrayList<>();
    faults.add(new Fault("cut", 25, () -> cut(proxy(random.nextInt(proxies.size())))));
    faults.add(
        new Fault(
            "cut-after-commit",
            35,
            () -> cutAfterCommit(proxy(random.nextInt(1, proxies.size())))));
    faults.add(new Fault("black-hole", 4, () -> blackHole(proxy(random.nextInt(proxies.size())))));
    faults.add(new Fault("read-only", 5, this::readOnly));
    faults.add(new Fault("database-crash", 3, this::crashAndRevive));
    if (standby != null) {
      faults.add(new Fault("failover", 1, this::failOver));
    }
    return faults;
  }

  private TcpProxy proxy(int node) {
    return proxies.get(node).get(primaryHost);
  }

  private static boolean cut(TcpProxy proxy) {
    proxy.cut();
    return true;
  }

  private static boolean cutAfterCommit(TcpProxy proxy) throws InterruptedException {
    CountDownLatch seen = new CountDownLatch(1);
    proxy.cutAfter(request -> {
      boolean commit = request.contains("COMMIT\0") && WRITES.matcher(request).find();
      if (commit) {
        seen.countDown();
      }
      return commit;
    });
    boolean cut = seen.await(500, TimeUnit.MILLISECONDS);
    if (!cut) {
      proxy.cutAfter(request -> false);
    }
    return cut;
  }

  private static boolean blackHole(TcpProxy proxy) throws InterruptedException {
    proxy.blackHole(true);
    Thread.sleep(500);
    proxy.blackHole(false);
    return true;
  }

  private boolean readOnly() throws InterruptedException {
    primary.execute("ALTER SYSTEM SET default_transaction_read_only = on");
    primary.execute("SELECT pg_reload_conf()");
    Thread.sleep(1_000);
    primary.execute("ALTER SYSTEM RESET default_transaction_read_only");
    primary.execute("SELECT pg_reload_conf()");
    return true;
  }

  private boolean crashAndRevive() {
    crash();
    revive();
    return true;
  }

  private boolean failOver() {
    Postgres promoted = requireNonNull(standby);
    primary.close();
    primary = promoted;
    promoted.tool("pg_ctl", "-D", "data", "-w", "promote");
    Postgres next = promoted.standby(settings);
    standby = next;
    proxies.forEach(hosts -> hosts.get(primaryHost).redirect(next.port()));
    primaryHost = 1 - primaryHost;
    return true;
  }

  @Override
  public void crash() {
    if (isRunning()) {
      primary.stop();
    }
  }

  @Override
  public void revive() {
    if (!isRunning()) {
      primary.start();
    }
  }

  /** The pid file alone does not tell: a power loss can bring a deleted one back. */
  private boolean isRunning() {
    try {
      primary.tool("pg_ctl", "-D", "data", "status");
      return true;
    } catch (IllegalStateException e) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    for (List<TcpProxy> hosts : proxies) {
      for (TcpProxy proxy : hosts) {
        proxy.close();
      }
    }
    crash();
    Programs.delete(primary.folder());
    if (standby != null) {
      standby.close();
    }
  }
}
