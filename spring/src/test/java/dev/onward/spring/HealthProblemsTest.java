package dev.onward.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.list;

import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.ParkedFilter;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** The health indicator lists the node's problems, and stays UP while publishes can be stored. */
@ExtendWith(OutputCaptureExtension.class)
class HealthProblemsTest {
  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
  private final ApplicationContextRunner application =
      Applications.on(database)
          .withUserConfiguration(ManualNode.class)
          .withBean(OnwardCustomizer.class, () -> builder -> builder.clock(now::get));

  static class ManualNode {
    @Bean
    ManualOnward onward(OnwardBuilder builder) {
      return builder.startManual();
    }
  }

  static class FailingListener {
    @OnwardListener(name = "charge-card", topics = "order")
    void chargeCard() {
      throw new IllegalStateException("gateway key is missing");
    }
  }

  @Test
  void failingListenerIsLoggedOnceAndNamedByHealth(CapturedOutput output) {
    application
        .withUserConfiguration(FailingListener.class)
        .run(context -> {
          context.getBean(Onward.class).publish(Collections.nCopies(50, Message.to("order")));
          for (int i = 0; i < 3; i++) {
            advanceClock(context, Duration.ofMinutes(5));
          }
          assertThat(output.getAll()).containsOnlyOnce("FailingListener.chargeCard(");
          assertUpAndGetProblems(context).anyMatch(problem -> problem.contains("charge-card"));
        });
  }

  @Test
  void disabledFsyncIsListedAsProblem() {
    try (Postgres server = Postgres.create("fsync=off")) {
      Applications.manual(
              Applications.on(database, pool -> pool.setJdbcUrl(server.url("postgres"))))
          .run(context ->
              assertUpAndGetProblems(context).anyMatch(problem -> problem.contains("fsync=off")));
    }
  }

  @Test
  void unroutedMessageIsReportedAndParkedUnlessTopicIsDropped() {
    application
        .withPropertyValues("onward.retention=10d", "onward.drop-unrouted=audit.>,metrics.*")
        .run(context -> {
          Onward onward = context.getBean(Onward.class);
          onward.publish(Message.to("audit.login"));
          onward.publish(Message.to("metrics.cpu"));
          onward.publish(Message.to("order"));

          advanceClock(context, Duration.ofDays(10).minusHours(1));
          assertUpAndGetProblems(context).anyMatch(problem -> problem.contains("unrouted"));

          advanceClock(context, Duration.ofHours(2));
          assertThat(onward.parked().search(ParkedFilter.ALL, 10, null).items())
              .extracting(parked -> parked.message().topic())
              .containsExactly("order");
        });
  }

  private void advanceClock(ApplicationContext context, Duration duration) {
    now.updateAndGet(instant -> instant.plus(duration));
    Applications.drain(context);
  }

  private static ListAssert<String> assertUpAndGetProblems(ApplicationContext context) {
    Health health = context.getBean(HealthIndicator.class).health();
    assertThat(health.getStatus()).isEqualTo(Status.UP);
    return assertThat(health.getDetails().get("problems")).asInstanceOf(list(String.class));
  }
}
