package dev.onward;

/** The input is wrong, and will be on every try. Nothing was changed. */
public class InvalidException extends OnwardException {
  private static final long serialVersionUID = 1;

  /** The message names the field and the remedy. */
  public InvalidException(String message) {
    super(message);
  }
}
