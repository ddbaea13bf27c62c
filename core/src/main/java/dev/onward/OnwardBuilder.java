package dev.onward;

import dev.onward.node.Node;
import dev.onward.shared.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** The settings of a node. Each setter checks its argument. Not safe for use by several threads. */
public final class OnwardBuilder {
  private final @Nullable DataSource dataSource;
  private final @Nullable Path file;
  private final Map<String, Subscription> subscriptions = new LinkedHashMap<>();
  private final List<TargetType> targetTypes = new ArrayList<>();
  private final List<Extension> extensions = new ArrayList<>();
  private final List<String> dropUnrouted = new ArrayList<>();
  private @Nullable String schema;
  private @Nullable Transactions transactions;
  private @Nullable Executor executor;
  private @Nullable InstantSource clock;
  private @Nullable RandomGenerator random;
  private ObjectMapper mapper = JsonMapper.shared();
  private Duration retention = Duration.ofDays(7);
  private Duration inboxRetention = Duration.ofDays(30);
  private Duration shutdownTimeout = Duration.ofSeconds(20);
  private int maxBody = Limits.DEFAULT_BODY_BYTES;
  private int workers = Integer.MAX_VALUE;

  OnwardBuilder(@Nullable DataSource dataSource, @Nullable Path file) {
    this.dataSource = dataSource;
    this.file = file;
  }

  /** Creates or updates the subscription at start, as {@link Subscriptions#put} does. */
  public OnwardBuilder subscribe(Subscription subscription) {
    if (subscriptions.putIfAbsent(subscription.name(), subscription) != null) {
      throw new InvalidException(
          "subscription \"" + subscription.name() + "\" is given twice; rename one");
    }

    return this;
  }

  /**
   * Adds a type of target, in place of one of that name found by {@link java.util.ServiceLoader}.
   */
  public OnwardBuilder targetType(TargetType type) {
    targetTypes.add(type);
    return this;
  }

  /** Adds an extension, such as metrics or tracing. */
  public OnwardBuilder extension(Extension extension) {
    extensions.add(extension);
    return this;
  }

  /** The PostgreSQL schema of Onward's tables. By default, the connection's current one. */
  public OnwardBuilder schema(String name) {
    schema = Schema.checkName(name);
    return this;
  }

  /** Makes publishes and handlers take part in the application's transactions. */
  public OnwardBuilder transactions(Transactions transactions) {
    this.transactions = transactions;
    return this;
  }

  /**
   * Where handlers run. By default each running attempt has a thread, so none waits for another.
   */
  public OnwardBuilder executor(Executor executor) {
    this.executor = executor;
    return this;
  }

  /** The most attempts that this node runs at once for any one subscription. No default limit. */
  public OnwardBuilder workers(int count) {
    if (count < 1) {
      throw new InvalidException("workers is " + count + "; give 1 or more");
    }
    workers = count;
    return this;
  }

  /** The mapper that writes and reads JSON bodies. */
  public OnwardBuilder mapper(ObjectMapper mapper) {
    this.mapper = mapper;
    return this;
  }

  /** How long after its publish a finished message is kept. By default 7 days. */
  public OnwardBuilder retention(Duration retention) {
    this.retention = Durations.positive("retention", retention);
    return this;
  }

  /**
   * Adds topic patterns whose messages are deleted, instead of parked, if no subscription has taken
   * them when the retention ends.
   */
  public OnwardBuilder dropUnrouted(String... patterns) {
    Stream.of(patterns)
        .forEach(pattern -> dropUnrouted.add(Topics.checkPattern("dropUnrouted", pattern)));
    return this;
  }

  /** How long an {@link Inbox} remembers an id. By default 30 days. */
  public OnwardBuilder inboxRetention(Duration retention) {
    this.inboxRetention = Durations.positive("inboxRetention", retention);
    return this;
  }

  /** How long {@link Onward#close} waits for running attempts. By default 20 seconds. */
  public OnwardBuilder shutdownTimeout(Duration timeout) {
    this.shutdownTimeout = Durations.notNegative("shutdownTimeout", timeout);
    return this;
  }

  /** The largest body, in bytes: 1 MiB by default, and at most 64 MiB. */
  public OnwardBuilder maxBody(int bytes) {
    if (bytes < 1 || bytes > Limits.MAX_BODY_BYTES) {
      throw new InvalidException("maxBody is " + bytes + " bytes; give from 1 byte to 64 MiB");
    }
    maxBody = bytes;
    return this;
  }

  /** The clock, for tests. By default the node follows the database's. */
  public OnwardBuilder clock(InstantSource clock) {
    this.clock = clock;
    return this;
  }

  /** The source of jitter and of ids, for tests that must repeat. It must be thread-safe. */
  public OnwardBuilder random(RandomGenerator random) {
    this.random = random;
    return this;
  }

  /** Installs the schema if it is missing, and starts the node. */
  public Onward start() {
    return Node.start(settings(false));
  }

  /** Starts a node that works only when it is told to. */
  public ManualOnward startManual() {
    return Node.start(settings(true));
  }

  private Settings settings(boolean manual) {
    return new Settings(
        dataSource,
        file,
        schema,
        List.copyOf(subscriptions.values()),
        List.copyOf(targetTypes),
        List.copyOf(extensions),
        transactions,
        executor,
        clock,
        random,
        mapper,
        retention,
        List.copyOf(dropUnrouted),
        inboxRetention,
        shutdownTimeout,
        maxBody,
        workers,
        manual);
  }
}
