package dev.onward.server.console.view;

import dev.onward.Parked;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import dev.onward.bridges.SourceStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/**
 * How something is doing, as a badge shows it.
 *
 * @param label a word or two
 * @param tone its colour: good, info, calm, warn or bad
 * @param meaning what it means for the reader, or empty
 */
public record Condition(String label, String tone, String meaning) {
  /** How long a delivery may wait for its turn before its subscription needs attention. */
  private static final Duration OVERDUE = Duration.ofMinutes(5);

  public static Condition of(SubscriptionStatus status) {
    if (status.paused()) {
      return new Condition(
          "Paused",
          "warn",
          "No attempts start until it is resumed. Messages keep arriving in its backlog.");
    }
    if (status.breaker() == SubscriptionStatus.Breaker.OPEN) {
      return new Condition(
          "Breaker open",
          "bad",
          "The target is unavailable, and gets only probes. The backlog flows again once one succeeds.");
    }
    if (status.breaker() == SubscriptionStatus.Breaker.RECOVERING) {
      return new Condition(
          "Recovering", "warn", "The target is back, and concurrency is growing to its limit.");
    }
    Instant oldest = status.oldestWaiting();
    if (oldest != null && oldest.isBefore(Instant.now().minus(OVERDUE))) {
      return new Condition(
          "Behind",
          "warn",
          "A delivery has waited for " + Show.age(oldest) + ". " + suspect(status));
    }
    if (status.count(State.RETRYING) > 0) {
      return new Condition("Retrying", "info", "");
    }
    return new Condition("Active", "good", "");
  }

  public static Condition of(State state) {
    return named(
        state,
        switch (state) {
          case DELIVERED -> "good";
          case PARKED -> "bad";
          case RETRYING -> "warn";
          case RUNNING, AWAITING -> "info";
          case WAITING, SCHEDULED, DROPPED, CANCELLED -> "calm";
        },
        "");
  }

  public static Condition of(Parked.Reason reason) {
    return switch (reason) {
      case EXHAUSTED -> named(reason, "warn", "Its attempts are spent.");
      case REJECTED -> named(reason, "bad", "Its target refused it for good.");
      case EXPIRED -> named(reason, "calm", "Its time to live ran out.");
      case CRASHED -> named(reason, "bad", "The process died each time that it ran.");
      case INVALID ->
          named(reason, "info", "It came from an outbox or a source, and could not be accepted.");
      case UNROUTED -> named(reason, "warn", "No subscription took it within the retention.");
    };
  }

  public static Condition of(SourceStatus source) {
    return named(
        source.state(),
        switch (source.state()) {
          case RUNNING -> "good";
          case FAILING -> "bad";
          case STARTING, STANDBY -> "calm";
        },
        Objects.requireNonNullElse(source.error(), ""));
  }

  private static String suspect(SubscriptionStatus status) {
    if (status.subscription().isPull()) {
      return "Check that its consumers are pulling.";
    }
    return status.local()
        ? "Check its rate, its concurrency and its target."
        : "Check that its application is running.";
  }

  private static Condition named(Enum<?> value, String tone, String meaning) {
    return new Condition(value.name().charAt(0) + Show.word(value).substring(1), tone, meaning);
  }
}
