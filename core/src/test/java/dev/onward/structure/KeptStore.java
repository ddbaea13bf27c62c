package dev.onward.structure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Handler;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.ParkedFilter;
import dev.onward.Retry;
import dev.onward.Schema;
import dev.onward.Subscription;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A small store with a delivery in every state, kept as SQL in the test resources. For a release
 * with a new schema version, write that version's with {@code mvn test -pl core -am
 * -Dtest=KeptStoreTest -Donward.rewrite}.
 */
final class KeptStore {
  static final Instant WRITTEN_AT = Instant.parse("2030-01-01T00:00:00Z");
  static final String TOPIC = "order.placed";

  private KeptStore() {}

  static Path file(TestDatabase.Kind kind, int schemaVersion) {
    return Path.of(
        "src/test/resources/stores",
        kind.name().toLowerCase(Locale.ROOT) + "-" + schemaVersion + ".sql");
  }

  /** Loads the store that a release wrote into an empty database. */
  static void load(TestDatabase database, int schemaVersion) throws IOException, SQLException {
    try (Connection connection = database.dataSource().getConnection();
        Statement statement = connection.createStatement()) {
      for (String sql : Files.readString(file(database.kind(), schemaVersion)).split(";\\R", 0)) {
        statement.execute(sql);
      }
    }
  }

  /** The one subscription. Each call notes its body in the table {@code effect}. */
  static Subscription billing(Handler.Decider<String> decider) {
    return Subscription.named("billing")
        .topics(TOPIC)
        .orderedByKey()
        .retry(Retry.fixed(Duration.ofMinutes(1)))
        .transactional()
        .decide(
            String.class,
            (body, delivery) -> {
              try (PreparedStatement insert =
                  delivery
                      .transaction()
                      .connection()
                      .prepareStatement("INSERT INTO effect VALUES (?)")) {
                insert.setString(1, body);
                insert.executeUpdate();
              }
              return decider.decide(body, delivery);
            });
  }

  static void settle(ManualOnward onward) {
    for (int steps = 0; onward.step(); steps++) {
      assertThat(steps).isLessThan(1_000);
    }
  }

  static void write(TestDatabase.Kind kind) throws IOException {
    try (TestDatabase database = new TestDatabase(kind)) {
      database.execute("CREATE TABLE effect (body text)");
      fill(database);
      Files.createDirectories(file(kind, Schema.VERSION).getParent());
      Files.writeString(file(kind, Schema.VERSION), dump(database));
    }
  }

  /** Each message's body says where it is left. */
  private static void fill(TestDatabase database) {
    Deque<Runnable> tasks = new ArrayDeque<>();
    AtomicBoolean holding = new AtomicBoolean();
    ManualOnward onward =
        Onward.builder(database.dataSource())
            .clock(() -> WRITTEN_AT)
            .random(new SplittableRandom(1))
            .workers(1)
            .executor(task -> {
              if (holding.get()) {
                tasks.add(task);
              } else {
                task.run();
              }
            })
            .subscribe(
                billing((body, delivery) ->
                    switch (body) {
                      case "retrying" -> Outcome.retry("not yet");
                      case "awaiting" -> Outcome.deferred();
                      case "parked", "dropped" -> Outcome.park("declined");
                      default -> Outcome.done();
                    }))
            .startManual();
    Function<String, Message> message =
        body -> Message.to(TOPIC).text(body).header("shop", "north");
    onward.publish(message.apply("dropped"));
    settle(onward);
    onward.parked().discardAll(ParkedFilter.ALL, count -> {});
    onward
        .messages()
        .cancel(onward.publish(message.apply("cancelled").delay(Duration.ofMinutes(5))).id());
    onward.publish(
        List.of(
            message.apply("delivered").idempotencyKey("first"),
            message.apply("retrying").key("a"),
            message.apply("behind its key").key("a"),
            message.apply("awaiting"),
            message.apply("parked"),
            message.apply("scheduled").delay(Duration.ofMinutes(5))));
    settle(onward);
    onward.registry("notes").put("one", JsonNodeFactory.instance.objectNode().put("kept", true));
    holding.set(true);
    onward.publish(message.apply("committed but not settled"));
    settle(onward);
    tasks.remove().run();
    // A second node leases one and dies before it runs.
    ManualOnward second =
        Onward.builder(database.dataSource())
            .clock(() -> WRITTEN_AT)
            .random(new SplittableRandom(2))
            .executor(task -> {})
            .subscribe(billing((body, delivery) -> Outcome.done()))
            .startManual();
    second.publish(message.apply("running"));
    second.halt();
    onward.halt();
    try (ManualOnward publisher =
        Onward.builder(database.dataSource())
            .clock(() -> WRITTEN_AT)
            .random(new SplittableRandom(3))
            .startManual()) {
      publisher.publish(message.apply("in the backlog"));
      publisher.inTransaction(transaction -> transaction.publish(message.apply("in the outbox")));
      publisher.halt();
    }
  }

  private static String dump(TestDatabase database) {
    if (database.kind() == TestDatabase.Kind.SQLITE) {
      Path file = Path.of(database.url().substring("jdbc:sqlite:".length()));
      return Programs.run(
          file.getParent(), List.of(Programs.find("sqlite3").toString(), file.toString(), ".dump"));
    }
    String schema = database.column("SELECT current_schema()").get(0);
    return Postgres.shared()
        .tool(
            "pg_dump",
            "-h",
            "127.0.0.1",
            "-p",
            "" + Postgres.shared().port(),
            "-U",
            "onward",
            "-n",
            schema,
            "--inserts",
            "--no-owner",
            "postgres")
        .lines()
        .filter(line -> !line.matches("|--.*|\\\\.*|SET \\w+ = .*|CREATE SCHEMA .*|.*set_config.*"))
        .map(line -> line.replace(schema + ".", ""))
        .collect(Collectors.joining("\n", "", "\n"));
  }
}
