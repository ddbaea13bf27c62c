package dev.onward.model;

import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Subscription;
import java.time.Duration;
import java.util.random.RandomGenerator;

/** What becomes of a delivery after an attempt. */
public sealed interface Verdict {
  /** It arrived. */
  record Delivered() implements Verdict {}

  /** It waits for an answer until this time. */
  record Await(long until) implements Verdict {}

  /** It is tried again at this time. */
  record TryAgain(long at) implements Verdict {}

  /** It is given up on: parked, or dropped if the policy says so. */
  record GiveUp(Parked.Reason reason, boolean drop) implements Verdict {}

  /** Applies the policy to an outcome. The task's tries already count this attempt. */
  static Verdict of(
      Definition definition,
      Task task,
      Outcome outcome,
      boolean spends,
      long now,
      RandomGenerator random) {
    Subscription policy = definition.subscription();
    if (outcome.kind() == Outcome.Kind.DONE) {
      return new Delivered();
    }
    if (outcome.kind() == Outcome.Kind.DEFERRED) {
      return new Await(now + outcome.after().orElse(policy.ackTimeout()).toMillis());
    }
    if (rejects(policy, outcome)) {
      return new GiveUp(Parked.Reason.REJECTED, false);
    }
    if (task.expiresAt(definition) <= now) {
      return new GiveUp(Parked.Reason.EXPIRED, false);
    }
    int spent = task.tries().spent();
    if (spends && policy.retry().exhaustedBy(spent)) {
      return new GiveUp(Parked.Reason.EXHAUSTED, policy.retry().drops());
    }
    Duration wait =
        outcome.after().orElseGet(() -> policy.retry().waitAfter(Math.max(1, spent), random));
    return new TryAgain(now + wait.toMillis());
  }

  /** Whether the outcome says that no attempt will succeed. */
  static boolean rejects(Subscription policy, Outcome outcome) {
    int status = outcome.status().orElse(0);
    // RFC 9110: a 413 with Retry-After reports a temporary condition.
    boolean temporary = status == 413 && outcome.after().isPresent();
    return outcome.kind() == Outcome.Kind.PARK
        || (policy.parkOnStatus().contains(status) && !temporary);
  }

  /** Whether the target did not take it. */
  static boolean failed(Outcome outcome) {
    return outcome.kind() != Outcome.Kind.DONE && outcome.kind() != Outcome.Kind.DEFERRED;
  }
}
