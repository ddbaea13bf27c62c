package dev.onward.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Extension;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Outcome;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.fixtures.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.postgresql.ds.PGSimpleDataSource;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A failover to an asynchronous replica that lags. The nodes open a connection for each
 * transaction, so none of them sees an error.
 */
@Timeout(180)
class FailoverIT {
  private final Postgres primary = Postgres.create("fsync=off");
  private final PGSimpleDataSource dataSource = new PGSimpleDataSource();
  private final List<ManualOnward> nodes = new ArrayList<>();
  private final List<Runnable> queuedAttempts = new ArrayList<>();
  private Postgres replica;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  FailoverIT() {
    dataSource.setUrl(primary.url("postgres"));
  }

  @AfterEach
  void stopServers() {
    nodes.forEach(ManualOnward::halt);
    primary.close();
    if (replica != null) {
      replica.close();
    }
  }

  @Test
  void reusedPositionsDeliverTheirNewMessagesAndTheLossIsReported() {
    ManualOnward first = startNode(pullSubscription("billing", "order"));
    ManualOnward second = startNode();
    stopReplication();
    first.publish(createMessages("order", "old"));
    assertThat(pullAndSettle(first, "billing")).isEqualTo(createBodies("old"));

    promoteReplica();
    second.publish(createMessages("order", "new"));

    assertThat(pullAndSettle(first, "billing")).isEqualTo(createBodies("new"));
    assertThat(first.operations().health().problems())
        .anyMatch(problem -> problem.contains("lost commits"));
  }

  @Test
  void aReusedSubscriptionIdRoutesAndServesOnlyItsNewSubscription() {
    ManualOnward first = startNode();
    ManualOnward second = startNode();
    stopReplication();
    first.subscriptions().put(pullSubscription("marketing", "news"));
    var marketingPoll = first.subscriptions().pull("marketing", 100, Duration.ofHours(1));
    drain(first);

    promoteReplica();
    second.subscriptions().put(pullSubscription("billing", "order"));
    first.publish(createMessages("news", "news"));
    first.publish(createMessages("order", "order"));
    drain(first);

    assertThat(marketingPoll).isCompletedWithValue(List.of());
    assertThat(first.subscriptions().get("marketing")).isEmpty();
    assertThat(pullAndSettle(first, "billing")).isEqualTo(createBodies("order"));
  }

  @Test
  void registriesFollowTheStoreWhenTheirVersionIsReusedOrLower() {
    ManualOnward first = startNode();
    ManualOnward second = startNode();
    stopReplication();
    first.registry("tokens").putIfAbsent("lost", JsonNodeFactory.instance.objectNode());

    promoteReplica();
    second.registry("tokens").putIfAbsent("kept", JsonNodeFactory.instance.objectNode());
    drain(first);

    assertThat(first.registry("tokens").all()).containsOnlyKeys("kept");
  }

  @Test
  void anAttemptFromLostCommitsDoesNotSettleTheMessageThatReusesItsPosition() {
    List<String> handled = new ArrayList<>();
    Subscription billing =
        Subscription.named("billing")
            .topics("order")
            .decide(
                String.class,
                (body, delivery) -> {
                  handled.add(body);
                  return body.equals("new") ? Outcome.retry("declined") : Outcome.done();
                });
    ManualOnward node =
        startNode(Onward.builder(dataSource).subscribe(billing).executor(queuedAttempts::add));
    node.publish(Message.to("order").text("replicated"));
    drain(node);
    stopReplication();
    node.publish(Message.to("order").text("lost"));
    drain(node);

    promoteReplica();
    String id = node.publish(Message.to("order").text("new")).id();
    runQueuedAttempts(node);

    assertThat(handled).contains("replicated", "new");
    assertThat(node.messages().status(id).orElseThrow().deliveries().getFirst().state())
        .isEqualTo(State.RETRYING);
  }

  @Test
  void aRetryWhoseSuccessWasLostRunsAgain() {
    List<Integer> attempts = new ArrayList<>();
    ManualOnward node =
        startNode(
            Subscription.named("billing")
                .topics("order")
                .retry(Retry.fixed(Duration.ofSeconds(1)))
                .decide(
                    String.class,
                    (body, delivery) -> {
                      attempts.add(delivery.attempt());
                      return delivery.attempt() == 1 ? Outcome.retry("declined") : Outcome.done();
                    }));
    node.publish(Message.to("order").text("a"));
    drain(node);
    stopReplication();
    now = now.plusSeconds(2);
    drain(node);

    promoteReplica();
    drain(node);

    assertThat(attempts).containsExactly(1, 2, 2);
  }

