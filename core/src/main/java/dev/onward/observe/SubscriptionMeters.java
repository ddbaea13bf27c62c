package dev.onward.observe;

import static java.util.Objects.requireNonNull;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Outcome;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** The meters of one subscription label. They are made once, so an attempt looks nothing up. */
final class SubscriptionMeters {
  private final String label;
  private final Statuses statuses;
  private final MeterGroup meters;
  private final Map<Outcome.Kind, Counter> attempts = new EnumMap<>(Outcome.Kind.class);
  private final Timer duration;
  private final Timer latency;

  /** Computes a value from the present state of the subscriptions under the label. */
  interface Statuses {
    double read(ToDoubleFunction<List<SubscriptionStatus>> value);
  }

  SubscriptionMeters(MeterRegistry registry, String label, Statuses statuses) {
    this.label = label;
    this.statuses = statuses;
    meters = new MeterGroup(registry, Tags.of("subscription", label));
    for (Outcome.Kind kind : Outcome.Kind.values()) {
      attempts.put(
          kind,
          meters.counter(
              "onward.attempts", "Attempts that ended on this node", tag("outcome", kind)));
    }
    duration = meters.timer("onward.attempt.duration", "How long attempts took");
    latency = meters.timer("onward.delivery.latency", "Time from due to delivered");
    for (State state : State.values()) {
      if (!state.isFinal()) {
        sum(
            "onward.backlog",
            "Unfinished deliveries",
            tag("state", state),
            status -> status.count(state));
      }
    }
    sum("onward.parked", "Parked deliveries", Tags.empty(), status -> status.count(State.PARKED));
    sum(
        "onward.dropped",
        "Deliveries ever dropped or discarded",
        Tags.empty(),
        status -> status.count(State.DROPPED));
    sum("onward.paused", "1 while paused", Tags.empty(), status -> status.paused() ? 1 : 0);
    sum(
        "onward.breaker.open",
        "1 while the breaker is open",
        Tags.empty(),
        status -> status.breaker() == SubscriptionStatus.Breaker.OPEN ? 1 : 0);
    Clock clock = registry.config().clock();
    meters.age(
        "onward.oldest.waiting",
        "How long the oldest delivery that could start has waited",
        () -> statuses.read(all -> (double) longestWaitMillis(all, clock.wallTime())));
  }

  String label() {
    return label;
  }

  void record(Delivery delivery, Attempt attempt) {
    requireNonNull(attempts.get(attempt.outcome())).increment();
    duration.record(attempt.duration());
    if (attempt.outcome() == Outcome.Kind.DONE) {
      long waited = Math.max(0, attempt.at().toEpochMilli() - delivery.dueAt().toEpochMilli());
      latency.record(attempt.duration().plusMillis(waited));
    }
  }

  void remove() {
    meters.remove();
  }

  private void sum(
      String name, String description, Tags tags, ToLongFunction<SubscriptionStatus> value) {
    meters.gauge(
        name,
        description,
        tags,
        () -> statuses.read(all -> (double) all.stream().mapToLong(value).sum()));
  }

  private static long longestWaitMillis(List<SubscriptionStatus> all, long now) {
    return all.stream()
        .map(SubscriptionStatus::oldestWaiting)
        .filter(Objects::nonNull)
        .mapToLong(since -> now - since.toEpochMilli())
        .reduce(0, Math::max);
  }

  private static Tags tag(String name, Enum<?> value) {
    return Tags.of(name, value.name().toLowerCase(Locale.ROOT));
  }
}
