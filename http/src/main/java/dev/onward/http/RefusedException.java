package dev.onward.http;

import dev.onward.OnwardException;

/**
 * The server refused a call for a reason that no other exception names, such as a wrong token (401)
 * or a missing scope (403).
 */
public final class RefusedException extends OnwardException {
  private static final long serialVersionUID = 1;

  private final int status;

  RefusedException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The HTTP status code. */
  public int status() {
    return status;
  }
}
