package dev.onward.server.console;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.NotFoundException;
import dev.onward.OnwardException;
import dev.onward.TooLargeException;
import dev.onward.UnavailableException;

/** A request that the console itself refuses, with the status to answer. */
final class Refusal extends OnwardException {
  private static final long serialVersionUID = 1;

  private final int status;

  Refusal(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The HTTP status that reports the failure. */
  static int statusOf(Throwable failure) {
    return switch (failure) {
      case Refusal refusal -> refusal.status;
      case TooLargeException _ -> 413;
      case InvalidException _ -> 400;
      case NotFoundException _ -> 404;
      case ConflictException _ -> 409;
      case UnavailableException _ -> 503;
      default -> 500;
    };
  }
}
