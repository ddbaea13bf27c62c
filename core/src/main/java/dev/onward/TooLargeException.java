package dev.onward;

/** A body or batch is past one of the {@link Limits}. Nothing was changed. */
public final class TooLargeException extends InvalidException {
  private static final long serialVersionUID = 1;

  /** The message names the size and the limit. */
  public TooLargeException(String message) {
    super(message);
  }
}
