package dev.onward;

/** The call contradicts what is stored, as an idempotency key with another body does. */
public final class ConflictException extends OnwardException {
  private static final long serialVersionUID = 1;

  /** The message names what it conflicts with. */
  public ConflictException(String message) {
    super(message);
  }
}
