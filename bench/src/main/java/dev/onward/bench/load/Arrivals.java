package dev.onward.bench.load;

import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Trial;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Which numbered bodies have reached a consumer. A repeat cannot make up for a loss. */
public final class Arrivals {
  private static final int PAGE_BITS = 20;

  private final Map<Integer, AtomicLongArray> pages = new ConcurrentHashMap<>();
  private final LongAdder distinct = new LongAdder();
  private final Recorder latencies = new Recorder(3);
  private volatile boolean timing;

  /** Notes a body from {@link Bodies}. Returns false for a repeat. */
  public boolean add(byte[] body) {
    if (timing) {
      latencies.recordValue(Bodies.ageNanos(body));
    }
    return add(Bodies.number(body));
  }

  /** Notes a number. Returns false for a repeat. */
  public boolean add(int number) {
    AtomicLongArray page =
        pages.computeIfAbsent(
            number >> PAGE_BITS, key -> new AtomicLongArray(1 << (PAGE_BITS - 6)));
    long bit = 1L << (number & 63);
    int word = (number & ((1 << PAGE_BITS) - 1)) >> 6;
    boolean first = (page.getAndAccumulate(word, bit, (a, b) -> a | b) & bit) == 0;
    if (first) {
      distinct.increment();
    }
    return first;
  }

  /** How many different numbers have arrived. */
  public long count() {
    return distinct.sum();
  }

  /** Waits until this many different numbers have arrived. */
  public void await(Trial trial, long count) throws Exception {
    trial.await("arrived", count, this::count);
  }

  /** Measures from now on how old each body is when it arrives. */
  public void startTiming() {
    timing = true;
  }

  /** Those ages in nanoseconds, since the last call. */
  public Histogram takeLatencies() {
    return latencies.getIntervalHistogram();
  }

  /** Stops measuring, and reports their median and 99th percentile. */
  public void reportLatency(Trial trial) {
    timing = false;
    reportLatency(trial, takeLatencies());
  }

  /** Reports the median and 99th percentile of times in nanoseconds. */
  public static void reportLatency(Trial trial, Histogram nanos) {
    trial.report(percentile("p50", nanos, 50));
    trial.report(percentile("p99", nanos, 99));
  }

  public static Figure percentile(String name, Histogram nanos, double percentile) {
    return Figure.millis(name, Duration.ofNanos(nanos.getValueAtPercentile(percentile)));
  }
}
