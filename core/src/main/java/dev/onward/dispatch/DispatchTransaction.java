package dev.onward.dispatch;

import dev.onward.model.Batch;
import dev.onward.model.Chunk;
import dev.onward.model.Definition;
import dev.onward.model.Lease;
import dev.onward.model.OutboxRecord;
import dev.onward.shared.Context;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The rounds and outbox commands of one transaction. Used by the engine's thread. */
public final class DispatchTransaction {
  static final int MAX_ROUNDS = 256;

  private final Context context;
  private final Dispatcher dispatcher;
  private final Map<Long, Lane> lanes = new TreeMap<>();
  private final List<Round> rounds = new ArrayList<>();

  /** The ledgers that it opened for commands alone. */
  private final List<Ledger> commandLedgers = new ArrayList<>();

  /**
   * Whether it may add the lanes of what is appended. Otherwise it screens each row that it writes.
   */
  private final boolean shared;

  DispatchTransaction(Context context, Dispatcher dispatcher, List<Lane> selected, boolean shared) {
    this.context = context;
    this.dispatcher = dispatcher;
    this.shared = shared;
    selected.forEach(lane -> lanes.put(lane.id, lane));
  }

  public boolean hasRounds() {
    return !lanes.isEmpty();
  }

  /**
   * Applies the commands, and runs the selected lanes' rounds and those of the lanes that can take
   * what was just appended.
   */
  public void run(
      Sql sql, List<Chunk> chunks, Map<Long, List<Batch>> fresh, List<OutboxRecord> commands)
      throws SQLException {
    long lockRequestedAt = context.now();
    noticeAppended(chunks, fresh.keySet(), lockRequestedAt);
    if (lanes.isEmpty() && commands.isEmpty()) {
      return;
    }
    CommandProcessor processor = new CommandProcessor(context, dispatcher, commands);
    Set<Long> commandedIds = processor.findSubscriptionIds(sql);
    Set<Long> ids = new TreeSet<>(commandedIds);
    ids.addAll(lanes.keySet());
    Map<Long, Ledger> ledgers = Ledger.open(context, sql, ids, !shared);
    if (context.now() - lockRequestedAt > Dispatcher.GRACE) {
      dispatcher.reconnected();
    }
    processor.apply(sql, ledgers);
    ledgers.values().stream()
        .filter(ledger -> !lanes.containsKey(ledger.definition.id()))
        .forEach(commandLedgers::add);
    for (Lane lane : lanes.values()) {
      Ledger ledger = ledgers.get(lane.id);
      if (ledger == null) {
        dispatcher.retire(lane);
      } else {
        // A cancel may have changed the rows that were just appended.
        runRound(
            lane,
            ledger,
            commandedIds.contains(lane.id) ? List.of() : fresh.getOrDefault(lane.id, List.of()));
      }
    }
    Ledger.close(ledgers.values());
  }

  /** Starts what the rounds leased, and returns whether any of them changed anything. */
  public boolean afterCommit() {
    boolean changed = false;
    for (Round round : rounds) {
      changed |= round.committed();
    }
    commandLedgers.forEach(dispatcher::announceAmendment);
    lanes.values().forEach(this::endIsolation);
    dispatcher.leasing = false;
    return changed;
  }

  /** Arranges for the rounds to be run again. Their commit may have taken effect. */
  public void afterFailure(RuntimeException failure) {
    dispatcher.leasing = false;
    rounds.forEach(round -> round.failed(failure));
    for (Lane lane : lanes.values()) {
      lane.unsure = true;
      lane.backlog.set(true);
      lane.sweepBy(0);
    }
  }

  /** Gives each of its lanes a transaction of its own, to find the one that made it fail. */
  public void isolateLanes() {
    lanes.values().forEach(lane -> lane.isolated = true);
    dispatcher.anyIsolated |= hasRounds();
  }

  /** Stops its lane, which failed in isolation, for a few seconds, and reports that. */
  public void suspendLanes(RuntimeException failure) {
    for (Lane lane : lanes.values()) {
      lane.suspended = true;
      lane.restUntil = context.now() + Lease.TRUSTED_FOR;
      Definition definition = context.catalog().byId(lane.id);
      context
          .problems()
          .report(
              getProblemKey(lane),
              (definition == null ? "a deleted subscription" : definition.subscription())
                  + " is suspended, because its changes cannot be committed: "
                  + failure.getMessage(),
              failure);
    }
  }

  private void noticeAppended(List<Chunk> chunks, Set<Long> subscriptionIds, long now) {
    boolean cacheChunks = false;
    for (long id : subscriptionIds) {
      Definition definition = context.catalog().byId(id);
      if (definition != null && context.catalog().serves(definition)) {
        Lane lane = dispatcher.lane(id);
        lane.pull = definition.subscription().isPull();
        lane.backlog.set(true);
        if (shared && !lane.isolated && lanes.size() < MAX_ROUNDS && lane.dueAt() <= now) {
          lanes.put(id, lane);
        }
        cacheChunks |= !definition.paused();
      }
    }
    if (cacheChunks) {
      chunks.forEach(dispatcher.cache::put);
    }
  }

  private void runRound(Lane lane, Ledger ledger, List<Batch> fresh) throws SQLException {
    dispatcher.configure(lane, ledger.definition);
    Round round = new Round(dispatcher, lane, ledger, lanes.keySet());
    rounds.add(round);
    round.run(fresh);
    if (lane.solitary) {
      dispatcher.solitary = lane;
    }
  }

  private void endIsolation(Lane lane) {
    if (lane.suspended) {
      context.problems().clear(getProblemKey(lane));
    }
    lane.isolated = false;
    lane.suspended = false;
  }

  private static String getProblemKey(Lane lane) {
    return "subscription " + lane.id;
  }
}
