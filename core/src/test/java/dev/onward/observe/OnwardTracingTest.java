package dev.onward.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.fixtures.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.time.Duration;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OnwardTracingTest {
  private static final Message ORDER = Message.to("order.placed").text("7");
  private static final Subscription BILLING = Subscription.named("billing").topics("order.placed");
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

  private final InMemorySpanExporter spans = InMemorySpanExporter.create();
  private final OpenTelemetry openTelemetry =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .build();
  private final TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE);
  private ManualOnward onward;

  @BeforeEach
  void start() {
    DataSource dataSource = database.dataSource();
    MeterRegistry meterRegistry = new SimpleMeterRegistry();
    OnwardBuilder builder =
        Onward.builder(dataSource)
            .extension(new OnwardMetrics(meterRegistry))
            .extension(new OnwardTracing(openTelemetry));
    onward = builder.startManual();
  }

  @AfterEach
  void stop() {
    onward.close();
    database.close();
  }

  @Test
  void oneTraceRunsThroughTheOutboxAndAChainOfHandlers() {
    onward
        .subscriptions()
        .put(
            BILLING
                .transactional()
                .handle(
                    String.class, (body, delivery) -> onward.publish(Message.to("order.paid"))));
    onward
        .subscriptions()
        .put(
            Subscription.named("shipping")
                .topics("order.paid")
                .handle(String.class, (body, delivery) -> {}));

    SpanContext checkout = inSpan(() -> onward.inTransaction(tx -> tx.publish(ORDER)));
    drain();

    SpanData billing = span("process billing");
    assertThat(billing.getKind()).isEqualTo(SpanKind.CONSUMER);
    assertThat(billing.getParentSpanId()).isEqualTo(checkout.getSpanId());
    assertThat(billing.getAttributes().get(AttributeKey.stringKey("messaging.destination.name")))
        .isEqualTo("order.placed");
    assertThat(span("process shipping").getParentSpanId()).isEqualTo(billing.getSpanId());
    assertThat(span("process shipping").getTraceId()).isEqualTo(checkout.getTraceId());
    assertThat(Span.current().getSpanContext().isValid()).isFalse();
  }

  @Test
  void aMessageKeepsTheContextThatItCameWith() {
    onward.subscriptions().put(BILLING.handle(String.class, (body, delivery) -> {}));
    inSpan(() ->
        onward.publish(
            ORDER
                .header("traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01")
                .header("tracestate", "shop=eu")));
    drain();

    assertThat(span("process billing").getTraceId()).isEqualTo(TRACE);
    assertThat(span("process billing").getSpanContext().getTraceState().get("shop"))
        .isEqualTo("eu");
  }

  @Test
  void aMalformedContextStartsANewTrace() {
    onward.subscriptions().put(BILLING.handle(String.class, (body, delivery) -> {}));
    onward.publish(ORDER.header("traceparent", "nonsense"));
    drain();
    assertThat(span("process billing").getParentSpanContext().isValid()).isFalse();
  }

  @Test
  void aPublishOutsideAnySpanGainsNoHeader() {
    String id = onward.publish(ORDER).id();
    assertThat(onward.messages().status(id).orElseThrow().message().headers()).isEmpty();
  }

  @Test
  void aBatchLinksToEachPublisher() {
    onward
        .subscriptions()
        .put(BILLING.handleBatch(String.class, 2, Duration.ofHours(1), (bodies, deliveries) -> {}));
    SpanContext first = inSpan(() -> onward.publish(ORDER));
    SpanContext second = inSpan(() -> onward.publish(ORDER));
    drain();

    assertThat(span("process billing").getLinks())
        .extracting(link -> link.getSpanContext().getSpanId())
        .containsExactly(first.getSpanId(), second.getSpanId());
  }

  @Test
  void aFailureMarksItsSpanWhetherThrownOrReturned() {
    onward
        .subscriptions()
        .put(
            BILLING.handle(
                String.class,
                (body, delivery) -> {
                  throw new IOException("disk full");
                }));
    onward
        .subscriptions()
        .put(
            Subscription.named("fraud")
                .topics("order.placed")
                .decide(String.class, (body, delivery) -> Outcome.park("stolen card")));
    onward.publish(ORDER);
    drain();

    assertThat(span("process billing").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(span("process billing").getEvents()).extracting("name").containsExactly("exception");
    assertThat(span("process fraud").getStatus().getDescription()).isEqualTo("stolen card");
  }

  private SpanContext inSpan(Runnable work) {
    Span span = openTelemetry.getTracer("shop").spanBuilder("checkout").startSpan();
    try (Scope ignored = span.makeCurrent()) {
      work.run();
    }
    span.end();
    return span.getSpanContext();
  }

  private SpanData span(String name) {
    return spans.getFinishedSpanItems().stream()
        .filter(span -> span.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private void drain() {
    while (onward.step()) {}
  }
}
