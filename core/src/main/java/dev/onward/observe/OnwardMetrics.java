package dev.onward.observe;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Extension;
import dev.onward.Limits;
import dev.onward.Onward;
import dev.onward.OnwardException;
import dev.onward.Operations;
import dev.onward.Page;
import dev.onward.StoredMessage;
import dev.onward.SubscriptionStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reports a node to Micrometer. Counters and timers tell what this node did. Gauges tell the state
 * of the whole store, and all of them share one reading of it, which is kept for a second.
 *
 * <p>No label comes from a message. The first 1,000 subscriptions are labelled by name, and any
 * more are reported together. One instance serves one node.
 */
public final class OnwardMetrics implements Extension {
  private static final int NAMED_SUBSCRIPTIONS = 1_000;
  // A subscription's name holds no space, so this is never one.
  private static final String OTHERS = "all others";
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final MeterRegistry registry;
  private final MeterGroup meters;
  private final Counter published;
  private final Map<String, SubscriptionMeters> subscriptions = new ConcurrentHashMap<>();
  private final Object registrationLock = new Object();
  private volatile @Nullable Onward onward;
  private @Nullable Reading reading;
  private long readAt;

  private record Reading(Operations.Health health, Map<String, List<SubscriptionStatus>> byLabel) {}

  /** Reports to this registry, from the node's start until it stops. */
  public OnwardMetrics(MeterRegistry registry) {
    this.registry = registry;
    meters = new MeterGroup(registry, Tags.empty());
    published = meters.counter("onward.published", "Messages that this node stored", Tags.empty());
  }

  @Override
  public void started(Onward node) {
    onward = node;
    meters.gauge(
        "onward.ready",
        "1 while this node can use its database",
        Tags.empty(),
        () -> node.operations().ready() ? 1 : 0);
    gauge("onward.problems", "Problems that health reports", health -> health.problems().size());
    gauge(
        "onward.unrouted",
        "Kept messages that no subscription has taken",
        health -> (double) health.unrouted());
    gauge(
        "onward.invalid",
        "Messages parked because they could not be accepted",
        health -> (double) health.invalid());
    meters.age(
        "onward.outbox.lag",
        "Age of the oldest committed outbox row",
        () -> read(now -> (double) now.health().outboxLag().toMillis()));
    refresh();
  }

  @Override
  public void stored(List<? extends StoredMessage> messages) {
    published.increment(messages.size());
  }

  @Override
  public void attempted(Delivery delivery, Attempt attempt) {
    SubscriptionMeters known = subscriptions.get(delivery.subscription());
    if (known != null) {
      known.record(delivery, attempt);
      return;
    }
    // The last attempt can be reported during the stop, and must leave no meters behind.
    synchronized (registrationLock) {
      if (onward != null) {
        metersOf(delivery.subscription()).record(delivery, attempt);
      }
    }
  }

  @Override
  public void stopped() {
    synchronized (registrationLock) {
      onward = null;
      meters.remove();
      subscriptions.values().forEach(SubscriptionMeters::remove);
    }
  }

  /**
   * Reads the store now, and blocks meanwhile. Gauges do so by themselves; calling this just before
   * a scrape puts a new subscription in that scrape, where it might otherwise wait for the next.
   */
  public synchronized void refresh() {
    Onward node = onward;
    try {
      // A scrape must not wait for a database that is known to be away.
      reading = node != null && node.operations().ready() ? readStore(node) : null;
    } catch (OnwardException e) {
      // The gauges become NaN. The engine logs the outage, and onward.ready reports it.
      reading = null;
    }
    readAt = registry.config().clock().monotonicTime();
  }

  private Reading readStore(Onward node) {
    Set<String> deleted = new HashSet<>(subscriptions.keySet());
    Map<String, List<SubscriptionStatus>> byLabel = new HashMap<>();
    String after = null;
    do {
      Page<SubscriptionStatus> page = node.subscriptions().list(Limits.PAGE_ITEMS, after);
      for (SubscriptionStatus status : page.items()) {
        String label = metersOf(status.subscription().name()).label();
        byLabel.computeIfAbsent(label, any -> new ArrayList<>()).add(status);
        deleted.remove(label);
      }
      after = page.next();
    } while (after != null);
    deleted.stream()
        .map(subscriptions::remove)
        .filter(Objects::nonNull)
        .forEach(SubscriptionMeters::remove);
    return new Reading(node.operations().health(), byLabel);
  }

  private synchronized double read(ToDoubleFunction<Reading> value) {
    if (registry.config().clock().monotonicTime() - readAt >= FRESH_NANOS) {
      refresh();
    }
    return reading == null ? Double.NaN : value.applyAsDouble(reading);
  }

  private void gauge(String name, String description, ToDoubleFunction<Operations.Health> value) {
    meters.gauge(
        name, description, Tags.empty(), () -> read(now -> value.applyAsDouble(now.health())));
  }

  private SubscriptionMeters metersOf(String subscription) {
    SubscriptionMeters known = subscriptions.get(subscription);
    if (known != null) {
      return known;
    }
    return subscriptions.computeIfAbsent(
        subscriptions.size() < NAMED_SUBSCRIPTIONS ? subscription : OTHERS,
        label ->
            new SubscriptionMeters(
                registry,
                label,
                value ->
                    read(
                        now -> value.applyAsDouble(now.byLabel().getOrDefault(label, List.of())))));
  }
}
