package dev.onward.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.Target;
import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import dev.onward.server.Tokens;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A server on loopback, with an endpoint that refuses each body that holds {@code EURO}. */
final class Shop implements AutoCloseable {
  static final String TOKEN = "console-test-token-0123456789";
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final Server server;
  final Onward onward;
  final Tokens tokens;
  private final HttpServer endpoint;
  private final Map<String, List<byte[]>> accepted = new ConcurrentHashMap<>();

  Shop(Path folder) throws IOException {
    endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    endpoint.createContext("/", this::answer);
    endpoint.start();
    server = Server.start(settings(folder));
    onward = server.onward();
    tokens = new Tokens(onward, TOKEN);
  }

  static ServerSettings settings(Path folder) {
    return new ServerSettings().dataFolder(folder).listen("127.0.0.1:0").token(TOKEN);
  }

  static void until(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(condition);
  }

  String hook(String name) {
    return "http://127.0.0.1:" + endpoint.getAddress().getPort() + "/" + name;
  }

  List<byte[]> acceptedBy(String name) {
    return accepted.computeIfAbsent(name, any -> new CopyOnWriteArrayList<>());
  }

  /** An HTTP subscription to the topics that start with its name, not yet stored. */
  Subscription http(String name) {
    ObjectNode settings = JsonNodeFactory.instance.objectNode().put("url", hook(name));
    return Subscription.named(name).topics(name + ".>").target(new Target("http", settings));
  }

  /**
   * A Java subscription that parks each message once, and then adds its deliveries to the queue.
   */
  Queue<Delivery> parkingOnce(String name, String error) {
    Queue<Delivery> delivered = new ConcurrentLinkedQueue<>();
    Set<String> seen = ConcurrentHashMap.newKeySet();
    onward
        .subscriptions()
        .put(
            Subscription.named(name)
                .topics(name + ".>")
                .decide(
                    byte[].class,
                    (body, delivery) -> {
                      if (seen.add(delivery.id())) {
                        return Outcome.park(error);
                      }
                      delivered.add(delivery);
                      return Outcome.done();
                    }));
    return delivered;
  }

  /** Publishes a message that will be parked, and waits until it is. */
  Parked park(Message message) {
    String id = onward.publish(message).id();
    Supplier<String> parkedId =
        () -> onward.messages().status(id).orElseThrow().deliveries().get(0).parkedId();
    until(() -> parkedId.get() != null);
    return onward.parked().get(parkedId.get()).orElseThrow();
  }

  long parked(String subscription) {
    return onward.parked().count(ParkedFilter.ALL.subscription(subscription));
  }

  SubscriptionStatus status(String subscription) {
    return onward.subscriptions().get(subscription).orElseThrow();
  }

  String token(String name, String... scopes) {
    return tokens.create(tokens.admin(), name, List.of(scopes));
  }

  @Override
  public void close() {
    server.close();
    endpoint.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      if (new String(body, UTF_8).contains("EURO")) {
        byte[] error =
            ("order " + (4000 + body.length) + ": unknown currency EURO").getBytes(UTF_8);
        exchange.sendResponseHeaders(422, error.length);
        exchange.getResponseBody().write(error);
      } else {
        acceptedBy(exchange.getRequestURI().getPath().substring(1)).add(body);
        exchange.sendResponseHeaders(204, -1);
      }
    }
  }
}
