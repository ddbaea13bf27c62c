package dev.onward.work;

import dev.onward.Attempt;
import dev.onward.Durations;
import dev.onward.Handler;
import dev.onward.Outcome;
import dev.onward.model.Breaker;
import dev.onward.model.Definition;
import dev.onward.model.Times;
import dev.onward.shared.Context;
import dev.onward.shared.NodeClock;
import dev.onward.transaction.OpenTransaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one subscription's items on this node, within its limit, and keeps what has finished until
 * it is reported. A worker goes from one item to the next, so quick handlers share few threads.
 */
public final class RunQueue {
  /** How often the timer looks at a queue that holds anything, in milliseconds. */
  private static final long TICK = 20;

  /** How long plain successes may wait for others to share their commit. */
  private static final long LINGER = 2;

  private static final long TIME_SLICE = 10;

  private final Context context;
  private final Runnable changed;
  private final Pace pace = new Pace();
  private final StartPermits permits = new StartPermits();
  private final Set<Call> running = new LinkedHashSet<>();
  private List<Finished> finished = new ArrayList<>();
  private final Chains waiting = new Chains(item -> finish(Finished.unrun(item), 0));
  private @Nullable Setup setup;
  private int limit;
  private int runningItems;
  private int unavailableStreak;
  private long trustedUntil;
  private long addedAt;

  /** Whether a worker has been asked for, or is starting a sender's calls. */
  private boolean summoned;

  private volatile int held;
  private volatile int active;
  private volatile boolean needsPermits;
  private volatile long reportAt = Times.NEVER;
  private volatile long tickAt = Times.NEVER;

  /** Who carries the items, and under which policy. */
  public record Setup(Definition definition, Courier courier) {
    public int maxBatch() {
      Handler handler = courier.handler();
      return handler == null ? 1 : handler.maxBatch();
    }

    long maxWaitMillis() {
      Handler handler = courier.handler();
      return handler == null ? 0 : handler.maxWait().toMillis();
    }
  }

  /**
   * The queue at one instant.
   *
   * @param finished what has finished since the last report
   * @param keys the keys of the items that it still holds
   */
  public record Report(List<Finished> finished, Set<String> keys) {}

  /** The listener is told, outside the queue's lock, whenever something has finished. */
  public RunQueue(Context context, Runnable changed) {
    this.context = context;
    this.changed = changed;
  }

  /** How many items wait or run. */
  public int held() {
    return held;
  }

  /** How many items run, or could but for the limit or a settlement that is on its way. */
  public int active() {
    return active;
  }

  /** Whether an item could start but for the rate limit, and no permit is on its way. */
  public boolean needsPermits() {
    return needsPermits;
  }

  /**
   * How many permits the items that it holds lack. A queue whose slots are all stalled needs none.
   *
   * @param anyFinished whether a call has ended since the last round
   */
  public synchronized int countMissingPermits(int slots, boolean anyFinished) {
    if (setup == null || (running.size() >= slots && !anyFinished)) {
      return 0;
    }
    long startable = (long) (waiting.runnable() + waiting.settling()) * setup.maxBatch();
    return permits.countMissing((int) Math.min(waiting.size(), startable));
  }

  /** Expires stale permits, and returns the latest that it was granted. */
  public synchronized StartPermits.@Nullable LastPermit findLastPermit(long now) {
    expirePermits(now);
    return permits.getLastPermit();
  }

  /** When what has finished should be reported. */
  public long reportAt() {
    return reportAt;
  }

  public long tickAt() {
    return tickAt;
  }

  public synchronized int window(int width) {
    return pace.window(width);
  }

  public void configure(@Nullable Setup next) {
    Setup before;
    synchronized (this) {
      before = setup;
      setup = next;
      permits.clear();
    }
    withdraw();
    if (before != null) {
      before.courier().retire();
    }
  }

  /** Lowers the limit at once, and returns how many calls may be running from now on. */
  public synchronized int restrict(int slots) {
    limit = Math.min(limit, slots);
    return Math.max(slots, running.size());
  }

  /** Adds items. None starts after the given time, unless this is called again with a later one. */
  public void add(List<Item> items, StartPermits.Grant grant, int slots, long until) {
    long now;
    boolean wentBack;
    synchronized (this) {
      now = context.now();
      wentBack = now < addedAt - NodeClock.JUMP;
      addedAt = now;
      waiting.skipOrphans();
      items.forEach(waiting::add);
      if (wentBack) {
        // Times of the old clock would hold up everything behind them.
        running.forEach(call -> call.start = Math.min(call.start, addedAt));
        waiting.withdrawAll();
        permits.clear();
      }
      permits.add(grant, now);
      limit = slots;
      trustedUntil = until;
      publishCounts();
    }
    if (wentBack) {
      changed.run();
    }
    summon(now);
    context.signals().timer.ringBy(tickAt);
  }

