package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;

/** An empty database with a table of numbers, and the nodes that a test starts on it. */
abstract class OnOneStore {
  final TestDatabase database;
  volatile Instant now = Instant.now();
  private final List<Onward> nodes = new ArrayList<>();

  OnOneStore(TestDatabase.Kind kind) {
    database = new TestDatabase(kind);
    database.execute("CREATE TABLE effects (n integer)");
  }

  @AfterEach
  void stop() {
    nodes.forEach(Onward::close);
    database.close();
  }

  /** A node with threads of its own. */
  Onward start(Subscription... subscriptions) {
    return start(database.dataSource(), subscriptions);
  }

  Onward start(DataSource pool, Subscription... subscriptions) {
    OnwardBuilder builder = Onward.builder(pool);
    Stream.of(subscriptions).forEach(builder::subscribe);
    Onward node = builder.start();
    nodes.add(node);
    return node;
  }

  /** A node that delivers only in {@link #drain}, on a clock that stands still. */
  ManualOnward manual(Subscription... subscriptions) {
    OnwardBuilder builder = Onward.builder(database.dataSource()).clock(() -> now);
    Stream.of(subscriptions).forEach(builder::subscribe);
    ManualOnward node = builder.startManual();
    nodes.add(node);
    return node;
  }

  static void drain(ManualOnward node) {
    for (int steps = 0; node.step(); steps++) {
      assertThat(steps).isLessThan(10_000);
    }
  }

  void advance(ManualOnward node, Duration time) {
    drain(node);
    now = now.plus(time);
    drain(node);
  }

  /** Takes the topic of its own name, and parks at the first failure. */
  static Subscription on(String topic) {
    return Subscription.named(topic).topics(topic).retry(Retry.DEFAULT.maxAttempts(1));
  }

  /** Records each number as an effect, in the delivery's transaction. */
  static Subscription recording(String topic) {
    return on(topic)
        .transactional()
        .handle(Integer.class, (n, delivery) -> record(delivery.connection(), n));
  }

  static Message number(String topic, int n) {
    return Message.to(topic).json(n);
  }

  static List<Message> numbers(String topic, int count) {
    return IntStream.rangeClosed(1, count).mapToObj(n -> number(topic, n)).toList();
  }

  static void record(Connection connection, int n) throws SQLException {
    execute(connection, "INSERT INTO effects VALUES (" + n + ")");
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The committed effects, in order. */
  List<Integer> effects() {
    return database.column("SELECT n FROM effects ORDER BY n").stream()
        .map(Integer::valueOf)
        .toList();
  }

  /** A connection of the application's, with a transaction open. */
  Connection begin() throws SQLException {
    Connection connection = database.dataSource().getConnection();
    connection.setAutoCommit(false);
    return connection;
  }

  static List<Parked> parked(Onward node) {
    return node.parked().search(ParkedFilter.ALL, 100, null).items();
  }

  static void eventually(Runnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(assertion::run);
  }
}
