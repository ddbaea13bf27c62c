package dev.onward;

import org.jspecify.annotations.Nullable;

/**
 * The work cannot be done now, and may succeed later: the database is out of reach or the node is
 * overloaded. Thrown by a handler, it gives the outcome {@link Outcome.Kind#UNAVAILABLE}.
 */
public final class UnavailableException extends OnwardException {
  private static final long serialVersionUID = 1;

  /** An exception with no cause. */
  public UnavailableException(String message) {
    super(message);
  }

  /** An exception with a cause. */
  public UnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
