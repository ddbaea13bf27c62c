package dev.onward.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.State;
import dev.onward.fixtures.TestDatabase;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Thirty threads call Onward while ten of them hold every connection of the application's pool. */
class ExhaustedPoolTest {
  private static final int THREAD_COUNT = 30;
  private static final int POOL_SIZE = 10;
  private static final int TIMEOUT_SECONDS = 60;

  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.POSTGRESQL);

  enum Setup {
    JDBC,
    JPA,
    JTA,
    LAZY_PROXY,
    TRANSACTION_AWARE_PROXY,
    /** A wrapper that the starter cannot unwrap, so the node shares the application's pool. */
    CUSTOM_WRAPPER
  }

  /** Where a thread holds a connection without an active transaction. */
  enum Phase {
    AFTER_COMMIT,
    AFTER_ROLLBACK,
    EVENT_LISTENER,
    SUPPORTS,
    NOT_SUPPORTED,
    OPEN_IN_VIEW
  }

  @ParameterizedTest
  @EnumSource(names = {"JDBC", "JPA", "JTA", "CUSTOM_WRAPPER"})
  void callsInTransactionNeedNoSecondConnection(Setup setup) {
    createRunner(setup)
        .run(context -> {
          Onward onward = context.getBean(Onward.class);
          onward.publish(Collections.nCopies(THREAD_COUNT, Message.to("job")));
          List<Delivery> deliveries = new ArrayList<>();
          while (deliveries.size() < THREAD_COUNT) {
            deliveries.addAll(
                onward.subscriptions().pull("jobs", THREAD_COUNT, Duration.ofSeconds(10)).get());
          }
          List<String> messageIds = deliveries.stream().map(_ -> publishDelayed(onward)).toList();

          runConcurrently(
              work -> runInTransaction(context, Propagation.REQUIRED, work),
              index -> {
                assertThat(onward.messages().status(messageIds.get(index))).isPresent();
                assertThat(onward.subscriptions().get("jobs")).isPresent();
                assertThat(onward.operations().health().ready()).isTrue();
                onward.messages().cancel(messageIds.get(index));
                onward.subscriptions().settle(deliveries.get(index).receipt(), Outcome.done());
                assertThatThrownBy(() -> onward.subscriptions().pause("jobs"))
                    .isInstanceOf(InvalidException.class);
              });

          Applications.eventually()
              .until(() -> Applications.status(context, "jobs").unfinished() == 0);
          assertThat(Applications.status(context, "jobs").counts())
              .containsEntry(State.CANCELLED, (long) THREAD_COUNT)
              .containsEntry(State.DELIVERED, (long) THREAD_COUNT);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "JDBC, AFTER_COMMIT",
    "JDBC, AFTER_ROLLBACK",
    "JDBC, EVENT_LISTENER",
    "JDBC, SUPPORTS",
    "JDBC, NOT_SUPPORTED",
    "JPA, EVENT_LISTENER",
    "JPA, OPEN_IN_VIEW",
    "JTA, AFTER_COMMIT",
    "JTA, EVENT_LISTENER",
    "LAZY_PROXY, AFTER_COMMIT",
    "TRANSACTION_AWARE_PROXY, AFTER_COMMIT"
  })
  void callsOutsideTransactionDoNotWaitForApplicationPool(Setup setup, Phase phase) {
    createRunner(setup).run(context -> assertPublishAndCancelSucceed(context, phase));
  }

  @ParameterizedTest
  @EnumSource(names = {"AFTER_COMMIT", "AFTER_ROLLBACK", "EVENT_LISTENER"})
  void newJdbcTransactionReusesIdleConnection(Phase phase) {
    database.execute("CREATE TABLE result (id int)");
    createRunner(Setup.JDBC)
        .run(context -> {
          Onward onward = context.getBean(Onward.class);
          JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
          runConcurrently(
              work -> runInPhase(context, phase, work),
              index -> {
                assertThatThrownBy(() ->
                        onward.inTransaction(_ -> {
                          jdbc.update("INSERT INTO result VALUES (?)", -1);
                          throw new IllegalStateException("rolled back");
                        }))
                    .hasMessage("rolled back");
                onward
                    .inbox("webhook")
                    .once("event-" + index, _ -> jdbc.update("INSERT INTO result VALUES (?)", 1));
              });
          assertThat(database.column("SELECT id FROM result"))
              .hasSize(THREAD_COUNT)
              .containsOnly("1");
        });
  }

  @Test
  void nodeDataSourcePropertySeparatesNodeFromCustomPool() {
    createRunner(Setup.CUSTOM_WRAPPER)
        .withBean(
            "nodePool",
            DataSource.class,
            () -> database.pool(_ -> {}),
            definition -> definition.setAutowireCandidate(false))
        .withPropertyValues("onward.node-data-source=nodePool")
        .run(context -> assertPublishAndCancelSucceed(context, Phase.AFTER_COMMIT));
  }

  private static void assertPublishAndCancelSucceed(ApplicationContext context, Phase phase)
      throws Exception {
    Onward onward = context.getBean(Onward.class);
    runConcurrently(
        work -> runInPhase(context, phase, work),
        _ -> {
          String messageId = publishDelayed(onward);
          assertThat(onward.messages().status(messageId)).isPresent();
          assertThat(onward.messages().cancel(messageId)).isEqualTo(1);
        });
    assertThat(Applications.status(context, "jobs").count(State.CANCELLED)).isEqualTo(THREAD_COUNT);
  }

  private static String publishDelayed(Onward onward) {
    return onward.publish(Message.to("job").delay(Duration.ofHours(1))).id();
  }

  private ApplicationContextRunner createRunner(Setup setup) {
    ApplicationContextRunner runner =
        switch (setup) {
          case JDBC -> Applications.createRunner(this::createPool);
          case JPA -> JpaTransactionsTest.addJpa(Applications.createRunner(this::createPool));
          case JTA -> XaApplications.createRunner(() -> XaApplications.createXaPool(database));
          case LAZY_PROXY ->
              Applications.createRunner(() -> new LazyConnectionDataSourceProxy(createPool()));
          case TRANSACTION_AWARE_PROXY ->
              Applications.createRunner(() -> new TransactionAwareDataSourceProxy(createPool()));
          case CUSTOM_WRAPPER ->
              Applications.createRunner(() -> new DelegatingDataSource(createPool()) {});
        };
    return runner
        .withUserConfiguration(TransactionsSuite.Service.class)
        .withPropertyValues(
            "onward.subscriptions.jobs.topics=job", "onward.subscriptions.jobs.target.type=pull");
  }

  private DataSource createPool() {
    return database.pool(config -> {
      config.setMaximumPoolSize(POOL_SIZE);
      config.setConnectionTimeout(SECONDS.toMillis(TIMEOUT_SECONDS));
    });
  }

  /**
   * Runs {@code calls} on each thread inside {@code connectionScope}. No thread releases its
   * connection until {@code POOL_SIZE} threads have finished their calls.
   */
  private static void runConcurrently(Consumer<Runnable> connectionScope, IntConsumer calls)
      throws Exception {
    CountDownLatch poolExhausted = new CountDownLatch(POOL_SIZE);
    CountDownLatch callsFinished = new CountDownLatch(POOL_SIZE);
    CountDownLatch successes = new CountDownLatch(THREAD_COUNT);
    try (ExecutorService executor = Executors.newFixedThreadPool(THREAD_COUNT)) {
      List<Future<?>> results = new ArrayList<>();
      for (int i = 0; i < THREAD_COUNT; i++) {
        int index = i;
        Runnable work =
            () -> {
              countDownAndAwait(poolExhausted);
              calls.accept(index);
              countDownAndAwait(callsFinished);
              successes.countDown();
            };
        results.add(executor.submit(() -> connectionScope.accept(work)));
      }
      for (Future<?> result : results) {
        result.get();
      }
    }
    // Spring logs an exception from an afterCompletion callback and does not rethrow it.
    assertThat(successes.getCount()).as("failed threads").isZero();
  }

  private static void countDownAndAwait(CountDownLatch latch) {
    latch.countDown();
    try {
      assertThat(latch.await(TIMEOUT_SECONDS, SECONDS)).as("latch released").isTrue();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs a query first, so that the thread holds a connection during {@code work}. */
  private static void runInTransaction(
      ApplicationContext context, Propagation propagation, Runnable work) {
    new TransactionsSuite.App(context)
        .createTemplate(propagation)
        .executeWithoutResult(_ -> {
          context.getBean(JdbcTemplate.class).execute("SELECT 1");
          work.run();
        });
  }

  private static void runInPhase(ApplicationContext context, Phase phase, Runnable work) {
    TransactionsSuite.App app = new TransactionsSuite.App(context);
    switch (phase) {
      case AFTER_COMMIT ->
          runInTransaction(
              context,
              Propagation.REQUIRED,
              () ->
                  TransactionSynchronizationManager.registerSynchronization(
                      new TransactionSynchronization() {
                        @Override
                        public void afterCommit() {
                          work.run();
                        }
                      }));
      case AFTER_ROLLBACK ->
          app.rollBack(() ->
              TransactionSynchronizationManager.registerSynchronization(
                  new TransactionSynchronization() {
                    @Override
                    public void afterCompletion(int status) {
                      work.run();
                    }
                  }));
      case EVENT_LISTENER -> app.commit(() -> context.publishEvent(work));
      case SUPPORTS -> runInTransaction(context, Propagation.SUPPORTS, work);
      case NOT_SUPPORTED -> {
        TransactionTemplate suspending = app.createTemplate(Propagation.NOT_SUPPORTED);
        app.commit(() -> suspending.executeWithoutResult(_ -> work.run()));
      }
      case OPEN_IN_VIEW -> {
        // OpenEntityManagerInViewInterceptor binds an EntityManager to the request in this way.
        EntityManagerFactory factory = context.getBean(EntityManagerFactory.class);
        try (EntityManager entityManager = factory.createEntityManager()) {
          TransactionSynchronizationManager.bindResource(
              factory, new EntityManagerHolder(entityManager));
          runInTransaction(context, Propagation.REQUIRED, () -> {});
          work.run();
        } finally {
          TransactionSynchronizationManager.unbindResource(factory);
        }
      }
    }
  }
}
