package dev.onward;

import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;

/**
 * A subscription's Java code, in the one shape that the engine calls. {@link Subscription#handle}
 * and its siblings make one.
 *
 * @param bodyType {@code byte[]}, {@code String}, or a type that the body is read into as JSON. A
 *     body that does not fit is parked without a call
 * @param maxBatch the most deliveries in one call
 * @param maxWait how long a delivery waits for a batch to fill
 * @param allOrNothing whether a call's deliveries succeed or fail together. Only then may one call
 *     hold several of one key, in order
 * @param code gives an outcome for each delivery
 */
public record Handler(
    Type bodyType,
    int maxBatch,
    Duration maxWait,
    boolean allOrNothing,
    BatchDecider<Object> code) {

  /** Checks the batch's bounds. */
  public Handler {
    if (maxBatch < 1 || maxBatch > Limits.BATCH_MESSAGES) {
      throw new InvalidException("the batch size is " + maxBatch + "; give from 1 to 10000");
    }
    Durations.notNegative("the batch's wait", maxWait);
  }

  /** Handles one message. Returning means done. */
  @FunctionalInterface
  public interface Single<T> {
    /** Throws to fail the attempt. */
    void handle(T body, Delivery delivery) throws Exception;
  }

  /** Handles one message, and says what came of it. */
  @FunctionalInterface
  public interface Decider<T> {
    /** May also throw to fail the attempt. */
    Outcome decide(T body, Delivery delivery) throws Exception;
  }

  /** Handles several messages. Returning means that all are done. */
  @FunctionalInterface
  public interface Batch<T> {
    /** If it throws, the batch is split until the bad message stands alone. */
    void handle(List<T> bodies, List<Delivery> deliveries) throws Exception;
  }

  /** Handles several messages, and says what came of each. */
  @FunctionalInterface
  public interface BatchDecider<T> {
    /** Returns one outcome for each delivery, in order. If it throws, the batch is split. */
    List<Outcome> decide(List<T> bodies, List<Delivery> deliveries) throws Exception;
  }
}
