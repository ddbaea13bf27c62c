package dev.onward.dispatch;

import dev.onward.Subscription;
import dev.onward.model.Definition;
import dev.onward.model.Lease;
import dev.onward.model.Progress;
import dev.onward.model.Times;
import dev.onward.shared.Alarm;
import dev.onward.shared.Context;
import dev.onward.work.Finished;
import dev.onward.work.RunQueue;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What this node holds and knows of one subscription between rounds, and so when the next is due.
 * Any thread may signal it; the fields without synchronisation are the engine thread's.
 */
public final class Lane {
  final long id;
  final long token;
  final RunQueue queue;
  final Pullers pullers = new Pullers();
  final LaneLog log = new LaneLog();

  /** The ends of backlog rows in which a time to live has ended. */
  final Set<Long> expiring = new ConcurrentSkipListSet<>();

  final AtomicBoolean backlog = new AtomicBoolean();
  final AtomicLong readyAt = new AtomicLong(Times.NEVER);

  /** When a round is due whether or not this node wants work. */
  final AtomicLong sweepAt = new AtomicLong(Times.NEVER);

  private final Alarm engine;

  /** The latest version of the progress that it has seen. */
  volatile long version = -1;

  /** No round for new work before this, because a limit would give none. */
  volatile long notBefore;

  /** No round at all before this, because the last one failed. */
  volatile long restUntil;

  /** It wants work when it holds this many or fewer; -1 if it takes none. */
  volatile int lowWater;

  /** It also wants work while fewer than this many items can run. */
  volatile int width;

  volatile boolean pull;

  /** Whether its next round has a transaction of its own, because one that it shared failed. */
  boolean isolated;

  /** Whether its round failed in a transaction of its own too. */
  boolean suspended;

  /** The number of its latest round that is known to have committed. */
  long committedRound;

  @Nullable Definition definition;
  Subscription.@Nullable Code code;
  int maxBatch = 1;
  boolean breakerOpen;
  boolean solitary;
  long weight;
  long rounds;
  int rowSize = 1;

  /** Whether the lease must be compared, position by position, with what is held. */
  boolean unsure;

  /** What the last round reported, if its commit failed or is unknown. */
  List<Finished> unsettled = List.of();

  long unsettledRound;

  Lane(Context context, long id) {
    this.id = id;
    token = context.random().nextLong() >>> 1;
    engine = context.signals().engine;
    queue = new RunQueue(context, this::ring);
  }

  long dueAt() {
    long due = Math.min(sweepAt.get(), queue.reportAt());
    boolean hungry =
        pull ? pullers.any() && lowWater >= 0 : queue.held() <= lowWater || queue.active() < width;
    if (queue.needsPermits()) {
      due = Math.min(due, notBefore);
    }
    if (hungry) {
      due = Math.min(due, Math.max(notBefore, backlog.get() ? 0 : readyAt.get()));
    }
    return Math.max(due, restUntil);
  }

  /** Whether it has results that the store lacks, and that a round could commit. */
  boolean canSettle() {
    return !suspended && (!unsettled.isEmpty() || queue.reportAt() < Times.NEVER);
  }

  /** Says that its backlog may have grown. */
  public void grown() {
    backlog.set(true);
    ring();
  }

  /** Says that a time to live has ended in the backlog row with this end. */
  public void expiring(long end) {
    expiring.add(end);
    sweepBy(0);
  }

  void sweepBy(long time) {
    sweepAt.accumulateAndGet(time, Math::min);
    ring();
  }

  /** Learns from progress that someone else saved. */
  void notice(Progress progress, long nodeStart) {
    if (progress.version > version) {
      version = progress.version;
      notBefore = 0;
      expect(progress, nodeStart);
    }
  }

  /** Takes from the progress the times at which there is something to do. */
  void expect(Progress progress, long nodeStart) {
    long sweep = progress.deadlineAt;
    for (Lease lease : progress.leases.values()) {
      long own = lease.altered ? 0 : lease.renewedAt + Lease.RENEW_AFTER;
      sweep = Math.min(sweep, lease.token == token ? own : lease.lapsesAt(nodeStart));
    }
    readyAt.accumulateAndGet(progress.readyAt, Math::min);
    sweepBy(sweep);
  }

  private void ring() {
    engine.ringBy(dueAt());
  }
}
