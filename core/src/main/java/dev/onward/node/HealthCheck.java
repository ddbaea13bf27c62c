package dev.onward.node;

import dev.onward.Durations;
import dev.onward.Operations;
import dev.onward.ParkedFilter;
import dev.onward.State;
import dev.onward.UnavailableException;
import dev.onward.model.Definition;
import dev.onward.model.Errors;
import dev.onward.model.Progress;
import dev.onward.shared.Catalog;
import dev.onward.shared.Context;
import dev.onward.store.MetaTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.ParkedSearch;
import dev.onward.store.ParkedTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import dev.onward.store.UnroutedTable;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Collects the problems of the node, the database and the subscriptions. */
record HealthCheck(Engine engine) {
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(5);
  private static final Duration SLOW_OUTBOX = Duration.ofMinutes(1);
  private static final Duration DROP_REPORT_PERIOD = Duration.ofDays(1);
  private static final int MIN_CONSECUTIVE_FAILURES = 5;
  private static final int MAX_SUBSCRIPTIONS_PER_KIND = 10;

  Operations.Health run() {
    try {
      return engine.read(this::readHealth);
    } catch (UnavailableException e) {
      return new Operations.Health(
          false, List.of(String.valueOf(e.getMessage())), 0, 0, 0, Duration.ZERO);
    }
  }

  private Operations.Health readHealth(Sql sql) throws SQLException {
    Context context = engine.context;
    Optional<String> storeError = engine.cycle.trouble();
    List<String> problems = new ArrayList<>(storeError.stream().toList());
    problems.addAll(context.problems().getAll());
    problems.addAll(context.database().findProblems(sql, context.now()));
    Duration lag = Duration.ofMillis(Math.max(0, context.now() - OutboxTable.oldestAt(sql)));
    if (lag.compareTo(SLOW_OUTBOX) > 0) {
      problems.add("the oldest outbox row has waited " + Durations.format(lag));
    }
    problems.addAll(findAbandoned(sql));
    List<ProgressTable.Survey> surveys = ProgressTable.surveyAll(sql);
    problems.addAll(describeEach(surveys, HealthCheck::describeFailures));
    problems.addAll(describeEach(surveys, this::describeDrops));
    engine.unrouted.findWarning(sql).ifPresent(problems::add);
    long invalidCount =
        new ParkedSearch(
                ParkedFilter.ALL, ParkedTable.NO_SUBSCRIPTION, context.database().getTextEncoding())
            .count(sql)
            .orElseThrow();
    return new Operations.Health(
        storeError.isEmpty(),
        List.copyOf(problems),
        MetaTable.head(sql).position(),
        UnroutedTable.count(sql),
        invalidCount,
        lag);
  }

  private List<String> describeEach(
      List<ProgressTable.Survey> surveys, Function<Progress, Optional<String>> describe) {
    List<String> problems = new ArrayList<>();
    for (ProgressTable.Survey survey : surveys) {
      Definition definition = engine.context.catalog().byId(survey.id());
      if (definition != null) {
        describe
            .apply(survey.progress())
            .ifPresent(problem -> problems.add(definition.subscription() + " " + problem));
      }
    }
    int omittedCount = problems.size() - MAX_SUBSCRIPTIONS_PER_KIND;
    if (omittedCount > 0) {
      problems.subList(MAX_SUBSCRIPTIONS_PER_KIND, problems.size()).clear();
      problems.add(problems.removeLast() + " (and " + omittedCount + " more subscriptions)");
    }
    return problems;
  }

  /**
   * Failures whose deliveries have all been discarded or cancelled since are no longer a problem.
   */
  private static Optional<String> describeFailures(Progress progress) {
    long affectedCount =
        Stream.of(State.RUNNING, State.RETRYING, State.PARKED).mapToLong(progress::count).sum();
    return progress.consecutiveFailures < MIN_CONSECUTIVE_FAILURES || affectedCount == 0
        ? Optional.empty()
        : Optional.of(
            "has failed its last "
                + progress.consecutiveFailures
                + " attempts with no success: "
                + Errors.getFirstLine(Objects.toString(progress.lastError, "")));
  }

  private Optional<String> describeDrops(Progress progress) {
    return engine.context.now() - progress.lastDroppedAt > DROP_REPORT_PERIOD.toMillis()
        ? Optional.empty()
        : Optional.of(
            "dropped a delivery whose attempts were spent, last at "
                + Instant.ofEpochMilli(progress.lastDroppedAt));
  }

  /** Subscriptions whose messages wait while no node takes any, as after a rename in code. */
  private List<String> findAbandoned(Sql sql) throws SQLException {
    Catalog catalog = engine.context.catalog();
    Map<Long, String> foreign = new HashMap<>();
    catalog.after("").stream()
        .filter(definition -> !definition.paused() && !catalog.serves(definition))
        .forEach(definition -> foreign.put(definition.id(), definition.name()));
    List<ProgressTable.Survey> idle =
        ProgressTable.survey(sql, foreign.keySet()).stream()
            .filter(
                survey -> survey.progress().leases.isEmpty() && !survey.progress().breaker.isOpen())
            .toList();
    long cutoff = engine.context.now() - ABANDONED_AFTER.toMillis();
    Map<Long, Long> oldest = ProgressTable.oldestInBacklog(sql, idle);
    return idle.stream()
        .filter(survey ->
            oldest.getOrDefault(survey.id(), cutoff) < cutoff
                && survey.progress().nextStartMicros / 1_000 < cutoff)
        .limit(MAX_SUBSCRIPTIONS_PER_KIND)
        .map(survey ->
            "subscription \""
                + foreign.get(survey.id())
                + "\" has "
                + survey.backlog()
                + " waiting, and no node is delivering it; start the application that has it, or delete it")
        .toList();
  }
}
