package dev.onward.model;

import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A subscription as the store holds it.
 *
 * @param id never reused, unless a failover or restore loses its creation
 * @param identity a random number that each change replaces
 * @param catchUp the position up to which it has taken earlier messages, while it still does; until
 *     it is done, nothing is routed to it
 * @param createdPosition the position from which it takes every matching message
 */
public record Definition(
    long id,
    long identity,
    Subscription subscription,
    boolean paused,
    @Nullable Long catchUp,
    long createdPosition) {

  public String name() {
    return subscription.name();
  }

  public boolean isJava() {
    return subscription.target().type().equals(Target.JAVA.type());
  }

  /** What an entry records when this subscription takes it at its publish. Names hold no slash. */
  public String getRoutingToken() {
    return name() + "/" + id;
  }

  /**
   * Whether it took the entry at its publish, as against an earlier subscription of the same name.
   * Entries of schema version 1 record the name alone.
   */
  public boolean hasTaken(Entry entry, long position) {
    List<String> taken = entry.routing().taken();
    return !taken.isEmpty()
        && (taken.contains(getRoutingToken())
            || (taken.contains(name()) && position >= createdPosition));
  }

  /** The key whose order it keeps for this entry, if any. */
  public @Nullable String orderOf(Entry entry) {
    return subscription.ordered() ? entry.orderingKey() : null;
  }

  /** Whether the entry's topic and headers match. */
  public boolean matches(Entry entry) {
    return subscription.topics().stream()
            .anyMatch(pattern -> Topics.matches(pattern, entry.topic()))
        && passes(entry.headers());
  }

  public boolean passes(Map<String, String> headers) {
    if (subscription.filter().isEmpty()) {
      return true;
    }
    return subscription.filter().entrySet().stream()
        .allMatch(wanted ->
            headers.containsKey(wanted.getKey())
                && wanted.getValue().contains(headers.get(wanted.getKey())));
  }

  /** When the shortest time to live that applies ends, counted from this time. */
  public long expiry(Entry entry, long since) {
    long ttl = entry.ttlMillis() == 0 ? Times.NEVER : entry.ttlMillis();
    ttl = Math.min(ttl, millis(subscription.ttl().orElse(null)));
    ttl = Math.min(ttl, millis(subscription.retry().maxAge().orElse(null)));
    return Math.min(Times.NEVER, since + ttl);
  }

  private static long millis(@Nullable Duration duration) {
    return duration == null ? Times.NEVER : duration.toMillis();
  }
}
