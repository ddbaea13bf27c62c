package dev.onward.observe;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Meters that share labels, and leave the registry together. */
final class MeterGroup {
  private static final Duration[] BUCKETS =
      LongStream.of(1, 5, 25, 100, 250, 1_000, 5_000, 30_000, 300_000, 3_600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterRegistry registry;
  private final Tags shared;
  private final Queue<Meter> meters = new ConcurrentLinkedQueue<>();

  MeterGroup(MeterRegistry registry, Tags shared) {
    this.registry = registry;
    this.shared = shared;
  }

  Counter counter(String name, String description, Tags tags) {
    return keep(
        Counter.builder(name).description(description).tags(shared.and(tags)).register(registry));
  }

  Timer timer(String name, String description) {
    return keep(
        Timer.builder(name)
            .description(description)
            .tags(shared)
            .serviceLevelObjectives(BUCKETS)
            .register(registry));
  }

  void gauge(String name, String description, Tags tags, Supplier<Number> value) {
    keep(
        Gauge.builder(name, value)
            .description(description)
            .tags(shared.and(tags))
            .register(registry));
  }

  void age(String name, String description, Supplier<Number> millis) {
    keep(
        TimeGauge.builder(name, millis, TimeUnit.MILLISECONDS)
            .description(description)
            .tags(shared)
            .register(registry));
  }

  void remove() {
    meters.forEach(registry::remove);
  }

  private <M extends Meter> M keep(M meter) {
    meters.add(meter);
    return meter;
  }
}
