package dev.onward.dispatch;

import dev.onward.Delivery;
import dev.onward.Subscription;
import dev.onward.TargetType;
import dev.onward.UnavailableException;
import dev.onward.model.Definition;
import dev.onward.model.Lease;
import dev.onward.model.Progress;
import dev.onward.model.Times;
import dev.onward.shared.Context;
import dev.onward.shared.Deadlines;
import dev.onward.store.Database;
import dev.onward.store.Sql;
import dev.onward.transaction.Scopes;
import dev.onward.work.Courier;
import dev.onward.work.Finished;
import dev.onward.work.HandlerCourier;
import dev.onward.work.Item;
import dev.onward.work.RunQueue;
import dev.onward.work.SenderCourier;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** This node's lanes, and their rounds. Rounds are run by one thread; any thread may signal. */
public final class Dispatcher {

  /** How long other nodes get to renew their leases, once the database is back. */
  static final long GRACE = 2 * Lease.RENEW_AFTER;

  private static final long SHORT_POLL = 1_000;

  final ChunkCache cache = new ChunkCache();
  final long startedAt;
  private volatile long recoversFrom;

  /** The weight of all that the lanes hold. */
  long weight;

  private final Context context;
  private final Scopes scopes;
  private final Deadlines deadlines;
  private final NavigableMap<Long, Lane> lanes = new ConcurrentSkipListMap<>();

  @Nullable Lane solitary;
  final Workers workers;
  private long lastServed;

  /** Whether any lane may need a transaction of its own. */
  boolean anyIsolated;

  private volatile boolean closing;

  /** Whether a transaction may have leased work that is in no queue yet. */
  volatile boolean leasing;

  public Dispatcher(Context context, Scopes scopes, Deadlines deadlines) {
    this.context = context;
    this.scopes = scopes;
    this.deadlines = deadlines;
    workers = new Workers(context);
    startedAt = context.now();
    context.catalog().listen(this::changed);
  }

  public Lane lane(long id) {
    return lanes.computeIfAbsent(id, absent -> new Lane(context, id));
  }

  /** Learns from progress that was saved outside this node's rounds. */
  public void notice(long id, Progress progress) {
    boolean quiet =
        progress.leases.isEmpty() && Math.min(progress.readyAt, progress.deadlineAt) >= Times.NEVER;
    if (context.catalog().byId(id) != null && (!quiet || lanes.containsKey(id))) {
      lane(id).notice(progress, startedAt);
    }
  }

  /**
   * Makes the next {@link #notice} count whatever its version, which a failover can lower or reuse.
   */
  public void forgetVersion(long id) {
    Lane lane = lanes.get(id);
    if (lane != null) {
      lane.version = -1;
    }
  }

  /** Runs work under these subscriptions' locks, outside a round. The log's lock may come first. */
  public <T> T amend(Collection<Long> ids, boolean lockLog, Amendment<T> work) {
    try {
      return amend(ids, lockLog, false, work);
    } catch (Database.ValueRefusedException _) {
      return amend(ids, lockLog, true, work);
    }
  }

  private <T> T amend(Collection<Long> ids, boolean lockLog, boolean screened, Amendment<T> work) {
    List<Ledger> opened = new ArrayList<>();
    T result =
        context
            .database()
            .write(sql -> {
              if (lockLog) {
                sql.lockLog();
              }
              Map<Long, Ledger> ledgers = Ledger.open(context, sql, ids, screened);
              T value = work.run(sql, ledgers);
              Ledger.close(ledgers.values());
              opened.addAll(ledgers.values());
              return value;
            });
    opened.forEach(this::announceAmendment);
    return result;
  }

  void announceAmendment(Ledger ledger) {
    ledger.committed(lane(ledger.definition.id()));
    notice(ledger.definition.id(), ledger.progress);
  }

  /** What {@link #amend} runs. A subscription that no longer exists has no ledger. */
  public interface Amendment<T> {
    T run(Sql sql, Map<Long, Ledger> ledgers) throws SQLException;
  }

