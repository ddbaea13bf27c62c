package dev.onward.spring;

import static dev.onward.spring.Applications.eventually;
import static dev.onward.spring.Applications.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.onward.From;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.fixtures.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;

class LifecycleTest {
  @RegisterExtension static final OpenTelemetryExtension TRACES = OpenTelemetryExtension.create();

  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE);
  private final Events events = new Events(new CopyOnWriteArrayList<>());
  private final ApplicationContextRunner application =
      Applications.on(database).withBean(Events.class, () -> events);

  record Events(List<String> all) {}

  record Early(Onward onward, Events events) implements SmartInitializingSingleton {
    @Override
    public void afterSingletonsInstantiated() {
      onward.publish(Message.to("early"));
      assertThat(onward.subscriptions().get("early")).isEmpty();
      events.all().add("ready");
    }

    @OnwardListener(name = "early", topics = "early")
    void listen() {
      events.all().add("handled");
    }
  }

  @Test
  void aMessagePublishedDuringTheStartIsHandledOnceEveryBeanIsReady() {
    application
        .withUserConfiguration(Early.class)
        .run(context ->
            eventually()
                .untilAsserted(() -> assertThat(events.all()).containsExactly("ready", "handled")));
  }

  static class StartupPublisher {
    private final Events events;

    StartupPublisher(Onward onward, Events events) {
      this.events = events;
      onward.publish(Message.to("order").text("start-up"));
      onward.publish(Message.to("order").text("delayed").delay(Duration.ofMinutes(1)));
    }

    @OnwardListener(name = "new-listener", topics = "order", mode = Mode.INLINE_JOINED)
    void handleOrder(String body) {
      events.all().add(body);
    }
  }

  @Test
  void newListenerReceivesStartupMessagesAndEarlierUnroutedMessages() {
    Applications.manual(application)
        .run(context -> {
          Onward onward = context.getBean(Onward.class);
          onward.publish(Message.to("order").text("unrouted"));
          onward
              .subscriptions()
              .put(Subscription.named("audit").topics("order").from(From.NOW).target(Target.PULL));
          onward.publish(Message.to("order").text("routed before start"));
        });
    Applications.manual(application)
        .withUserConfiguration(StartupPublisher.class)
        .run(context -> {
          Applications.drain(context);
          assertThat(events.all()).containsExactly("unrouted", "start-up");
          assertThat(status(context, "new-listener").count(State.SCHEDULED)).isEqualTo(1);
        });
  }

  static class Slow implements DisposableBean {
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Events events;

    Slow(Events events) {
      this.events = events;
    }

    @OnwardListener(name = "slow", topics = "slow")
    void listen() throws InterruptedException {
      events.all().add("started");
      closing.await();
      events.all().add("finished");
    }

    @EventListener(ContextClosedEvent.class)
    void closing() {
      closing.countDown();
    }

    @Override
    public void destroy() {
      events.all().add("destroyed");
    }
  }

  @Test
  void aShutdownSettlesWhatIsRunningBeforeBeansAreDestroyed() {
    application
        .withUserConfiguration(Slow.class)
        .run(context -> {
          context.getBean(Onward.class).publish(Message.to("slow"));
          eventually().until(() -> events.all().contains("started"));
        });
    assertThat(events.all()).containsExactly("started", "finished", "destroyed");
    application.run(
        context -> assertThat(status(context, "slow").count(State.DELIVERED)).isEqualTo(1));
  }

  @Test
  void theApplicationsRegistryAndTracerSeeEachDeliveryEvenAfterAPause() {
    MeterRegistry registry = new SimpleMeterRegistry();
    application
        .withUserConfiguration(Early.class)
        .withBean(MeterRegistry.class, () -> registry)
        .withBean(OpenTelemetry.class, TRACES::getOpenTelemetry)
        .run(context -> {
          eventually().until(() -> events.all().contains("handled"));
          context.pause();
          context.restart();
          context.getBean(Onward.class).publish(Message.to("early"));
          eventually()
              .ignoreExceptions()
              .until(() ->
                  registry.get("onward.attempts").tag("outcome", "done").counter().count() == 1);
          assertThat(registry.get("onward.published").counter().count()).isEqualTo(1);
          assertThat(TRACES.getSpans())
              .extracting("name")
              .containsExactly("process early", "process early");
        });
  }

  @Test
  void healthGoesDownWithTheDatabase() {
    try (TestDatabase server = new TestDatabase(TestDatabase.Kind.POSTGRESQL)) {
      Applications.manual(Applications.on(server))
          .run(context -> {
            HealthIndicator indicator = context.getBean(HealthIndicator.class);
            assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);
            context.getBean(HikariDataSource.class).close();
            assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
          });
    }
  }

  @Test
  void itNeedsNoneOfItsOptionalLibrariesAndCanBeTurnedOff() {
    application
        .withClassLoader(
            new FilteredClassLoader(
                "io.micrometer.core", "io.opentelemetry", "org.springframework.boot.health"))
        .run(context ->
            assertThat(context)
                .hasSingleBean(Onward.class)
                .doesNotHaveBean(OnwardCustomizer.class)
                .doesNotHaveBean("onwardHealthIndicator"));
    application
        .withPropertyValues("onward.enabled=false")
        .run(context -> assertThat(context).doesNotHaveBean(Onward.class));
  }
}
