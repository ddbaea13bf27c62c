package dev.onward.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks the times at which attempts start, on all nodes together, against the rate limit. */
final class RateChecker {
  /** How long after its permit an attempt may start, with 1 ms for rounding. */
  private static final long START_TOLERANCE_MILLIS = 21;

  /** How far ahead of its time a commit may grant a permit. */
  private static final long GRANT_AHEAD_MILLIS = 100;

  private final Simulation world;
  private final Map<String, List<Long>> startTimes = new HashMap<>();

  /** For each subscription and node, when an attempt last started. */
  private final Map<String, Long> lastStartTimes = new HashMap<>();

  private final List<Long> slowCommitEndTimes = new ArrayList<>();

  RateChecker(Simulation world) {
    this.world = world;
  }

  /** A slow commit's permits move to its end, where they can coincide with other permits. */
  void recordSlowCommit() {
    slowCommitEndTimes.add(world.now);
  }

  /** A failover loses the record of permits that nodes still hold, as if they had moved. */
  void reset() {
    startTimes.clear();
    recordSlowCommit();
  }

  /** Records the start of one delivery's attempt, and checks each window that ends with it. */
  void checkStart(Account account, Host host) {
    Plan plan = account.plan;
    if (plan.rate() == 0 || world.mostSkew > 0) {
      return;
    }
    List<Long> times = startTimes.computeIfAbsent(plan.name(), _ -> new ArrayList<>());
    times.add(world.now);
    lastStartTimes.put(plan.name() + " " + host, world.now);
    // A pull returns its deliveries as soon as their permits are granted.
    long tolerance =
        plan.kind() == Plan.Kind.PULL
            ? GRANT_AHEAD_MILLIS
            : START_TOLERANCE_MILLIS + plan.maxWait().toMillis();
    for (int index = 0; index < times.size(); index++) {
      int startCount = times.size() - index;
      long windowMillis = world.now - times.get(index);
      long earliestPermit = times.get(index) - tolerance;
      long slowCommitCount =
          slowCommitEndTimes.stream()
              .filter(end -> end + GRANT_AHEAD_MILLIS >= earliestPermit)
              .count();
      long windowStart = times.get(index);
      // A node keeps one permit for a worker that waits in its executor.
      long keptPermitCount =
          lastStartTimes.entrySet().stream()
              .filter(start ->
                  start.getKey().startsWith(plan.name() + " ") && start.getValue() >= windowStart)
              .count();
      long limit =
          keptPermitCount
              + countPermits(plan, windowMillis + tolerance)
              + slowCommitCount * countPermits(plan, GRANT_AHEAD_MILLIS);
      account.require(
          startCount <= limit,
          () ->
              "%d attempts started in %d ms at rate=%d/s"
                  .formatted(startCount, windowMillis, plan.rate()));
    }
  }

  private static long countPermits(Plan plan, long windowMillis) {
    return windowMillis * plan.rate() / 1_000 + 1;
  }
}
