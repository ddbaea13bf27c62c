package dev.onward.work;

import static java.util.Objects.requireNonNull;

import dev.onward.Message;
import dev.onward.OnwardException;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.UnavailableException;
import dev.onward.model.Definition;
import dev.onward.model.Errors;
import dev.onward.model.Ids;
import dev.onward.model.Lease;
import dev.onward.model.Verdict;
import dev.onward.shared.Context;
import dev.onward.store.InboxTable;
import dev.onward.store.MarkerTable;
import dev.onward.store.MetaTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import dev.onward.transaction.OpenTransaction;
import dev.onward.transaction.Scopes;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Runs a handler in a transaction whose effects happen once.
 *
 * <p>The transaction starts by inserting a marker, which a second attempt waits for and then finds.
 * It ends by checking its lease in a fresh statement. That stops an attempt that outlived its
 * marker, and fails on a transaction that a swallowed SQL error has aborted.
 */
final class ExactlyOnce {
  private final Context context;
  private final Scopes scopes;
  private final Invoker invoker;
  private final Definition definition;
  private final long token;
  private final Subscription.Code code;

  /** Rolls back a call in which a delivery failed, and carries what the handler said. */
  private static final class Failed extends RuntimeException {
    private static final long serialVersionUID = 1;
    final transient Map<Item, Outcome> outcomes;

    Failed(Map<Item, Outcome> outcomes) {
      super(null, null, false, false);
      this.outcomes = outcomes;
    }
  }

  ExactlyOnce(
      Context context,
      Scopes scopes,
      Invoker invoker,
      Definition definition,
      long token,
      Subscription.Code code) {
    this.context = context;
    this.scopes = scopes;
    this.invoker = invoker;
    this.definition = definition;
    this.token = token;
    this.code = code;
  }

  /** What was written for a failed delivery must not commit, so the others run again without it. */
  List<Outcome> run(List<Item> items) throws Exception {
    Map<Item, Outcome> outcomes = new HashMap<>();
    for (List<Item> left = items;
        !left.isEmpty();
        left = items.stream().filter(item -> !outcomes.containsKey(item)).toList()) {
      try {
        outcomes.putAll(commit(left));
      } catch (Failed failed) {
        outcomes.putAll(failed.outcomes);
      }
    }
    return items.stream().map(item -> requireNonNull(outcomes.get(item))).toList();
  }

  /**
   * A delivery in memory has no marker to tell a retry whether an unanswered commit took effect.
   */
  private Map<Item, Outcome> commit(List<Item> items) throws Exception {
    Map<Item, Outcome> outcomes = new HashMap<>();
    try {
      scopes.inNew(transaction -> {
        outcomes.putAll(attempt(items, transaction));
        return true;
      });
      items.forEach(item -> item.committed = true);
    } catch (Exception e) {
      if (outcomes.isEmpty()
          || items.get(0).task.position() != Item.UNSTORED
          || Errors.classify(e, code).kind() != Outcome.Kind.UNAVAILABLE) {
        throw e;
      }
      Outcome unknown =
          Outcome.park(
              "its commit was not answered and may have taken effect; check before you retry it: "
                  + e);
      outcomes.replaceAll((item, outcome) -> unknown);
    }
    return outcomes;
  }

  private Map<Item, Outcome> attempt(List<Item> items, OpenTransaction transaction)
      throws Exception {
    items.forEach(item -> item.transaction = transaction);
    if (items.getFirst().aborted) {
      throw new OnwardException(
          "this attempt has timed out or been abandoned, so its handler is not called again");
    }
    Sql sql = transaction.sql();
    boolean durable = items.get(0).task.position() != Item.UNSTORED;
    Map<Item, Outcome> outcomes = durable ? mark(sql, items) : new HashMap<>();
    List<Item> fresh = items.stream().filter(item -> !outcomes.containsKey(item)).toList();
    if (fresh.isEmpty()) {
      return outcomes;
    }
    List<Outcome> said = invoker.call(fresh, transaction);
    Map<Item, Outcome> failures = new HashMap<>();
    for (int i = 0; i < fresh.size(); i++) {
      (Verdict.failed(said.get(i)) ? failures : outcomes).put(fresh.get(i), said.get(i));
    }
    if (!failures.isEmpty()) {
      throw new Failed(failures);
    }
    if (durable) {
      confirm(sql, fresh, said);
      transaction.seenAlive();
    } else {
      // A failure now can be retried, and one at the commit cannot.
      transaction.flush();
    }
    return outcomes;
  }

