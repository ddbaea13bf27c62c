package dev.onward.shared;

import dev.onward.Extension;
import dev.onward.Subscription;
import dev.onward.TargetType;
import dev.onward.Transactions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/** What {@link dev.onward.OnwardBuilder} collected. Exactly one of the first two is set. */
public record Settings(
    @Nullable DataSource dataSource,
    @Nullable Path file,
    @Nullable String schema,
    List<Subscription> subscriptions,
    List<TargetType> targetTypes,
    List<Extension> extensions,
    @Nullable Transactions transactions,
    @Nullable Executor executor,
    @Nullable InstantSource clock,
    @Nullable RandomGenerator random,
    ObjectMapper mapper,
    Duration retention,
    List<String> dropUnrouted,
    Duration inboxRetention,
    Duration shutdownTimeout,
    int maxBody,
    int workers,
    boolean manual) {}
