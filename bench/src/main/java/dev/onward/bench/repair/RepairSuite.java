package dev.onward.bench.repair;

import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Workload;
import java.time.Duration;
import java.util.List;

/** Pages, groups, searches, the console and a bulk retry, with a million deliveries parked. */
public final class RepairSuite implements Suite {
  @Override
  public String name() {
    return "repair";
  }

  @Override
  public List<Workload> workloads() {
    return List.of(
        Workload.named("million-parked")
            .withServer()
            .cold()
            .limit(Duration.ofMinutes(3))
            .onBothStores((trial, store) -> new Incident(trial, store).measure()));
  }
}
