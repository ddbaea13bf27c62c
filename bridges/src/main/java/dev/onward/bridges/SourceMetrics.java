package dev.onward.bridges;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Reports each source to Micrometer, tagged {@code source}: the counter {@code
 * onward.source.messages} by {@code result}, the counter {@code onward.source.gaps}, and the gauge
 * {@code onward.source.failing}.
 */
public final class SourceMetrics implements MeterBinder {
  private static final String MESSAGES = "onward.source.messages";
  private static final String GAPS = "onward.source.gaps";
  private static final String FAILING = "onward.source.failing";
  private static final Map<String, ToLongFunction<SourceStatus>> RESULTS =
      Map.of(
          "stored", SourceStatus::stored,
          "duplicate", SourceStatus::duplicates,
          "parked", SourceStatus::parked);

  private final Sources sources;

  /** Metrics for these sources, and for those that are added later. */
  public SourceMetrics(Sources sources) {
    this.sources = sources;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    sources.watch(name ->
        sources
            .find(name)
            .ifPresentOrElse(slot -> add(registry, name, slot), () -> remove(registry, name)));
  }

  private static void add(MeterRegistry registry, String name, SourceSlot slot) {
    RESULTS.forEach((result, count) ->
        FunctionCounter.builder(MESSAGES, slot, it -> (double) count.applyAsLong(it.status()))
            .description("Messages that a source took on this node")
            .tags("source", name, "result", result)
            .register(registry));
    FunctionCounter.builder(GAPS, slot, SourceMetrics::getGapCount)
        .description("Losses at the broker that any node detected for a source")
        .tag("source", name)
        .register(registry);
    Gauge.builder(FAILING, slot, it -> it.status().error() == null ? 0 : 1)
        .description("1 while a source is failing on this node")
        .tag("source", name)
        .register(registry);
  }

  private static double getGapCount(SourceSlot slot) {
    SourceStatus.Gap gap = slot.status().lastGap();
    return gap == null ? 0 : (double) gap.count();
  }

  private static void remove(MeterRegistry registry, String name) {
    for (String meter : List.of(MESSAGES, GAPS, FAILING)) {
      registry.find(meter).tag("source", name).meters().forEach(registry::remove);
    }
  }
}