  /** Sends back every item that has not started. */
  public void withdraw() {
    synchronized (this) {
      waiting.withdrawAll();
      publishCounts();
    }
    changed.run();
  }

  /** Sends back the items of this key that have not started. */
  public void withdraw(String key) {
    synchronized (this) {
      waiting.stop(key);
      publishCounts();
    }
    changed.run();
  }

  /** Whether an item at this position has yet to start. If asked, it then never will. */
  public synchronized boolean isWaiting(long position, boolean disown) {
    Item found =
        waiting
            .items()
            .filter(item -> item.task.position() == position && !item.orphan)
            .findAny()
            .orElse(null);
    if (found != null && disown) {
      found.disown();
    }
    return found != null;
  }

  /** Every item that it has not reported: waiting, running or finished. */
  public synchronized List<Item> getUnreportedItems() {
    return Stream.of(
            waiting.items(),
            running.stream().flatMap(call -> call.items.stream()),
            finished.stream().map(Finished::item))
        .flatMap(items -> items)
        .toList();
  }

  public synchronized Report report() {
    Report report = new Report(finished, waiting.report());
    finished = new ArrayList<>();
    reportAt = Times.NEVER;
    unavailableStreak = 0;
    return report;
  }

  /** Says that the store has everything that was reported. */
  public synchronized void reported() {
    waiting.stored();
    publishCounts();
  }

  /** Ends the calls that are overdue, and starts what has come due. */
  public void tick(long now) {
    interrupt(now, false);
    summon(now);
  }

  /** Sends back every item, running or not. */
  public void abandon() {
    withdraw();
    interrupt(context.now(), true);
  }

  private void interrupt(long now, boolean all) {
    List<Call> calls;
    synchronized (this) {
      calls = running.stream().filter(call -> all || call.isOverdue(now)).toList();
    }
    for (Call call : calls) {
      Outcome outcome =
          all ? null : Outcome.unavailable("timed out after " + Durations.format(call.timeout()));
      CompletableFuture<?> future;
      List<Finished> ended;
      synchronized (this) {
        ended = end(call, Collections.nCopies(call.items.size(), outcome), now);
        if (!ended.isEmpty()) {
          call.items.forEach(item -> item.aborted = true);
          waiting.holdOverdue(!all && call.isUnguarded() ? call.items : List.of());
        }
        future = call.future;
        if (call.thread != null) {
          call.thread.interrupt();
        }
      }
      if (future != null) {
        future.cancel(true);
      }
      OpenTransaction transaction = call.items.get(call.items.size() - 1).transaction;
      if (!ended.isEmpty() && transaction != null) {
        context.runInBackground(transaction::abort);
      }
      announce(ended);
    }
  }

  /** Asks for a worker, if an item can start and none is on its way. */
  private void summon(long now) {
    synchronized (this) {
      long startAt = startAt(now);
      tickAt = held == 0 ? Times.NEVER : startAt > now ? Math.min(startAt, now + TICK) : now + TICK;
      if (summoned || startAt > now) {
        return;
      }
      summoned = true;
    }
    try {
      context.executor().execute(this::work);
    } catch (RuntimeException | OutOfMemoryError e) {
      // No thread could be had. The next tick asks again.
      synchronized (this) {
        summoned = false;
      }
    }
  }