  /** Whether a leased position has yet to start on this node. If asked, it then never will. */
  public boolean isWaiting(long id, long position, boolean disown) {
    Lane lane = lanes.get(id);
    return lane != null && lane.queue.isWaiting(position, disown);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Removing a poll cannot fail.
  public CompletableFuture<List<Delivery>> pull(Definition definition, int max, Duration wait) {
    if (closing) {
      throw new UnavailableException("Onward is closing");
    }
    Lane lane = lane(definition.id());
    long now = context.now();
    Pullers.Puller puller = new Pullers.Puller(definition.name(), max, now + wait.toMillis());
    lane.pull = true;
    lane.pullers.add(puller);
    puller.future.whenComplete((items, failure) -> lane.pullers.remove(puller));
    Runnable end =
        () -> {
          if (lane.pullers.remove(puller)) {
            puller.future.complete(List.of());
          }
        };
    // A short poll could end before this node has heard of another's publish, so it looks itself.
    if (wait.toMillis() < SHORT_POLL) {
      lane.backlog.set(true);
      lane.sweepBy(0);
    }
    deadlines.unlessDone(puller.future, wait.isZero() ? now + SHORT_POLL : puller.until, end);
    lane.sweepBy(Times.NEVER);
    return puller.future;
  }

  /** When the next round is due. */
  public long dueAt() {
    return earliest(Lane::dueAt);
  }

  public long tickAt() {
    return earliest(lane -> lane.queue.tickAt());
  }

  public void tick(long now) {
    for (Lane lane : lanes.values()) {
      if (lane.queue.tickAt() <= now) {
        lane.queue.tick(now);
      }
    }
  }

  /** Chooses the lanes that are due, in turn, for a transaction that they share with the append. */
  public DispatchTransaction selectShared(long now) {
    return new DispatchTransaction(
        context, this, select(now, false, DispatchTransaction.MAX_ROUNDS), true);
  }

  /** Chooses one lane that needs a transaction of its own, if any is due. */
  public DispatchTransaction selectIsolated(long now) {
    return new DispatchTransaction(
        context, this, anyIsolated ? select(now, true, 1) : List.of(), false);
  }

  /** A transaction without rounds. */
  public DispatchTransaction selectNone() {
    return new DispatchTransaction(context, this, List.of(), false);
  }

  private List<Lane> select(long now, boolean isolated, int maxLanes) {
    List<Lane> selected = new ArrayList<>();
    anyIsolated = false;
    for (Map<Long, Lane> part :
        List.of(lanes.tailMap(lastServed, false), lanes.headMap(lastServed, true))) {
      for (Lane lane : part.values()) {
        anyIsolated |= lane.isolated;
        if (selected.size() < maxLanes && lane.isolated == isolated && lane.dueAt() <= now) {
          selected.add(lane);
          lastServed = lane.id;
        }
      }
    }
    return selected;
  }

  /** Says that the database is back after a failure. */
  public void reconnected() {
    recoversFrom = context.now() + GRACE;
  }

  /** Ends the waits that were set by the old clock. */
  public void clockWentBack() {
    reconnected();
    for (Lane lane : lanes.values()) {
      lane.restUntil = 0;
      lane.notBefore = 0;
      changed(lane.id);
    }
  }

  /** Takes no more work, and sends back what has not started. */
  public void beginClosing() {
    closing = true;
    lanes.keySet().forEach(this::changed);
  }

  /** Whether no attempt is running, waiting or being leased. */
  public boolean isIdle() {
    return !leasing && lanes.values().stream().allMatch(lane -> lane.queue.held() == 0);
  }

  /** Sends back what is still running. */
  public void abandon() {
    lanes.values().forEach(lane -> lane.queue.abandon());
  }

  /** Whether any lane has something that the store does not. Call it from the rounds' thread. */
  public boolean hasUnsettled() {
    return lanes.values().stream().anyMatch(Lane::canSettle);
  }

  /** Makes every lane with something unsettled due at once. */
  public void hurry() {
    for (Lane lane : lanes.values()) {
      if (lane.canSettle()) {
        lane.restUntil = 0;
        lane.sweepBy(0);
      }
    }
  }

  public void close() {
    lanes.values().forEach(this::retire);
  }

  /**
   * Whether a round may lease. It says so first, so that a close either stops it or waits for it.
   */
  boolean takes(Definition definition) {
    leasing = true;
    return !closing && !definition.paused() && context.catalog().serves(definition);
  }

  /** When lapsed leases may be taken over. After an outage or a jump, their nodes get a moment. */
  long recoversFrom() {
    return Math.max(recoversFrom, context.clock().jumpedAt() + GRACE);
  }

  boolean anySolitary(Lane except) {
    return solitary != null
        && !solitary.equals(except)
        && solitary.solitary
        && (!solitary.suspended || solitary.queue.held() > 0);
  }

  void weigh(Lane lane, List<Item> added, List<Finished> settled) {
    long change = 0;
    for (Item item : added) {
      change += item.task.entry().weight();
    }
    for (Finished finished : settled) {
      change -= finished.item().task.entry().weight();
    }
    lane.weight += change;
    weight += change;
  }

  void configure(Lane lane, Definition definition) {
    Subscription.Code code = context.catalog().code(definition);
    if (lane.definition != null
        && lane.definition.identity() == definition.identity()
        && Objects.equals(lane.code, code)) {
      return;
    }

    lane.pull = definition.subscription().isPull();
    TargetType type = context.catalog().type(definition.subscription().target().type());
    Courier courier =
        code != null
            ? new HandlerCourier(context, scopes, definition, code, lane.token)
            : type != null ? new SenderCourier(context, type, definition.subscription()) : null;
    RunQueue.Setup setup = courier == null ? null : new RunQueue.Setup(definition, courier);
    lane.maxBatch = setup == null ? 1 : setup.maxBatch();
    lane.queue.configure(setup);
    lane.definition = definition;
    lane.code = code;
  }

  /** A change takes effect at once: what has not started goes back, and a round looks again. */
  private void changed(long id) {
    Lane lane = lanes.get(id);
    if (lane != null) {
      lane.queue.withdraw();
      lane.backlog.set(true);
      lane.sweepBy(0);
      if (closing) {
        lane.pullers.dismiss();
      }
    }
  }

  void retire(Lane lane) {
    lanes.remove(lane.id);
    weight -= lane.weight;
    lane.weight = 0;
    lane.queue.configure(null);
    lane.queue.abandon();
    lane.pullers.dismiss();
  }

  private long earliest(ToLongFunction<Lane> time) {
    long earliest = Times.NEVER;
    for (Lane lane : lanes.values()) {
      earliest = Math.min(earliest, time.applyAsLong(lane));
    }
    return earliest;
  }
}
