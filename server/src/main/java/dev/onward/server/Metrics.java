package dev.onward.server;

import dev.onward.Extension;
import dev.onward.bridges.SourceMetrics;
import dev.onward.bridges.Sources;
import dev.onward.observe.OnwardMetrics;
import dev.onward.server.api.Capacity;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;

/** What {@code /metrics} reports: the node, its sources, and the load on the API. */
final class Metrics implements AutoCloseable {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final OnwardMetrics node = new OnwardMetrics(registry);

  Extension extension() {
    return node;
  }

  void watch(Sources sources, Capacity capacity) {
    new SourceMetrics(sources).bindTo(registry);
    Gauge.builder("onward.http.buffered", capacity::bufferedBytes)
        .description("Memory held by requests in progress and by answers not yet read")
        .baseUnit("bytes")
        .register(registry);
  }

  String scrape() {
    node.refresh();
    return registry.scrape();
  }

  @Override
  public void close() {
    registry.close();
  }
}
