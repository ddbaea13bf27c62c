package dev.onward.behaviour;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Extension;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.Retry;
import dev.onward.Schema;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.UnavailableException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class LifecycleTest extends OnBothStores {
  private final Semaphore gate = new Semaphore(0);

  /** Each attempt waits for a permit. */
  private Subscription gated() {
    return billing(
            (body, delivery) -> {
              gate.acquire();
              return Outcome.done();
            })
        .timeout(ofHours(1));
  }

  @Test
  void closingFinishesWhatIsRunningAndHandsBackTheRest() {
    Onward first = startThreads(builder(gated().concurrency(2)).shutdownTimeout(PATIENCE));
    first.publish(orders(10));
    eventually(() -> calls.size() == 2);
    Thread closing = new Thread(first::close);
    closing.start();
    eventually(() -> closing.getState() == Thread.State.TIMED_WAITING);
    gate.release(2);
    eventually(() -> !closing.isAlive());
    assertThatThrownBy(() -> first.publish(order("late"))).isInstanceOf(UnavailableException.class);

    startThreads(builder(billing()));
    eventually(() -> status().count(State.DELIVERED) == 10);
    assertThat(bodies()).containsExactlyInAnyOrderElementsOf(numbers(10));
  }

  @Test
  void anAttemptThatOutlastsTheShutdownTimeOutIsHandedBackUnspent() {
    startThreads(builder(gated().retry(Retry.delays())).shutdownTimeout(ofMillis(20)));
    String id = publish(order("a"));
    eventually(() -> calls.size() == 1);
    onward.close();

    startThreads(builder(billing()));
    eventually(() -> state(id) == State.DELIVERED);
    assertThat(seenBy("billing")).extracting(Delivery::attempt).containsExactly(1, 1);
  }

  @Test
  void closingStoresWhatWasAccepted() {
    start(billing());
    var futures = orders(5).stream().map(onward::publishAsync).toList();
    stop();
    assertThat(futures).allMatch(future -> future.isDone() && !future.isCompletedExceptionally());

    start(billing());
    drain();
    assertThat(bodies()).containsExactlyInAnyOrderElementsOf(numbers(5));
  }

  @Test
  void aSoleNodeResumesWithinFiveSecondsOfACrash() {
    start(builder(billing()).executor(neverRun -> {}));
    onward.publish(orders(100));
    drain();
    assertThat(status().count(State.RUNNING)).isPositive();
    crash();
    start(billing());
    pass(ofSeconds(5));

    assertThat(bodies()).containsExactlyInAnyOrderElementsOf(numbers(100));
  }

  @Test
  void aCrashSlowsOnlyTheMessageOfAKeyThatCouldHaveCausedIt() {
    List<Long> leased = new ArrayList<>();
    Subscription ordered =
        billing(
                (body, delivery) -> {
                  leased.add(status().count(State.RUNNING) + status().count(State.DELIVERED));
                  return Outcome.done();
                })
            .orderedByKey();
    start(builder(ordered).executor(neverRun -> {}));
    onward.publish(orders(40).stream().map(order -> order.key("k")).toList());
    drain();
    assertThat(status().count(State.RUNNING)).isEqualTo(40);
    crash();
    start(ordered);
    pass(ofSeconds(5));

    assertThat(bodies()).isEqualTo(numbers(40));
    assertThat(leased).startsWith(1L, 40L);
  }

  @Test
  void aLeaseIsRenewedForAsLongAsItsHandlerRuns() {
    start(builder(gated()).executor(task -> new Thread(task).start()));
    String id = publish(order("a"));
    drain();
    eventually(() -> calls.size() == 1);
    start(billing());
    pass(ofSeconds(22));
    gate.release();
    eventually(() -> {
      pass(ofMillis(10));
      return state(id) == State.DELIVERED;
    });

    assertThat(calls).hasSize(1);
  }

  @Test
  void theOutcomeOfANodeThatLostItsLeaseAltersNothing() {
    AtomicBoolean ended = new AtomicBoolean();
    ManualOnward frozen =
        builder(
                billing(
                        (body, delivery) -> {
                          gate.acquire();
                          return Outcome.park("stale");
                        })
                    .timeout(ofHours(1)))
            .executor(task -> new Thread(task).start())
            .clock(() -> now)
            .extension(
                new Extension() {
                  @Override
                  public void attempted(Delivery delivery, Attempt attempt) {
                    ended.set(true);
                  }
                })
            .startManual();
    try (frozen) {
      String id = frozen.publish(order("a")).id();
      eventually(() -> !frozen.step() && calls.size() == 1);
      start(billing());
      pass(ofSeconds(15));
      assertThat(state(id)).isEqualTo(State.DELIVERED);
      gate.release();
      eventually(() -> !frozen.step() && ended.get());
      frozen.close();

      assertThat(state(id)).isEqualTo(State.DELIVERED);
      assertThat(status().count(State.DELIVERED)).isOne();
      assertThat(parked()).isEmpty();
    }
  }

  @Test
  void nodesThatComeAndGoUnderLoadRepeatNothing() {
    Onward steady = startThreads(builder(billing()));
    List<Message> all = orders(2_000);
    for (int i = 0; i < 4; i++) {
      try (Onward passing = builder(billing()).start()) {
        steady.publish(all.subList(i * 500, i * 500 + 250));
        passing.publish(all.subList(i * 500 + 250, i * 500 + 500));
      }
    }
    eventually(() -> status().count(State.DELIVERED) == 2_000);

    assertThat(bodies()).hasSize(2_000).doesNotHaveDuplicates();
  }

  @Test
  void nodesThatStartTogetherInstallOneSchema() {
    CyclicBarrier together = new CyclicBarrier(4);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<java.util.concurrent.Callable<Published>> starts =
        Collections.nCopies(
            4,
            () -> {
              together.await();
              try (Onward node = builder(billing()).startManual()) {
                return node.publish(order("a").idempotencyKey("k"));
              }
            });
    var results = starts.stream().map(threads::submit).toList();
    threads.shutdown();

    results.forEach(result -> assertThat(result).succeedsWithin(PATIENCE));
    assertThat(database.number("SELECT count(*) FROM onward_meta")).isOne();
    start();
    assertThat(onward.subscriptions().list(10, null).items()).hasSize(1);
    assertThat(onward.operations().health().published()).isOne();
  }

  @Test
  void thePrintedDdlServesAndANewerSchemaIsRefused() throws SQLException {
    try (Connection connection = database.dataSource().getConnection();
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(Schema.valueOf(kind.name()).ddl());
    }
    start(billing());
    publish(order("a"));
    drain();
    assertThat(bodies()).containsExactly("a");
    stop();

    database.execute("UPDATE onward_meta SET version = version + 1");
    assertThatThrownBy(this::start)
        .hasMessageContainingAll("schema version " + (Schema.VERSION + 1), "newer release");
  }
}