  private void work() {
    long began = context.now();
    long now = began;
    boolean holdsSummons = true;
    List<Finished> ended = List.of();
    Call call = null;
    CompletableFuture<List<@Nullable Outcome>> result = null;
    do {
      boolean help;
      boolean keysReleased = false;
      CompletableFuture<?> overdue = null;
      synchronized (this) {
        if (call != null && result != null) {
          call.thread = null;
          call.future = result;
          overdue = running.contains(call) ? null : result;
          keysReleased = overdue != null && waiting.releaseOverdue(call.items);
          reportAt = keysReleased ? 0 : reportAt;
          ended = result.isDone() ? end(call, result.join(), now) : List.of();
        }
        // An executor of the user's may have few threads, so others get a turn on this one.
        boolean giveWay = context.settings().executor() != null && now - began > TIME_SLICE;
        boolean blocking = setup == null || setup.courier().handler() != null;
        call = giveWay || !(blocking || holdsSummons) ? null : next(now);
        if (holdsSummons && (blocking || call == null)) {
          summoned = false;
          holdsSummons = false;
        }
        help = waiting.runnable() > 0 && (call == null || (blocking && !pace.isQuick()));
      }
      if (overdue != null) {
        overdue.cancel(true);
      }
      if (!ended.isEmpty() || keysReleased) {
        announce(ended);
      }
      if (help) {
        summon(now);
        context.signals().timer.ringBy(tickAt);
      }
      if (call != null) {
        result = start(call);
        now = context.now();
      }
    } while (call != null);
    clearInterrupt();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It fails only when the call has already ended.
  private CompletableFuture<List<@Nullable Outcome>> start(Call call) {
    clearInterrupt();
    CompletableFuture<List<@Nullable Outcome>> result = call.setup.courier().deliver(call.items);
    if (!result.isDone()) {
      result.thenAccept(outcomes -> {
        long now = context.now();
        List<Finished> ended;
        synchronized (this) {
          ended = end(call, outcomes, now);
        }
        announce(ended);
        summon(now);
      });
    }
    return result;
  }

  /** An interrupt that was meant for one call must not reach the next. */
  private static void clearInterrupt() {
    Thread.interrupted();
  }

  /** When the next call may start. */
  private long startAt(long now) {
    expirePermits(now);
    Item first = waiting.first();
    if (setup == null
        || first == null
        || running.size() >= limit
        || now > trustedUntil
        || unavailableStreak >= Breaker.LONG_STREAK) {
      return Times.NEVER;
    }
    Handler handler = setup.courier().handler();
    boolean filling =
        handler != null
            && (handler.allOrNothing() ? waiting.size() : waiting.runnable()) < handler.maxBatch();
    return Math.min(
        Times.NEVER,
        Math.max(first.queuedAt, permits.getNextStart()) + (filling ? setup.maxWaitMillis() : 0));
  }

  /** A round is requested as soon as an item with a free slot lacks a permit. */
  private void expirePermits(long now) {
    permits.expire(now, setup == null ? 0 : setup.maxWaitMillis(), summoned);
    boolean needed = running.size() < limit && permits.countMissing(waiting.runnable()) > 0;
    if (needed != needsPermits) {
      needsPermits = needed;
      context.signals().engine.ringBy(needed ? 0 : Times.NEVER);
    }
  }

  private @Nullable Call next(long now) {
    if (setup == null || startAt(now) > now) {
      return null;
    }
    Handler handler = setup.courier().handler();
    List<Item> items =
        waiting.take(
            permits.countAvailable(now, setup.maxBatch()),
            handler != null && handler.allOrNothing(),
            setup.definition(),
            now);
    if (items.isEmpty()) {
      publishCounts();
      context.signals().engine.ringBy(0);
      return null;
    }
    permits.consume(items.size());
    Call call = new Call(setup, items, now);
    running.add(call);
    runningItems += items.size();
    return call;
  }

  /** Records how a call ended, unless it already has. Returns the attempts that it made. */
  private List<Finished> end(Call call, List<@Nullable Outcome> outcomes, long now) {
    if (!running.remove(call)) {
      return List.of();
    }
    runningItems -= call.items.size();
    List<Finished> ended = call.results(outcomes, now);
    for (Finished result : ended) {
      finish(result, result.canLinger() && !context.settings().manual() ? now + LINGER : 0);
    }
    waiting.ended(ended);
    if (waiting.runnable() == 0 && waiting.size() > 0 && waiting.settling() > 0) {
      reportAt = 0;
    }
    Outcome first = outcomes.get(0);
    boolean unavailable = first != null && first.kind() == Outcome.Kind.UNAVAILABLE;
    unavailableStreak =
        unavailable && call.setup.definition().subscription().breaker()
            ? unavailableStreak + call.items.size()
            : 0;
    if (!unavailable) {
      pace.record(now - call.start);
    }
    publishCounts();
    return ended;
  }

  private void finish(Finished result, long reportBy) {
    finished.add(result);
    if (reportBy < reportAt) {
      reportAt = reportBy;
    }
  }

  private void publishCounts() {
    active = waiting.runnable() + waiting.settling() + runningItems;
    held = waiting.size() + runningItems;
  }

  private void announce(List<Finished> ended) {
    if (!context.settings().extensions().isEmpty()) {
      for (Finished result : ended) {
        Attempt attempt = result.attempt();
        if (attempt != null) {
          context.tell(extension -> extension.attempted(result.item(), attempt));
        }
      }
    }
    changed.run();
  }
}
