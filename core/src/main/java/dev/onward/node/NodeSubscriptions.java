package dev.onward.node;

import static java.util.Objects.requireNonNull;

import dev.onward.ConflictException;
import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Page;
import dev.onward.Settlement;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.Subscriptions;
import dev.onward.Target;
import dev.onward.TargetType;
import dev.onward.TooLargeException;
import dev.onward.Transactions;
import dev.onward.append.Submission;
import dev.onward.dispatch.Ledger;
import dev.onward.dispatch.SettlementProcessor;
import dev.onward.model.Composer;
import dev.onward.model.Cursors;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Progress;
import dev.onward.model.Times;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@link Subscriptions} of a node. */
record NodeSubscriptions(Engine engine, Audit audit) implements Subscriptions {

  @Override
  public List<Saved> putAll(List<Subscription> subscriptions) {
    return new Definitions(engine, audit).put(subscriptions, Long.MAX_VALUE);
  }

  @Override
  public List<Saved> putAllSinceStart(List<Subscription> subscriptions) {
    return new Definitions(engine, audit).put(subscriptions, engine.startPosition);
  }

  @Override
  public void delete(String name, boolean force) {
    new Definitions(engine, audit).delete(name, force);
  }

  @Override
  public void pause(String name) {
    new Definitions(engine, audit).pause(name, true);
  }

  @Override
  public void resume(String name) {
    new Definitions(engine, audit).pause(name, false);
  }

  @Override
  public Optional<SubscriptionStatus> get(String name) {
    return engine
        .read(sql -> statuses(sql, engine.context.catalog().find(name).stream().toList()))
        .stream()
        .findFirst();
  }

  @Override
  public Page<SubscriptionStatus> list(int limit, @Nullable String after) {
    Cursors.limit("limit", limit);
    return engine.read(sql -> {
      List<Definition> found =
          engine.context.catalog().after(after == null ? "" : after).stream()
              .limit(limit + 1L)
              .toList();
      return found.size() > limit
          ? new Page<>(statuses(sql, found.subList(0, limit)), found.get(limit - 1).name())
          : new Page<>(statuses(sql, found), null);
    });
  }

  @Override
  public List<String> matching(Message message) {
    return matching(engine, message);
  }

  static List<String> matching(Engine engine, Message message) {
    return engine.context.catalog().onTopic(message.topic()).stream()
        .filter(definition -> definition.passes(message.headers()))
        .map(Definition::name)
        .toList();
  }

  /**
   * Appends a copy of each message for this subscription alone, so each is a delivery like any
   * other.
   */
  @Override
  public long replay(String name, Instant since, @Nullable Instant until, boolean newKey) {
    Definition definition = engine.read(sql -> engine.context.catalog().require(name));
    long now = engine.context.now();
    Instant end = until == null ? Instant.ofEpochMilli(now + 1) : until;
    if (until != null && until.isBefore(since)) {
      throw new InvalidException("until is before since; swap them");
    }
    if (definition.catchUp() != null) {
      throw new ConflictException(
          definition.subscription() + " is still taking earlier messages; try again shortly");
    }
    new NodeOperations(engine, audit)
        .record("subscription.replay", name + " from " + since + " to " + end);
    ReplaySelector selector =
        new ReplaySelector(
            engine.context,
            definition,
            since,
            end,
            newKey ? Repairs.newSuffix(engine.context) : null);
    long head = engine.read(MetaTable::head).position();
    long count = 0;
    for (long position = engine.read(sql -> LogTable.positionAt(sql, since.toEpochMilli(), head));
        position < head; ) {
      long from = position;
      ReplaySelector.Step step = engine.read(sql -> selector.selectStep(sql, from, head));
      position = step.nextPosition();
      List<Entry> copies = step.copies();
      count += copies.isEmpty() ? 0 : engine.store(new Submission(copies, null)).size();
    }
    return count;
  }

