package dev.onward.http;

import dev.onward.Outcome;
import java.time.Duration;

/** Carries a failure and its {@code Retry-After} delay to the code that decides the outcome. */
final class RetryAfterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Duration delay;

  RetryAfterException(String message, Duration delay) {
    super(message, null, false, false);
    this.delay = delay;
  }

  Outcome toOutcome() {
    return Outcome.unavailable(String.valueOf(getMessage())).after(delay);
  }
}
