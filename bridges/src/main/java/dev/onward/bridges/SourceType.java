package dev.onward.bridges;

import dev.onward.InvalidException;
import tools.jackson.databind.node.ObjectNode;

/**
 * A kind of source, such as a broker or a table. Types are found by {@link java.util.ServiceLoader}
 * or given to {@link Sources}. Making one must be cheap, and must not need its client library.
 *
 * <p>{@link Sources} masks and restores a definition's secrets: its {@code password}, its {@code
 * token}, and passwords in its {@code url}.
 */
public interface SourceType {
  /** The value of {@code type}. */
  String name();

  /**
   * Checks a definition, which includes {@code type}. Connects to nothing.
   *
   * @throws InvalidException naming the field and the remedy, or a missing dependency
   */
  void check(ObjectNode definition);

  /** Connects, as {@link Source.Opener#open} does, with a definition that passed the check. */
  Source open(ObjectNode definition, Intake intake) throws Exception;

  /**
   * Removes a subscription that a source of this type saved in {@link RemoteSubscriptions}, after
   * the source is deleted. Succeeds if it is already removed.
   */
  default void unsubscribe(ObjectNode definition, RemoteSubscription subscription)
      throws Exception {}

  /**
   * Whether one node at a time runs each source, as order needs. The others stand by, and one takes
   * over when that node stops or falls silent. For a moment two may run, so this is no lock.
   */
  default boolean oneNodeAtATime() {
    return false;
  }
}
