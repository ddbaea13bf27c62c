package dev.onward.node;

import static java.util.Objects.requireNonNull;

import dev.onward.ConflictException;
import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Mode;
import dev.onward.NotFoundException;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import dev.onward.Target;
import dev.onward.TargetType;
import dev.onward.append.CatchUp;
import dev.onward.dispatch.Ledger;
import dev.onward.model.Definition;
import dev.onward.shared.Catalog;
import dev.onward.store.MetaTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import dev.onward.store.SubscriptionTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes subscriptions. Each change holds the append lock, so no batch is routed by a stale one.
 */
record Definitions(Engine engine, Audit audit) {

  /**
   * A new subscription takes every message from {@code firstPosition}, or from the head if lower.
   */
  List<Subscriptions.Saved> put(List<Subscription> all, long firstPosition) {
    all.forEach(Definitions::check);
    List<Subscriptions.Saved> saved = engine.write(sql -> save(sql, all, firstPosition));
    // A durable handler starts at once, and what it publishes must find the local modes in place.
    all.stream()
        .sorted(Comparator.comparing(given -> given.code().mode() == Mode.DURABLE))
        .forEach(this::attach);
    return saved;
  }

  private void attach(Subscription given) {
    Catalog catalog = engine.context.catalog();
    Definition definition = engine.read(sql -> catalog.require(given.name()));
    if (given.code().handler() != null || !definition.isJava()) {
      if (given.code().mode() != Mode.DURABLE) {
        engine.publisher.hasLocalModes = true;
      }
      catalog.attach(given);
    }
    if (definition.catchUp() != null) {
      while (CatchUp.step(engine.context, definition.id())) {
        engine.dispatcher.lane(definition.id()).grown();
      }
    }
  }

  void pause(String name, boolean paused) {
    long id = engine.read(sql -> engine.context.catalog().require(name)).id();
    engine.amend(
        List.of(id),
        true,
        (sql, ledgers) -> {
          Definition definition = requireLocked(ledgers, name);
          if (definition.paused() != paused) {
            SubscriptionTable.update(
                sql, definition.id(), definition.subscription(), paused, definition.catchUp());
            audit.record(sql, paused ? "subscription.pause" : "subscription.resume", name);
          }
          return true;
        });
    engine.read(sql -> true);
  }

  void delete(String name, boolean force) {
    long id = engine.read(sql -> engine.context.catalog().require(name)).id();
    engine.amend(
        List.of(id),
        true,
        (sql, ledgers) -> {
          requireLocked(ledgers, name);
          for (ProgressTable.Survey survey : ProgressTable.survey(sql, ledgers.keySet())) {
            long parked = survey.progress().count(State.PARKED);
            long unfinished =
                survey.backlog()
                    + Stream.of(State.values())
                        .filter(state -> !state.isFinal())
                        .mapToLong(survey.progress()::count)
                        .sum();
            String holds = unfinished + " unfinished and " + parked + " parked deliveries";
            if (unfinished + parked > 0 && !force) {
              throw new ConflictException(
                  "subscription \""
                      + name
                      + "\" has "
                      + holds
                      + "; finish them, or delete it with force");
            }
            SubscriptionTable.delete(sql, id);
            audit.record(sql, "subscription.delete", name + ", with " + holds);
          }
          return true;
        });
    engine.read(sql -> true);
    for (boolean more = true; more; ) {
      more = engine.write(sql -> SubscriptionTable.purge(sql, id));
    }
  }

