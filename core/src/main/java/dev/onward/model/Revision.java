package dev.onward.model;

import java.util.concurrent.ThreadLocalRandom;

/**
 * One state of a table that nodes cache. A version is reused with other contents after a failover
 * or restore, so only equal identities show that two states are the same.
 */
public record Revision(long version, long identity) {
  public static final Revision NONE = new Revision(0, 0);

  /** A random identity of 40 bits, so that millions of them can be summed. */
  public static long createIdentity() {
    return ThreadLocalRandom.current().nextLong(1, 1L << 40);
  }
}