  @Override
  public CompletableFuture<List<Delivery>> pull(String name, int max, Duration wait) {
    Function<Definition, CompletableFuture<List<Delivery>>> pull =
        definition -> {
          if (!definition.subscription().isPull()) {
            throw new InvalidException(
                definition.subscription() + " has no pull target; set target.type to pull");
          }
          return engine.dispatcher.pull(
              definition, Cursors.limit("max", max), Cursors.wait("wait", wait));
        };
    try {
      Definition known = engine.context.catalog().find(name).orElse(null);
      return known != null || engine.context.settings().manual()
          ? pull.apply(engine.definition(name))
          : CompletableFuture.supplyAsync(
                  () -> engine.definition(name), engine.context.backgroundExecutor())
              .thenCompose(pull);
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public List<Settlement.Result> settle(String name, List<Settlement> settlements) {
    if (settlements.size() > Limits.BATCH_MESSAGES) {
      throw new TooLargeException(
          "there are " + settlements.size() + " settlements, over the limit of 10000; split them");
    }
    return settleAll(engine.definition(name).id(), name::equals, settlements);
  }

  @Override
  public Settlement.Result settle(String receipt, Outcome outcome) {
    return engine
        .context
        .receipts()
        .open(receipt)
        .map(opened ->
            settleAll(
                    opened.subscriptionId(),
                    _ -> true,
                    List.of(Settlement.ofReceipt(receipt, outcome)))
                .get(0))
        .orElse(Settlement.Result.UNKNOWN);
  }

  /** {@code isExpectedName} guards against an id that another subscription has after a failover. */
  private List<Settlement.Result> settleAll(
      long id, Predicate<String> isExpectedName, List<Settlement> settlements) {
    List<Settlement.Result> unknown =
        Collections.nCopies(settlements.size(), Settlement.Result.UNKNOWN);
    Transactions.Scope scope = engine.scopes.current().orElse(null);
    if (scope == null) {
      return engine.amend(
          List.of(id),
          false,
          (sql, ledgers) -> {
            Ledger ledger = ledgers.get(id);
            return ledger == null || !isExpectedName.test(ledger.definition.name())
                ? unknown
                : new SettlementProcessor(ledger).apply(settlements);
          });
    }
    SettlementProcessor.Preview preview =
        engine.read(sql -> {
          Definition definition = engine.context.catalog().byId(id);
          return definition == null || !isExpectedName.test(definition.name())
              ? new SettlementProcessor.Preview(unknown, List.of())
              : SettlementProcessor.preview(engine.context, sql, definition, settlements);
        });
    engine.publisher.write(scope, preview.commands());
    return preview.results();
  }

  private List<SubscriptionStatus> statuses(Sql sql, List<Definition> definitions)
      throws SQLException {
    List<ProgressTable.Survey> surveys =
        ProgressTable.survey(sql, definitions.stream().map(Definition::id).toList());
    Map<Long, Long> oldest = ProgressTable.oldestInBacklog(sql, surveys);
    Map<Long, ProgressTable.Survey> byId =
        surveys.stream().collect(Collectors.toMap(ProgressTable.Survey::id, survey -> survey));
    return definitions.stream()
        .filter(definition -> byId.containsKey(definition.id()))
        .map(definition ->
            status(
                definition,
                requireNonNull(byId.get(definition.id())),
                oldest.getOrDefault(definition.id(), Times.NEVER)))
        .toList();
  }

  private SubscriptionStatus status(
      Definition definition, ProgressTable.Survey survey, long oldestInBacklog) {
    Progress progress = survey.progress();
    Map<State, Long> counts = new EnumMap<>(State.class);
    Progress.STATES.forEach(state -> counts.put(state, progress.count(state)));
    // What a node holds beyond its slots has not started.
    long ahead =
        progress.leases.values().stream()
            .mapToLong(lease -> Math.max(0, lease.positions.size() - lease.slots))
            .sum();
    counts.merge(State.RUNNING, -ahead, Long::sum);
    counts.merge(State.WAITING, ahead + survey.backlog(), Long::sum);
    boolean due = progress.resting() > 0 && progress.readyAt <= engine.context.now();
    SubscriptionStatus.Breaker breaker =
        progress.breaker.isOpen()
            ? SubscriptionStatus.Breaker.OPEN
            : progress.breaker.isRecovering()
                ? SubscriptionStatus.Breaker.RECOVERING
                : SubscriptionStatus.Breaker.CLOSED;
    return new SubscriptionStatus(
        masked(definition.subscription()),
        definition.paused(),
        breaker,
        Collections.unmodifiableMap(counts),
        progress.failedAttempts,
        Times.instant(Math.min(oldestInBacklog, due ? progress.readyAt : Times.NEVER)),
        progress.lastError,
        engine.context.catalog().serves(definition));
  }

  /** A node without the target's type cannot tell which settings are secret, so it shows none. */
  private Subscription masked(Subscription subscription) {
    Target target = subscription.target();
    TargetType type = engine.context.catalog().type(target.type());
    return subscription.target(
        new Target(target.type(), type == null ? Composer.object() : type.mask(target.settings())));
  }
}
