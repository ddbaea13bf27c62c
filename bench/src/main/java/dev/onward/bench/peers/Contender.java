package dev.onward.bench.peers;

import dev.onward.bench.harness.Trial;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * A system on an empty store, as a {@link Job} drives it. Each publish is synced when it returns.
 */
interface Contender {
  /** Opens a contender, which the trial closes. */
  @FunctionalInterface
  interface Opener {
    /** The handler gets each body, and the number of the consumer that received it. */
    Contender open(Trial trial, Job job, ObjIntConsumer<byte[]> handler) throws Exception;
  }

  /** Publishes in one call. */
  void publish(List<byte[]> bodies) throws Exception;

  /** Publishes one; on PostgreSQL, in a transaction that also inserts one of the {@link Orders}. */
  void publishOne(byte[] body) throws Exception;

  /** Lets the system get ready for its backlog, outside the measured time. */
  default void prepareToDrain() throws Exception {}

  /** Starts to deliver. */
  void consume() throws Exception;

  /** How many deliveries the store holds that are not finished. */
  long unfinished() throws Exception;
}
