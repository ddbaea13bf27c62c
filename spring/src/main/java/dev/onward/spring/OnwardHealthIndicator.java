package dev.onward.spring;

import dev.onward.Durations;
import dev.onward.Onward;
import dev.onward.Operations;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Down only while publishes cannot be stored: a restart cures no parked delivery or open breaker.
 */
final class OnwardHealthIndicator implements HealthIndicator {
  private final Onward onward;

  OnwardHealthIndicator(Onward onward) {
    this.onward = onward;
  }

  @Override
  public Health health() {
    Operations.Health health = onward.operations().health();
    return (health.ready() ? Health.up() : Health.down())
        .withDetail("problems", health.problems())
        .withDetail("outboxLag", Durations.format(health.outboxLag()))
        .withDetail("unrouted", health.unrouted())
        .withDetail("invalid", health.invalid())
        .build();
  }
}
