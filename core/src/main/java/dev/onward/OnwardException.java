package dev.onward;

import org.jspecify.annotations.Nullable;

/** The root of Onward's exceptions. Its message says what happened, to what, and what to do. */
public class OnwardException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** An exception with no cause. */
  public OnwardException(String message) {
    super(message);
  }

  /** An exception with a cause. */
  public OnwardException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
