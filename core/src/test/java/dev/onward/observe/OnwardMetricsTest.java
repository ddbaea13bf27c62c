package dev.onward.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.fixtures.TestDatabase;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OnwardMetricsTest {
  private final MockClock clock = new MockClock();
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT, new PrometheusRegistry(), clock);
  private final TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE);
  private final OnwardMetrics metrics = new OnwardMetrics(registry);
  private ManualOnward onward;

  @BeforeEach
  void start() {
    clock.add(Duration.ofDays(20_000));
    onward =
        Onward.builder(database.dataSource())
            .clock(() -> Instant.ofEpochMilli(clock.wallTime()))
            .extension(metrics)
            .subscribe(
                Subscription.named("billing")
                    .topics("order.>")
                    .retry(Retry.fixed(Duration.ofHours(1)))
                    .decide(
                        String.class,
                        (body, delivery) -> Outcome.of(Outcome.Kind.valueOf(body), "as asked")))
            .startManual();
  }

  @AfterEach
  void stop() {
    onward.close();
    database.close();
  }

  @Test
  void countsAttemptsByOutcomeAndDeliveriesByState() {
    publish("DONE", "DONE", "RETRY", "PARK", "DEFERRED");
    onward.publish(Message.to("nobody.listens"));
    drain();

    assertThat(scrape())
        .contains(
            "onward_attempts_total{outcome=\"done\",subscription=\"billing\"} 2.0",
            "onward_attempts_total{outcome=\"retry\",subscription=\"billing\"} 1.0",
            "onward_attempts_total{outcome=\"unavailable\",subscription=\"billing\"} 0.0",
            "onward_backlog{state=\"retrying\",subscription=\"billing\"} 1.0",
            "onward_backlog{state=\"awaiting\",subscription=\"billing\"} 1.0",
            "onward_parked{subscription=\"billing\"} 1.0",
            "onward_unrouted 1.0",
            "onward_ready 1.0",
            "onward_outbox_lag_seconds 0.0");
    assertThat(registry.get("onward.published").counter().count()).isGreaterThanOrEqualTo(6);
  }

  @Test
  void showsHowLongAMessageWaitsAndThenHowLongItTook() {
    onward.subscriptions().pause("billing");
    publish("DONE");
    clock.add(Duration.ofSeconds(89));
    assertThat(scrape())
        .contains(
            "onward_oldest_waiting_seconds{subscription=\"billing\"} 90.0",
            "onward_paused{subscription=\"billing\"} 1.0");

    onward.subscriptions().resume("billing");
    drain();
    assertThat(registry.get("onward.delivery.latency").timer().totalTime(TimeUnit.SECONDS))
        .isGreaterThanOrEqualTo(90);
    assertThat(scrape())
        .contains(
            "onward_oldest_waiting_seconds{subscription=\"billing\"} 0.0",
            "onward_delivery_latency_seconds_bucket{subscription=\"billing\",le=\"30.0\"} 0",
            "onward_delivery_latency_seconds_bucket{subscription=\"billing\",le=\"300.0\"} 1");
  }

  @Test
  void showsAnOpenBreaker() {
    publish(Collections.nCopies(50, "UNAVAILABLE").toArray(String[]::new));
    drain();
    assertThat(scrape()).contains("onward_breaker_open{subscription=\"billing\"} 1.0");
  }

  @Test
  void gaugesShareOneReadingUntilItIsASecondOld() {
    onward.subscriptions().pause("billing");
    publish("DONE");
    String waiting = "onward_backlog{state=\"waiting\",subscription=\"billing\"} ";
    assertThat(scrape()).contains(waiting + "1.0");
    publish("DONE");
    assertThat(registry.scrape()).contains(waiting + "1.0");
    assertThat(scrape()).contains(waiting + "2.0");
  }

  @Test
  void topicsAndKeysAddNoSeries() {
    int series = scrape().size();
    IntStream.range(0, 20)
        .forEach(i -> onward.publish(Message.to("order.n" + i).key("k" + i).text("DONE")));
    drain();
    assertThat(scrape()).hasSize(series).allMatch(line -> line.startsWith("onward_"));
  }

  @Test
  void seriesComeAndGoWithTheirSubscriptionAndNode() {
    onward.subscriptions().put(Subscription.named("audit").topics("x").target(Target.PULL));
    metrics.refresh();
    assertThat(registry.scrape()).contains("onward_parked{subscription=\"audit\"} 0.0");

    onward.subscriptions().delete("audit", false);
    metrics.refresh();
    assertThat(registry.scrape()).doesNotContain("audit");

    onward.close();
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void subscriptionsPastAThousandShareALabel() {
    for (int i = 0; i < 1_005; i++) {
      String name = "tenant-" + i;
      Delivery delivery =
          (Delivery)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Delivery.class},
                  (proxy, method, arguments) -> name);
      metrics.attempted(
          delivery, new Attempt(Instant.EPOCH, Duration.ZERO, Outcome.Kind.RETRY, 0, null));
    }
    assertThat(registry.get("onward.parked").gauges()).hasSize(1_001);
    assertThat(
            registry
                .get("onward.attempts")
                .tags("subscription", "all others", "outcome", "retry")
                .counter()
                .count())
        .isEqualTo(6);
  }

  @Test
  void aScrapeDuringAnOutageGivesNoStaleCounts() {
    database.execute("ALTER TABLE onward_subscription RENAME TO gone");
    assertThat(scrape()).contains("onward_parked{subscription=\"billing\"} NaN");
    database.execute("ALTER TABLE gone RENAME TO onward_subscription");
  }

  @Test
  void theManualNamesEveryMetricAndNoOther() throws IOException {
    Set<String> real = names(String.join("\n", scrape()));
    Set<String> documented = names(Files.readString(Path.of("../docs/observability.md")));
    documented.remove("onward_outbox");
    assertThat(documented).isEqualTo(real);
  }

  private static Set<String> names(String text) {
    return Pattern.compile("onward_[a-z_]+")
        .matcher(text)
        .results()
        .map(found -> found.group().replaceAll("_(bucket|count|sum|max)$", ""))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private void publish(String... outcomes) {
    onward.publish(Stream.of(outcomes).map(Message.to("order.placed")::text).toList());
  }

  private void drain() {
    while (onward.step()) {}
  }

  private List<String> scrape() {
    clock.add(Duration.ofSeconds(1));
    return registry.scrape().lines().filter(line -> !line.startsWith("#")).toList();
  }
}