  /**
   * Opening a ledger reads the catalog, which must never hold a change that may yet be rolled back.
   * So all are opened before the first change is written.
   */
  private List<Subscriptions.Saved> save(Sql sql, List<Subscription> all, long firstPosition)
      throws SQLException {
    sql.lockLog();
    MetaTable.Head head = MetaTable.head(sql);
    engine.context.catalog().refresh(sql, head.subscriptions());
    Set<String> names = new HashSet<>();
    List<Subscriptions.Saved> saved = new ArrayList<>();
    Map<Long, Subscription> changed = new LinkedHashMap<>();
    for (Subscription given : all) {
      if (!names.add(given.name())) {
        throw new InvalidException(given + " is given twice; rename one");
      }
      Definition before = engine.context.catalog().find(given.name()).orElse(null);
      Subscription next = given.target(prepare(given, before));
      if (before != null) {
        next = next.from(before.subscription().from());
        if (!next.toJson().toString().equals(before.subscription().toJson().toString())) {
          changed.put(before.id(), next);
        }
      }
      saved.add(new Subscriptions.Saved(next, before == null));
    }
    if (!changed.isEmpty()) {
      update(sql, changed);
    }
    for (Subscriptions.Saved each : saved) {
      if (each.created()) {
        create(sql, each.subscription(), Math.min(firstPosition, head.position()), head.position());
      }
    }
    return List.copyOf(saved);
  }

  /** The id that the name had a moment ago may have been deleted, or reused after a failover. */
  private static Definition requireLocked(Map<Long, Ledger> ledgers, String name) {
    return ledgers.values().stream()
        .map(ledger -> ledger.definition)
        .filter(definition -> definition.name().equals(name))
        .findAny()
        .orElseThrow(() -> new NotFoundException("there is no subscription " + Limits.quote(name)));
  }

  private void create(Sql sql, Subscription subscription, long createdPosition, long head)
      throws SQLException {
    long start = CatchUp.findStart(sql, subscription.from(), createdPosition);
    SubscriptionTable.insert(
        sql, subscription, start < head ? start : null, createdPosition, engine.context.now());
    audit.record(sql, "subscription.create", subscription.name());
  }

  private void update(Sql sql, Map<Long, Subscription> changed) throws SQLException {
    Collection<Ledger> ledgers = Ledger.open(engine.context, sql, changed.keySet(), false).values();
    for (Ledger ledger : ledgers) {
      Definition before = ledger.definition;
      Subscription old = before.subscription();
      Subscription next = requireNonNull(changed.get(before.id()));
      if (old.ordered() && (!next.ordered() || (old.parkedHoldsKey() && !next.parkedHoldsKey()))) {
        ledger.releaseAll();
      }
      SubscriptionTable.update(sql, before.id(), next, before.paused(), before.catchUp());
      audit.record(sql, "subscription.update", next.name());
    }
    Ledger.close(ledgers);
  }

  private Target prepare(Subscription given, @Nullable Definition before) {
    Target target = given.target();
    Target stored =
        before != null && before.subscription().target().type().equals(target.type())
            ? before.subscription().target()
            : null;
    TargetType type = engine.context.catalog().type(target.type());
    boolean java = target.type().equals(Target.JAVA.type());
    try {
      if (type != null) {
        return new Target(
            target.type(),
            type.prepare(target.settings(), stored == null ? null : stored.settings()));
      }
      if (java && given.code().handler() == null && stored == null) {
        throw new InvalidException(
            "target.type is java, and only an application with the handler can create that");
      }
      if (!java && !given.isPull()) {
        throw new InvalidException(
            "target.type is "
                + Limits.quote(target.type())
                + "; use "
                + Stream.concat(
                        engine.context.catalog().types().stream().map(TargetType::name),
                        Stream.of("pull"))
                    .collect(Collectors.joining(" or ")));
      }
      Fields.of("target", target.settings(), "type");
      return target;
    } catch (InvalidException e) {
      throw new InvalidException(given + ": " + e.getMessage());
    }
  }

  private static void check(Subscription subscription) {
    Subscription.Code code = subscription.code();
    String problem = null;
    if (subscription.topics().isEmpty()) {
      problem = "topics is missing; give a pattern or more, such as order.*";
    } else if ((code.mode() != Mode.DURABLE || code.transactional()) && code.handler() == null) {
      problem = "a mode or a transaction needs a Java handler; add one";
    } else if (code.handler() != null && !subscription.target().type().equals(Target.JAVA.type())) {
      problem = "it has both a handler and a target; keep one";
    } else if (code.mode() != Mode.DURABLE
        && (subscription.ordered() || subscription.rate().isPresent())) {
      problem = "order and rate limits hold only in the durable mode; use that, or leave them out";
    }
    if (problem != null) {
      throw new InvalidException(subscription + ": " + problem);
    }
  }
}
