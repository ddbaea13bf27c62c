package dev.onward;

/** The subscription, message or parked delivery that the call names does not exist. */
public final class NotFoundException extends OnwardException {
  private static final long serialVersionUID = 1;

  /** The message names what is missing. */
  public NotFoundException(String message) {
    super(message);
  }
}
