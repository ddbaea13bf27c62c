package dev.onward.simulation;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/**
 * Failovers that lose the latest commits, and the attempts that no check can apply to after one.
 */
final class Failovers {
  /** The interval between a node's full surveys of the store. */
  private static final long SURVEY_INTERVAL_MILLIS = 60_000;

  private final Simulation world;
  private final Set<LeasedDelivery> leasedDeliveries = new HashSet<>();
  private final Set<LeasedDelivery> leasedBeforeFailover = new HashSet<>();
  private Replica replica;
  private Books.Snapshot snapshot;
  private int epoch;
  private long detectionDeadline;

  private record LeasedDelivery(Host host, String subscription, long position) {}

  Failovers(Simulation world) {
    this.world = world;
  }

  /** The number of failovers so far. */
  int getEpoch() {
    return epoch;
  }

  /** The time by which each running node must have found the work that the last one restored. */
  long getDetectionDeadline() {
    return detectionDeadline;
  }

  /** Stops replication or, if it has stopped, promotes the replica. */
  void advance(Host host) {
    try {
      if (replica == null) {
        stopReplication(host);
      } else {
        promoteReplica(host);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void recordLease(Host host, String subscription, long position) {
    LeasedDelivery delivery = new LeasedDelivery(host, subscription, position);
    leasedDeliveries.add(delivery);
    leasedBeforeFailover.remove(delivery);
  }

  /** Whether {@code host} last leased the position before a failover. It is true only once. */
  boolean consumeStaleLease(Host host, String subscription, long position) {
    return leasedBeforeFailover.remove(new LeasedDelivery(host, subscription, position));
  }

  private void stopReplication(Host host) throws SQLException {
    world.books.check();
    world.note("replication stops");
    replica = new Replica(world.store);
    snapshot = world.books.takeSnapshot();
    if (world.dice.percent(30)) {
      world.operators.createSubscription(host);
    }
  }

  private void promoteReplica(Host host) throws SQLException {
    world.books.check();
    long lostPositionCount = world.books.getHead() - snapshot.head();
    int lostSubscriptionCount = world.books.accounts().size() - snapshot.accounts().size();
    world.note("the replica is promoted with head " + snapshot.head());
    world.refusedValues.allowRounds();
    replica.promote();
    replica = null;
    epoch++;
    leasedBeforeFailover.addAll(leasedDeliveries);
    leasedDeliveries.clear();
    // SQLite has no server whose identity could change.
    detectionDeadline = world.now + (world.store.hasOneWriter() ? SURVEY_INTERVAL_MILLIS : 0);
    world.attempts.resetLimits();
    world.books.restore(snapshot);
    for (Host each : world.getHosts()) {
      each.connectionBroken = world.dice.percent(25);
    }
    // Returns the catalog's version and the head to the values that the other nodes have cached.
    if (world.dice.percent(60)) {
      for (int i = 0; i < lostSubscriptionCount; i++) {
        world.operators.createSubscription(host);
      }
      if (lostPositionCount > 0) {
        world.clients.publishDirectly(host, (int) lostPositionCount);
      }
    }
  }
}
