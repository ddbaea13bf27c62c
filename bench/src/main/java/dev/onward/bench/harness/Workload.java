package dev.onward.bench.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One job, and the systems that do it. A workload on one system is a case. */
public final class Workload {
  /** One run of a case. It reports to the trial, and throws if a message went missing. */
  @FunctionalInterface
  public interface Body {
    void run(Trial trial) throws Exception;
  }

  /** A body for Onward on either store. */
  @FunctionalInterface
  public interface StoreBody {
    void run(Trial trial, Store store) throws Exception;
  }

  /** A system should be {@code goal} times as good as the best of its peers, in each figure. */
  record Comparison(String system, double goal, List<String> peers) {}

  /** A fast system repeats its warm-up for this long, so that its code is compiled too. */
  private static final Duration BRIEF_WARM_UP = Duration.ofMillis(1500);

  private final String name;
  final Map<String, Body> bodies = new LinkedHashMap<>();
  final List<Comparison> comparisons = new ArrayList<>();
  final List<String> jvmFlags = new ArrayList<>();
  Duration limit = Duration.ofSeconds(45);
  private Duration warmUp = BRIEF_WARM_UP;
  boolean needsServer;

  private Workload(String name) {
    this.name = name;
  }

  public static Workload named(String name) {
    return new Workload(name);
  }

  /** Adds a system. Its cases share a process for as long as their JVM flags are the same. */
  public Workload on(String system, Body body) {
    bodies.put(system, body);
    return this;
  }

  /** Adds Onward on one store. */
  public Workload on(Store store, StoreBody body) {
    return on(store.system(), trial -> body.run(trial, store));
  }

  public Workload onBothStores(StoreBody body) {
    return on(Store.SQLITE, body).on(Store.POSTGRESQL, body);
  }

  /** Reports the ratio of one system to the best of some others. */
  public Workload compare(String system, double goal, String... peers) {
    comparisons.add(new Comparison(system, goal, List.of(peers)));
    return this;
  }

  public Workload jvm(String flag) {
    jvmFlags.add(flag);
    return this;
  }

  /** How long a run may take before it is ended and reported as failed. By default 45 seconds. */
  public Workload limit(Duration limit) {
    this.limit = limit;
    return this;
  }

  /** Skips the warm-up, for a workload that is long or measures other processes. */
  public Workload cold() {
    return warmUp(Duration.ZERO);
  }

  /** How long each system warms up before full runs, where the compiler must share busy cores. */
  public Workload warmUp(Duration length) {
    warmUp = length;
    return this;
  }

  Duration warmUpFor(Size size) {
    return switch (size) {
      case SMOKE, WARM_UP -> Duration.ZERO;
      case QUICK -> Collections.min(List.of(warmUp, BRIEF_WARM_UP));
      case FULL -> warmUp;
    };
  }

  /** Has the server's jar built first, if it is stale. */
  public Workload withServer() {
    needsServer = true;
    return this;
  }

  /** Drops the systems that do not match. */
  public Workload only(Predicate<String> wanted) {
    bodies.keySet().removeIf(wanted.negate());
    return this;
  }

  public String name() {
    return name;
  }

  public List<String> systems() {
    return List.copyOf(bodies.keySet());
  }
}