  /** Inserts the markers, and returns the outcomes of the items that already had one. */
  private Map<Item, Outcome> mark(Sql sql, List<Item> items) throws SQLException {
    List<Long> positions = items.stream().map(item -> item.task.position()).toList();
    sql.joinLease(token, definition.subscription().timeout().plusSeconds(1));
    Sql.Later<Long> server = MetaTable.readServerIdLater(sql);
    Set<Long> marked = MarkerTable.insert(sql, definition.id(), positions);
    long serverId = server.get();
    items.forEach(item -> item.serverId = serverId);
    Map<Long, Outcome> earlier =
        MarkerTable.outcomes(
            sql,
            definition.id(),
            positions.stream().filter(position -> !marked.contains(position)).toList());
    Map<Item, Outcome> outcomes = new HashMap<>();
    for (Item item : items) {
      if (!marked.contains(item.task.position())) {
        outcomes.put(item, earlier.getOrDefault(item.task.position(), Outcome.done()));
      } else if (mayRunInline(item) && !InboxTable.add(sql, inbox(), item.id(), context.now())) {
        outcomes.put(item, Outcome.done());
      }
    }
    return outcomes;
  }

  /**
   * Whether a repeat of its idempotency key could run on its publisher's thread. One of the two
   * may.
   */
  private boolean mayRunInline(Item item) {
    return HandlerCourier.isInline(code)
        && Ids.isDerived(item.task.entry().uuid())
        && !item.task.entry().isCopy();
  }

  private String inbox() {
    return InboxTable.consumerOf(definition.id());
  }

  private void confirm(Sql sql, List<Item> items, List<Outcome> outcomes) throws SQLException {
    for (int i = 0; i < items.size(); i++) {
      Outcome outcome = outcomes.get(i);
      if (outcome.kind() == Outcome.Kind.DEFERRED && mayRunInline(items.get(i))) {
        // It is not done, and may have to be attempted again.
        InboxTable.remove(sql, inbox(), items.get(i).id());
      }
      Message reply = items.get(i).replyTo().flatMap(topic -> outcome.reply()).orElse(null);
      if (outcome.kind() == Outcome.Kind.DEFERRED || reply != null) {
        MarkerTable.note(
            sql,
            definition.id(),
            items.get(i).task.position(),
            outcome,
            reply == null ? null : reply.encoded(context.composer().mapper()));
      }
    }
    List<Long> predecessors = findPredecessorsInDoubt(items);
    // Markers are read first: a round that deletes one also takes its position from the lease.
    Set<Long> marked = MarkerTable.outcomes(sql, definition.id(), predecessors).keySet();
    Lease lease =
        ProgressTable.read(sql, definition.id())
            .map(progress -> progress.leases.get(token))
            .orElse(null);
    if (lease == null
        || items.stream()
            .anyMatch(item -> item.orphan || !lease.positions.contains(item.task.position()))) {
      throw new OnwardException(
          "this attempt no longer holds its delivery, so its transaction is rolled back");
    }
    if (!marked.containsAll(predecessors.stream().filter(lease.positions::contains).toList())) {
      throw new UnavailableException(
          "the store lost the commit of the previous message of this key, so this transaction is rolled back");
    }
  }

  /**
   * The predecessors whose commit a failover may have lost. Reading their markers in every
   * transaction would make serializable ones conflict. SQLite has no server id, and no such
   * conflicts.
   */
  private List<Long> findPredecessorsInDoubt(List<Item> items) {
    long serverId = items.getFirst().serverId;
    return items.stream()
        .map(item -> item.predecessor)
        .filter(Objects::nonNull)
        .filter(
            predecessor -> predecessor.serverId() != serverId || context.database().hasOneWriter())
        .map(Item.Predecessor::position)
        .toList();
  }
}
