package dev.onward.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.OnwardBuilder;
import dev.onward.Subscription;
import dev.onward.UnavailableException;
import dev.onward.fixtures.TestDatabase;
import dev.onward.store.ProgressTable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Sequences that only one seed in thousands reaches, scripted so that each build runs them. */
class RareSequenceTest {
  private final List<ManualOnward> nodes = new ArrayList<>();
  private Store store;
  private Instant now = Instant.ofEpochMilli(Simulation.START);

  @BeforeEach
  void openStore() throws Exception {
    store = new Store(TestDatabase.Kind.SQLITE);
  }

  @AfterEach
  void closeStore() throws SQLException {
    nodes.forEach(ManualOnward::halt);
    store.close();
  }

  @Test
  void publishWithUnknownCommitIsNotRepeatedAfterItsLogRowIsPruned() {
    List<String> handled = new ArrayList<>();
    ManualOnward consumer =
        startNode(
            store
                .builder(Callable::call)
                .retention(Duration.ofSeconds(3))
                .subscribe(createSubscription(handled::add)));
    AtomicBoolean failNextCommit = new AtomicBoolean();
    ManualOnward publisher =
        startNode(
            store.builder(commit -> {
              Object result = commit.call();
              if (failNextCommit.getAndSet(false)) {
                runFor(consumer, 10);
                throw new SQLException("the connection broke after the commit", "08006");
              }
              return result;
            }));
    failNextCommit.set(true);

    assertThatThrownBy(() -> publisher.publish(Message.to("order").text("once")))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("may have been stored");

    runFor(consumer, 2);
    assertThat(handled).containsExactly("once");
  }

  @Test
  void nodeThatLostItsLeaseLeasesNoMessageOfAKeyThatAnotherNodeHolds() {
    Message message = Message.to("order").key("account");
    List<Long> leasedPositions = new ArrayList<>();
    Subscription subscription =
        createSubscription(body -> {
          if (body.equals("first")) {
            // This call outlasts its lease. The other node takes it over, and only queues it.
            runFor(nodes.getLast(), 12);
            nodes.getFirst().publish(message.text("second"));
            runFor(nodes.getFirst(), 1);
            leasedPositions.addAll(readLeasedPositions());
          }
        });
    List<Runnable> tasks = new ArrayList<>();
    ManualOnward stalled =
        startNode(store.builder(Callable::call).subscribe(subscription).executor(tasks::add));
    stalled.publish(message.text("warm-up"));
    runFor(stalled, 1);
    tasks.removeFirst().run();
    stalled.publish(message.text("first"));
    runFor(stalled, 1);
    startNode(store.builder(Callable::call).subscribe(subscription).executor(_ -> {}));

    tasks.removeFirst().run();

    assertThat(leasedPositions).containsExactly(1L);
  }

  private static Subscription createSubscription(Consumer<String> handler) {
    return Subscription.named("billing")
        .topics("order")
        .orderedByKey()
        .timeout(Duration.ofMinutes(1))
        .handle(String.class, (body, _) -> handler.accept(body));
  }

  private ManualOnward startNode(OnwardBuilder builder) {
    nodes.add(builder.clock(() -> now).startManual());
    return nodes.getLast();
  }

  private void runFor(ManualOnward node, int seconds) {
    for (int second = 0; second < seconds; second++) {
      for (int stepCount = 0; node.step(); stepCount++) {
        assertThat(stepCount).isLessThan(1_000);
      }
      now = now.plusSeconds(1);
    }
  }

  private List<Long> readLeasedPositions() {
    return store.database.read(ProgressTable::surveyAll).stream()
        .flatMap(survey -> survey.progress().leases.values().stream())
        .flatMap(lease -> lease.positions.stream().boxed())
        .toList();
  }
}
