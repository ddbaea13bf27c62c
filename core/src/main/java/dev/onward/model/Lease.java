package dev.onward.model;

import java.util.LinkedHashSet;
import java.util.Set;

/** The deliveries of one subscription that one node has in flight. */
public final class Lease {
  /** How often its node renews it, in milliseconds. */
  public static final long RENEW_AFTER = 1_000;

  /**
   * How long after a renewal its node may start attempts. A node that started since the renewal
   * takes it over after that, which is how a sole node resumes soon after a crash.
   */
  public static final long TRUSTED_FOR = 3_000;

  /** How long after a renewal any node takes it over. */
  private static final long LAPSES_AFTER = 10_000;

  public final long token;
  public final Positions positions;
  public long renewedAt;

  /** The number of its node's latest round, which tells the node whether a commit took effect. */
  public long round;

  /** Its share of the subscription's concurrency. */
  public int slots;

  /** Whether a callback or a cancel has taken a position out since its node last looked. */
  public boolean altered;

  /** Whether it holds one message alone, to see whether that is what kills the process. */
  public boolean solitary;

  /** Whether it holds deliveries that were taken without order, and so are not among its keys. */
  public boolean unordered;

  /** The ordering keys that it holds. */
  public Set<String> keys = Set.of();

  public Lease(long token, Positions positions) {
    this.token = token;
    this.positions = positions;
  }

  /** When a node that started at this time may take it over. */
  public long lapsesAt(long nodeStart) {
    return renewedAt + (renewedAt <= nodeStart ? TRUSTED_FOR : LAPSES_AFTER);
  }

  void write(Encoder out) {
    positions.write(out.number(token));
    out.number(renewedAt).number(round).number(slots);
    out.flag(altered).flag(solitary).flag(unordered).texts(keys);
  }

  static Lease read(Decoder in) {
    Lease lease = new Lease(in.number(), Positions.read(in));
    lease.renewedAt = in.number();
    lease.round = in.number();
    lease.slots = in.integer();
    lease.altered = in.flag();
    lease.solitary = in.flag();
    lease.unordered = in.flag();
    lease.keys = new LinkedHashSet<>(in.texts());
    return lease;
  }
}
