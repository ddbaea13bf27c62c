package dev.onward.spring;

import dev.onward.Durations;
import dev.onward.OnwardBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code onward}. Durations are text, because Spring would read a bare number
 * as milliseconds, where Onward refuses it as ambiguous.
 *
 * @param enabled Whether to configure Onward.
 * @param dataSource Name of the DataSource bean that holds the tables. By default the primary one.
 * @param nodeDataSource Name of the DataSource bean for the node's own statements, on the same
 *     database. By default a copy of the application's HikariCP pool, with up to 4 connections.
 * @param transactionManager Name of the transaction manager bean of that DataSource. By default the
 *     primary one.
 * @param schema PostgreSQL schema of the tables. By default the connection's current one.
 * @param retention How long after its publish a finished message is kept. By default 7d.
 * @param dropUnrouted Topic patterns whose messages are deleted at the end of the retention if no
 *     subscription took them. By default such messages are parked.
 * @param inboxRetention How long an inbox remembers an id. By default 30d.
 * @param shutdownTimeout How long a shutdown waits for running attempts. By default 20s.
 * @param maxBody Largest body, up to 64MB. By default 1MB.
 * @param workers Most attempts that this node runs at once for any one subscription.
 * @param defaults Policy of every listener, under its annotation and its own properties.
 * @param subscriptions Policies by name: of a listener, a Subscription bean, or one with a target.
 */
@ConfigurationProperties(prefix = "onward", ignoreUnknownFields = false)
public record OnwardProperties(
    @DefaultValue("true") boolean enabled,
    @Nullable String dataSource,
    @Nullable String nodeDataSource,
    @Nullable String transactionManager,
    @Nullable String schema,
    @Nullable String retention,
    @DefaultValue List<String> dropUnrouted,
    @Nullable String inboxRetention,
    @Nullable String shutdownTimeout,
    @Nullable DataSize maxBody,
    @Nullable Integer workers,
    @NestedConfigurationProperty @DefaultValue Policy defaults,
    @DefaultValue Map<String, Policy> subscriptions) {

  void applyTo(OnwardBuilder builder) {
    Optional.ofNullable(schema).ifPresent(builder::schema);
    duration("retention", retention).ifPresent(builder::retention);
    builder.dropUnrouted(dropUnrouted.toArray(String[]::new));
    duration("inbox-retention", inboxRetention).ifPresent(builder::inboxRetention);
    duration("shutdown-timeout", shutdownTimeout).ifPresent(builder::shutdownTimeout);
    if (maxBody != null) {
      builder.maxBody((int) Math.min(maxBody.toBytes(), Integer.MAX_VALUE));
    }
    Optional.ofNullable(workers).ifPresent(builder::workers);
  }

  private static Optional<Duration> duration(String name, @Nullable String text) {
    return Optional.ofNullable(text).map(given -> Durations.parse("onward." + name, given));
  }
}