  @Test
  void anOutboxRowWithAReusedNumberIsNotOvertakenWithinItsKey() {
    ManualOnward node = startNode(pullSubscription("billing", "order"));
    stopReplication();
    for (int i = 0; i < 4; i++) {
      node.inTransaction(transaction -> transaction.publish(createMessages("other", "old")));
      drain(node);
    }

    promoteReplica();
    node.inTransaction(
        transaction -> transaction.publish(Message.to("order").key("k").text("first")));
    node.publish(Message.to("order").key("k").text("second"));

    assertThat(pullAndSettle(node, "billing")).containsExactly("first", "second");
  }

  @Test
  void aHandlersLostCommitIsRedoneBeforeTheNextOfItsKey() throws SQLException {
    primary.execute("CREATE TABLE effects (turn serial, body text)");
    Subscription billing =
        Subscription.named("billing")
            .topics("order")
            .orderedByKey()
            .transactional()
            .handle(
                String.class,
                (body, delivery) -> {
                  try (Statement statement = delivery.connection().createStatement()) {
                    statement.execute("INSERT INTO effects (body) VALUES ('" + body + "')");
                  }
                });
    Extension failover =
        new Extension() {
          private boolean promoted;

          @Override
          public void attempted(Delivery delivery, Attempt attempt) {
            if (!promoted) {
              promoted = true;
              promoteReplica();
            }
          }
        };
    ManualOnward node =
        startNode(
            Onward.builder(dataSource)
                .subscribe(billing)
                .extension(failover)
                .executor(queuedAttempts::add));
    node.publish(Stream.of("first", "second").map(Message.to("order").key("k")::text).toList());
    drain(node);
    stopReplication();

    runQueuedAttempts(node);

    try (Connection connection = dataSource.getConnection();
        ResultSet row =
            connection
                .createStatement()
                .executeQuery("SELECT string_agg(body, ',' ORDER BY turn) FROM effects")) {
      assertThat(row.next()).isTrue();
      assertThat(row.getString(1)).isEqualTo("first,second");
    }
  }

  private void stopReplication() {
    replica = primary.standby("fsync=off");
    replica.stop();
  }

  private void promoteReplica() {
    primary.stop();
    replica.start();
    replica.tool("pg_ctl", "-D", "data", "-w", "promote");
    dataSource.setUrl(replica.url("postgres"));
  }

  private ManualOnward startNode(Subscription... subscriptions) {
    OnwardBuilder builder = Onward.builder(dataSource);
    Stream.of(subscriptions).forEach(builder::subscribe);
    return startNode(builder);
  }

  private ManualOnward startNode(OnwardBuilder builder) {
    ManualOnward node = builder.clock(() -> now).startManual();
    nodes.add(node);
    return node;
  }

  private void runQueuedAttempts(ManualOnward node) {
    for (drain(node); !queuedAttempts.isEmpty(); drain(node)) {
      queuedAttempts.removeFirst().run();
    }
  }

  private static void drain(ManualOnward node) {
    for (int steps = 0; node.step(); steps++) {
      assertThat(steps).isLessThan(1_000);
    }
  }

  private static List<String> pullAndSettle(ManualOnward node, String subscription) {
    var poll = node.subscriptions().pull(subscription, 100, Duration.ZERO);
    drain(node);
    poll.join()
        .forEach(delivery -> node.subscriptions().settle(delivery.receipt(), Outcome.done()));
    return poll.join().stream().map(Delivery::text).toList();
  }

  private static Subscription pullSubscription(String name, String topic) {
    return Subscription.named(name).topics(topic).target(Target.PULL);
  }

  private static List<String> createBodies(String prefix) {
    return IntStream.range(0, 20).mapToObj(index -> prefix + index).toList();
  }

  private static List<Message> createMessages(String topic, String prefix) {
    return createBodies(prefix).stream().map(Message.to(topic)::text).toList();
  }
}
