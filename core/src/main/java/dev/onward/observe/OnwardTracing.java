package dev.onward.observe;

import dev.onward.Delivery;
import dev.onward.Extension;
import dev.onward.Message;
import dev.onward.Outcome;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Carries W3C trace context from publisher to handler, with OpenTelemetry.
 *
 * <p>A message gets the publisher's current span in its {@code traceparent} and {@code tracestate}
 * headers, unless it has a {@code traceparent} already. Each call of a handler runs in a consumer
 * span: a child of the publisher's or, for a batch, one that links to each publisher's.
 */
public final class OnwardTracing implements Extension {
  // Not the application's propagators: they may add baggage, which would be stored and sent on.
  private static final TextMapPropagator W3C = W3CTraceContextPropagator.getInstance();
  private static final TextMapGetter<Delivery> HEADERS =
      new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Delivery delivery) {
          return delivery.headers().keySet();
        }

        @Override
        public @Nullable String get(@Nullable Delivery delivery, String name) {
          return delivery == null ? null : delivery.headers().get(name);
        }
      };

  private final Tracer tracer;

  /** Records spans with this instance's tracer provider. */
  public OnwardTracing(OpenTelemetry openTelemetry) {
    tracer = openTelemetry.getTracer("dev.onward");
  }

  @Override
  public Message publishing(Message message) {
    if (message.headers().containsKey("traceparent")) {
      return message;
    }
    Map<String, String> headers = new HashMap<>();
    W3C.inject(Context.current(), headers, (carrier, name, value) -> headers.put(name, value));
    return message.headers(headers);
  }

  @Override
  public List<Outcome> handling(List<Delivery> deliveries, Callable<List<Outcome>> handler)
      throws Exception {
    Span span = start(deliveries);
    try (Scope ignored = span.makeCurrent()) {
      List<Outcome> outcomes = handler.call();
      outcomes.stream()
          .filter(outcome ->
              outcome.kind() != Outcome.Kind.DONE && outcome.kind() != Outcome.Kind.DEFERRED)
          .findFirst()
          .ifPresent(failure ->
              fail(
                  span,
                  failure.kind().name().toLowerCase(Locale.ROOT),
                  failure.detail().orElse("")));
      return outcomes;
    } catch (Exception | Error e) {
      fail(span.recordException(e), e.getClass().getName(), Objects.toString(e.getMessage(), ""));
      throw e;
    } finally {
      span.end();
    }
  }

  private Span start(List<Delivery> deliveries) {
    Delivery first = deliveries.get(0);
    // Topics are never declared and may hold ids, so the span is named for the subscription.
    SpanBuilder span =
        tracer
            .spanBuilder("process " + first.subscription())
            .setSpanKind(SpanKind.CONSUMER)
            .setAttribute("messaging.system", "onward")
            .setAttribute("messaging.operation.name", "process")
            .setAttribute("messaging.operation.type", "process")
            .setAttribute("messaging.destination.subscription.name", first.subscription());
    if (deliveries.size() == 1) {
      return span.setParent(W3C.extract(Context.current(), first, HEADERS))
          .setAttribute("messaging.destination.name", first.topic())
          .setAttribute("messaging.message.id", first.id())
          .setAttribute("onward.attempt", first.attempt())
          .startSpan();
    }
    deliveries.stream()
        .map(delivery ->
            Span.fromContext(W3C.extract(Context.root(), delivery, HEADERS)).getSpanContext())
        .distinct()
        .forEach(span::addLink);
    return span.setAttribute("messaging.batch.message_count", deliveries.size()).startSpan();
  }

  private static void fail(Span span, String type, String description) {
    span.setAttribute("error.type", type).setStatus(StatusCode.ERROR, description);
  }
}
