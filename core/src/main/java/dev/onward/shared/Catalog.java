package dev.onward.shared;

import static java.util.Objects.requireNonNull;

import dev.onward.Limits;
import dev.onward.NotFoundException;
import dev.onward.Subscription;
import dev.onward.TargetType;
import dev.onward.model.Definition;
import dev.onward.model.Revision;
import dev.onward.model.Router;
import dev.onward.store.Sql;
import dev.onward.store.SubscriptionTable;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * This node's copy of the subscriptions, and the handlers and target types that it has for them.
 */
public final class Catalog {
  private final Map<Long, Definition> byId = new ConcurrentHashMap<>();
  private final NavigableMap<String, Definition> byName = new ConcurrentSkipListMap<>();
  private final Map<String, Subscription> handlers = new ConcurrentHashMap<>();
  private final Map<String, TargetType> types = new TreeMap<>();
  private final Router router = new Router();
  private final List<LongConsumer> listeners = new CopyOnWriteArrayList<>();
  private final NodeProblems problems;
  private volatile Snapshot snapshot = new Snapshot(Revision.NONE, System.nanoTime());

  /** The cached revision, and {@link System#nanoTime} when it was applied. */
  private record Snapshot(Revision revision, long appliedNanos) {}

  public Catalog(List<TargetType> given, NodeProblems problems) {
    this.problems = problems;
    ServiceLoader.load(TargetType.class).forEach(type -> types.put(type.name(), type));
    given.forEach(type -> types.put(type.name(), type));
  }

  /** Tells the listener the id of each subscription that changes. */
  public void listen(LongConsumer listener) {
    listeners.add(listener);
  }

  /** Reads what changed, if the store has another revision. Not after a change of its own. */
  public void refresh(Sql sql, Revision stored) throws SQLException {
    if (!stored.equals(snapshot.revision())) {
      refresh(sql);
    }
  }

  /** Reads the changes incrementally or, if the store has lost commits, reads every row again. */
  public void refresh(Sql sql) throws SQLException {
    Set<Long> changedIds = new LinkedHashSet<>();
    try {
      for (boolean current = false; !current; ) {
        current = tryRefresh(sql, changedIds);
      }
    } finally {
      changedIds.forEach(id -> listeners.forEach(listener -> listener.accept(id)));
    }
  }

  /** Returns false if another thread changed the cache meanwhile. */
  private boolean tryRefresh(Sql sql, Set<Long> changedIds) throws SQLException {
    Snapshot before = snapshot;
    SubscriptionTable.Changes changes = SubscriptionTable.since(sql, before.revision().version());
    if (changes.revision().equals(before.revision())) {
      return true;
    }
    synchronized (this) {
      if (!snapshot.equals(before)) {
        return false;
      }
      if (continues(before.revision(), changes)) {
        apply(changes.revision(), changes.rows(), changedIds);
        return true;
      }
    }
    if (!sql.seesCommitsBefore(before.appliedNanos())) {
      return true;
    }
    SubscriptionTable.Changes all = SubscriptionTable.since(sql, 0);
    synchronized (this) {
      if (!snapshot.equals(before)) {
        return false;
      }
      Map<Long, SubscriptionTable.Change> rows = new LinkedHashMap<>();
      byId.keySet().forEach(id -> rows.put(id, new SubscriptionTable.Change(id, null)));
      all.rows().forEach(row -> rows.put(row.id(), row));
      apply(all.revision(), rows.values(), changedIds);
    }
    problems.reportLostCommits();
    return true;
  }

  /** Whether applying the changes to the cached rows gives the store's rows. */
  private boolean continues(Revision cached, SubscriptionTable.Changes changes) {
    long identity = cached.identity();
    for (SubscriptionTable.Change change : changes.rows()) {
      identity += getIdentity(change.definition()) - getIdentity(byId.get(change.id()));
    }
    return changes.revision().version() > cached.version()
        && identity == changes.revision().identity();
  }

  private static long getIdentity(@Nullable Definition definition) {
    return definition == null ? 0 : definition.identity();
  }

  private void apply(
      Revision revision, Collection<SubscriptionTable.Change> rows, Set<Long> changedIds) {
    for (SubscriptionTable.Change change : rows) {
      Definition after = change.definition();
      Definition before = after == null ? byId.remove(change.id()) : byId.put(change.id(), after);
      if (after != null) {
        byName.put(after.name(), after);
      }
      if (before != null) {
        router.remove(before);
        byName.remove(before.name(), before);
      }
      if (after != null) {
        router.add(after);
      }
      changedIds.add(change.id());
    }
    snapshot = new Snapshot(revision, System.nanoTime());
  }

  public @Nullable Definition byId(long id) {
    return byId.get(id);
  }

  public Optional<Definition> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  public Definition require(String name) {
    return find(name)
        .orElseThrow(() -> new NotFoundException("there is no subscription " + Limits.quote(name)));
  }

  /** The subscriptions whose names come after this one, in order. */
  public Collection<Definition> after(String name) {
    return byName.tailMap(name, false).values();
  }

  /** The subscriptions with a pattern that matches the topic. Their filters are not applied. */
  public synchronized List<Definition> onTopic(String topic) {
    return router.match(topic).stream().map(id -> requireNonNull(byId.get(id))).toList();
  }

  /** Gives this node a subscription's code, or takes it away if there is no handler. */
  public void attach(Subscription subscription) {
    if (subscription.code().handler() == null) {
      handlers.remove(subscription.name());
    } else {
      handlers.put(subscription.name(), subscription);
    }
    find(subscription.name())
        .ifPresent(definition -> listeners.forEach(listener -> listener.accept(definition.id())));
  }

  /** The code that this node has for a Java subscription. */
  public Subscription.@Nullable Code code(Definition definition) {
    Subscription local = definition.isJava() ? handlers.get(definition.name()) : null;
    return local == null ? null : local.code();
  }

  public @Nullable TargetType type(String name) {
    return types.get(name);
  }

  public Collection<TargetType> types() {
    return types.values();
  }

  /** Whether this node can deliver the subscription. */
  public boolean serves(Definition definition) {
    Subscription subscription = definition.subscription();
    return subscription.isPull()
        || code(definition) != null
        || types.containsKey(subscription.target().type());
  }
}
