package dev.onward.model;

import dev.onward.Parked;

/** A delivery that is to be parked. The error is already cut to size. */
public record Rejection(Task task, Parked.Reason reason, String error, String cause) {
  public static Rejection of(Task task, Parked.Reason reason, String error) {
    String clean = Errors.clean(error);
    return new Rejection(task, reason, clean, Errors.cause(clean));
  }

  /** A message that could not be accepted. Its topic may be anything. */
  public static Rejection invalid(Entry entry, String error) {
    return of(Task.fresh(0, entry), Parked.Reason.INVALID, error);
  }
}
