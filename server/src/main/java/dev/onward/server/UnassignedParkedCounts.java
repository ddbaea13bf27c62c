package dev.onward.server;

import dev.onward.Onward;
import dev.onward.Operations;
import dev.onward.Parked;
import dev.onward.ParkedFilter;

/**
 * The messages that are parked under no subscription, by reason.
 *
 * @param invalid how many could not be accepted
 * @param unrouted how many no subscription took within the retention
 */
public record UnassignedParkedCounts(long invalid, long unrouted) {
  /** Splits {@link Operations.Health#invalid}, which is their sum. It may read the store. */
  public static UnassignedParkedCounts read(Onward onward, Operations.Health health) {
    long unrouted =
        health.invalid() == 0
            ? 0
            : onward.parked().count(ParkedFilter.ALL.reason(Parked.Reason.UNROUTED));
    return new UnassignedParkedCounts(Math.max(0, health.invalid() - unrouted), unrouted);
  }
}
