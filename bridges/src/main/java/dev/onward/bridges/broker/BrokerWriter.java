package dev.onward.bridges.broker;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Outcome;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A connection that publishes to a broker. One thread uses it. It never reconnects. */
public interface BrokerWriter extends AutoCloseable {
  /**
   * Starts a publish. The future gives done only once the broker has confirmed it; if it fails, the
   * attempt is unavailable.
   *
   * @throws InvalidException if the broker can never take this message, which is then parked. So
   *     does {@link IllegalArgumentException}, which is how clients say it. After any other
   *     exception the writer is closed
   */
  CompletableFuture<Outcome> write(Delivery delivery) throws Exception;

  /** Called when no more deliveries are waiting. */
  default void flush() throws Exception {}

  /** Whether it is still connected, as far as it knows. */
  boolean usable();

  @Override
  void close() throws Exception;

  /** Checked settings, ready to connect. */
  @FunctionalInterface
  interface Opener {
    /** Connects, for attempts that may each take this long. */
    BrokerWriter open(Duration timeout) throws Exception;
  }
}
