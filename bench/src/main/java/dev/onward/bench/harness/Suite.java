package dev.onward.bench.harness;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Workloads that are reported together. It is public and has a constructor with no arguments. */
public interface Suite {
  /** Its name on the command line. */
  String name();

  /** Its workloads. Every process calls this, so it starts nothing. */
  List<Workload> workloads();

  /** How many measured runs each case gets, unless the command line says. */
  default int runs(Size size) {
    return 1;
  }

  /** Whether all of its cases run at once, given the command line's settings. */
  default boolean together(Map<String, String> settings) {
    return false;
  }

  /** How long a run may take, where that depends on more than the workload's own limit. */
  default Duration limit(Duration ofWorkload, Size size, Map<String, String> settings) {
    return size == Size.SMOKE ? Duration.ofSeconds(60) : ofWorkload;
  }
}
