package dev.onward.model;

import dev.onward.State;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where one subscription stands. It is read, changed and saved whole, under that one's lock. */
public final class Progress {
  /** The stored order of the states. */
  public static final List<State> STATES =
      List.of(
          State.WAITING,
          State.SCHEDULED,
          State.RUNNING,
          State.RETRYING,
          State.AWAITING,
          State.DELIVERED,
          State.PARKED,
          State.DROPPED,
          State.CANCELLED);

  public final Breaker breaker = new Breaker();
  public final Map<Long, Lease> leases = new LinkedHashMap<>();

  /** Deliveries that were cancelled during an attempt. They end as cancelled unless it succeeds. */
  public Positions cancelRequested = new Positions();

  /** For leased deliveries that were extended before they were deferred, when their waits end. */
  public final Map<Long, Long> extendedUntil = new TreeMap<>();

  private final long[] counts = new long[State.values().length];

  /** How often it has been saved. */
  public long version;

  /** Every backlog position below this has been taken. */
  public long cursor;

  /** How many deliveries have been taken from the backlog. */
  public long taken;

  public long failedAttempts;
  public @Nullable String lastError;

  /** How many attempts have failed since the last delivery. */
  public long consecutiveFailures;

  /** When the retry policy last dropped a delivery, or 0. */
  public long lastDroppedAt;

  /** No pending row is ready before this. */
  public long readyAt = Times.NEVER;

  /** No pending row's time to live, or wait for an answer, ends before this. */
  public long deadlineAt = Times.NEVER;

  /** When the rate limit lets the next attempt start, in microseconds. */
  public long nextStartMicros;

  /** Since when a busy key has stopped the reading of the backlog, or 0. */
  public long blockedSince;

  public long count(State state) {
    return counts[STATES.indexOf(state)];
  }

  public void add(State state, long count) {
    counts[STATES.indexOf(state)] += count;
  }

  /** Counts one delivery under a new state, in place of its old one. */
  public void move(@Nullable State from, State to) {
    if (from != null) {
      add(from, -1);
    }
    add(to, 1);
  }

  /** How many deliveries are pending and in no lease. */
  public long resting() {
    long count = 0;
    for (State state : STATES) {
      count += state.isFinal() ? 0 : count(state);
    }
    return count - leases.values().stream().mapToInt(lease -> lease.positions.size()).sum();
  }

  public boolean isCancelRequested(long position) {
    return cancelRequested.size() > 0 && cancelRequested.contains(position);
  }

  /** Forgets the cancel and the extension of a delivery whose attempt has ended. */
  public void clearRequests(long position) {
    if (isCancelRequested(position)) {
      cancelRequested.remove(position);
    }
    if (!extendedUntil.isEmpty()) {
      extendedUntil.remove(position);
    }
  }

  public Optional<Lease> leaseOf(long position) {
    return leases.values().stream().filter(lease -> lease.positions.contains(position)).findFirst();
  }

  /** The lowest position that it may still read from the log. */
  public long floor() {
    long floor = cursor;
    for (Lease lease : leases.values()) {
      floor = lease.positions.min(floor);
    }
    return floor;
  }

  public byte[] encode() {
    Encoder out =
        new Encoder(256)
            .number(version)
            .number(cursor)
            .number(taken)
            .number(failedAttempts)
            .text(lastError)
            .number(readyAt)
            .number(deadlineAt)
            .number(nextStartMicros)
            .number(blockedSince);
    STATES.forEach(state -> out.number(count(state)));
    breaker.write(out);
    out.number(leases.size());
    leases.values().forEach(lease -> lease.write(out));
    out.number(consecutiveFailures).number(lastDroppedAt);
    cancelRequested.write(out);
    out.number(extendedUntil.size());
    extendedUntil.forEach((position, until) -> out.number(position).number(until));
    return out.toBytes();
  }

  public static Progress decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    Progress progress = new Progress();
    progress.version = in.number();
    progress.cursor = in.number();
    progress.taken = in.number();
    progress.failedAttempts = in.number();
    progress.lastError = in.optionalText();
    progress.readyAt = in.number();
    progress.deadlineAt = in.number();
    progress.nextStartMicros = in.number();
    progress.blockedSince = in.number();
    STATES.forEach(state -> progress.add(state, in.number()));
    progress.breaker.read(in);
    for (int left = in.count(); left > 0; left--) {
      Lease lease = Lease.read(in);
      progress.leases.put(lease.token, lease);
    }
    // The record of schema version 1 ends here.
    if (in.hasMore()) {
      progress.consecutiveFailures = in.number();
      progress.lastDroppedAt = in.number();
      progress.cancelRequested = Positions.read(in);
      for (int left = in.count(); left > 0; left--) {
        progress.extendedUntil.put(in.number(), in.number());
      }
    }
    return progress;
  }
}
