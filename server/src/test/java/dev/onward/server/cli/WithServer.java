package dev.onward.server.cli;

import static org.awaitility.Awaitility.await;

import dev.onward.Delivery;
import dev.onward.Outcome;
import dev.onward.StoredMessage;
import dev.onward.Subscriptions;
import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A real server for a class of tests, each of which has a topic and subscription of one name. */
abstract class WithServer {
  private static final AtomicInteger NAMES = new AtomicInteger();

  @TempDir static Path folder;
  static Server server;
  static Cli cli;

  final String name = "t" + NAMES.incrementAndGet();

  @BeforeAll
  static void startServer() {
    server =
        Server.start(new ServerSettings().dataFolder(folder).listen("127.0.0.1:0").maxBody(10_000));
    cli = new Cli(Map.of("ONWARD_URL", server.url(), "ONWARD_DATA", folder.toString()), Set.of());
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  void subscribe() {
    cli.run("subscribe", name, name, "pull").ok();
  }

  /** Takes this many of the subscription's deliveries, and settles them. */
  List<Delivery> take(int count, Function<Delivery, Outcome> outcome) {
    Subscriptions subscriptions = server.onward().subscriptions();
    List<Delivery> taken = new ArrayList<>();
    await()
        .atMost(Cli.PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> {
          taken.addAll(subscriptions.pull(name, count - taken.size(), Duration.ofSeconds(5)).get());
          return taken.size() == count;
        });
    taken.forEach(delivery -> subscriptions.settle(delivery.receipt(), outcome.apply(delivery)));
    return taken;
  }

  /** What was published on this test's topic, if that is few. */
  List<StoredMessage> stored() {
    return server.onward().messages().tail(name, 1000, null).items();
  }

  List<String> bodies() {
    return stored().stream().map(StoredMessage::text).toList();
  }
}
