package dev.onward;

import java.time.Instant;
import java.util.Optional;

/** A node with no threads of its own, for tests: nothing is delivered but by {@link #step}. */
public interface ManualOnward extends Onward {

  /**
   * Does one step of what is due at the clock's present time. Handlers run on the builder's
   * executor, which by default is the calling thread.
   *
   * @return false if there was nothing to do
   */
  boolean step();

  /** When {@link #step} next has something to do, such as a retry, as far as this node knows. */
  Optional<Instant> nextDue();

  /** Stops as a crash would: nothing is settled or handed back. */
  void halt();
}
