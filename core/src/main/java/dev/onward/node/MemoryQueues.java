package dev.onward.node;

import static java.util.Objects.requireNonNull;

import dev.onward.Mode;
import dev.onward.Outcome;
import dev.onward.UnavailableException;
import dev.onward.dispatch.Dispatcher;
import dev.onward.dispatch.Ledger;
import dev.onward.dispatch.Workers;
import dev.onward.model.Chunk;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Routing;
import dev.onward.model.Task;
import dev.onward.model.Times;
import dev.onward.shared.Context;
import dev.onward.store.Database;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.Sql;
import dev.onward.transaction.Scopes;
import dev.onward.work.Finished;
import dev.onward.work.HandlerCourier;
import dev.onward.work.Item;
import dev.onward.work.RunQueue;
import dev.onward.work.StartPermits;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queues of the in-memory subscriptions. A success writes nothing. Anything else, a failure or
 * a shutdown, makes the delivery durable, and it goes on from there like any other.
 */
final class MemoryQueues {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryQueues.class);
  private static final int CAPACITY = 10_000;

  private final Context context;
  private final Scopes scopes;
  private final Dispatcher dispatcher;
  private final Map<Long, MemoryQueue> queues = new ConcurrentHashMap<>();
  private int count;
  private long weight;
  private volatile boolean closing;

  MemoryQueues(Context context, Scopes scopes, Dispatcher dispatcher) {
    this.context = context;
    this.scopes = scopes;
    this.dispatcher = dispatcher;
  }

  /** Sets space aside for an entry. Without space, it is delivered durably. */
  synchronized boolean reserve(Entry entry) {
    if (closing || count >= CAPACITY || weight + entry.weight() > Context.MEMORY_SHARE / 2) {
      return false;
    }
    count++;
    weight += entry.weight();
    return true;
  }

  /** Queues the in-memory deliveries of a publish that committed, or frees their space. */
  void complete(List<Publisher.Local> locals, boolean committed) {
    for (Publisher.Local local : locals) {
      if (local.code().mode() == Mode.IN_MEMORY && committed) {
        queues.computeIfAbsent(local.definition().id(), MemoryQueue::new).add(local);
      } else if (local.code().mode() == Mode.IN_MEMORY) {
        free(local.entry());
      }
    }
  }

  long tickAt() {
    return queues.values().stream()
        .mapToLong(queue -> Math.min(queue.run.tickAt(), queue.retryAt))
        .min()
        .orElse(Times.NEVER);
  }

  void tick(long now) {
    for (MemoryQueue queue : queues.values()) {
      queue.run.tick(now);
      if (queue.retryAt <= now) {
        queue.retryAt = Times.NEVER;
        context.runInBackground(queue::store);
      }
    }
  }

  void beginClosing() {
    closing = true;
    queues.values().forEach(queue -> queue.run.withdraw());
  }

  /** Whether nothing is queued or running, or reserved by a publish that has yet to commit. */
  synchronized boolean isIdle() {
    return count <= queues.values().stream().mapToInt(queue -> queue.unstored.size()).sum();
  }

  void close() {
    for (MemoryQueue queue : queues.values()) {
      queue.run.abandon();
      queue.store();
    }
  }

  private synchronized void free(Entry entry) {
    count--;
    weight -= entry.weight();
  }

  private final class MemoryQueue {
    final long id;
    final RunQueue run = new RunQueue(context, this::collect);
    final Queue<Finished> unstored = new ConcurrentLinkedQueue<>();
    final Object storing = new Object();
    volatile long retryAt = Times.NEVER;
    private Publisher.@Nullable Local configured;
    private boolean inDoubt;

    MemoryQueue(long id) {
      this.id = id;
    }

    void add(Publisher.Local local) {
      Definition definition = local.definition();
      synchronized (this) {
        if (configured == null
            || configured.definition().identity() != definition.identity()
            || !configured.code().equals(local.code())) {
          configured = local;
          run.configure(
              new RunQueue.Setup(
                  definition, new HandlerCourier(context, scopes, definition, local.code(), 0)));
        }
      }
      Item item =
          new Item(
              Task.fresh(Item.UNSTORED, local.entry()),
              definition,
              context.receipts(),
              context.now());
      run.add(
          List.of(item),
          StartPermits.Grant.UNLIMITED,
          Math.min(definition.subscription().concurrency(), Workers.alone(context, local.code())),
          Times.NEVER);
    }

    private void collect() {
      for (Finished finished : run.report().finished()) {
        if (finished.outcome() != null && finished.outcome().kind() == Outcome.Kind.DONE) {
          free(finished.item().task.entry());
        } else {
          unstored.add(finished);
          retryAt = 0;
          context.signals().timer.ringBy(0);
        }
      }
      run.reported();
    }

    /** Gives each a copy in the log, for its position, and settles it as a round would. */
    void store() {
      synchronized (storing) {
        storeUnstored();
      }
    }

    private void storeUnstored() {
      List<Finished> batch = List.copyOf(unstored);
      try {
        if (!batch.isEmpty()) {
          dispatcher.amend(
              List.of(id),
              true,
              (sql, ledgers) ->
                  adopt(sql, ledgers.get(id), inDoubt ? withoutCopies(sql, batch) : batch));
          inDoubt = false;
        }
        batch.forEach(finished -> free(unstored.remove().item().task.entry()));
      } catch (RuntimeException e) {
        inDoubt |= e.getCause() instanceof Database.CommitUnknown;
        retryAt = context.now() + 1_000;
        if (!(e instanceof UnavailableException)) {
          context
              .problems()
              .report(
                  "memory " + id,
                  batch.size()
                      + " in-memory deliveries cannot be stored for their retry: "
                      + e.getMessage(),
                  e);
        }
        if (closing) {
          LOG.error(
              "{} in-memory deliveries could not be stored, and are lost: {}",
              batch.size(),
              e.getMessage());
        }
      }
    }

    /** Those that a commit whose answer was lost did not store. */
    private List<Finished> withoutCopies(Sql sql, List<Finished> batch) throws SQLException {
      List<Finished> left = new ArrayList<>();
      for (Finished finished : batch) {
        if (LogTable.find(sql, finished.item().task.entry().uuid()).values().stream()
            .noneMatch(entry -> entry.routing().only() == id)) {
          left.add(finished);
        }
      }
      return left;
    }

    private boolean adopt(Sql sql, @Nullable Ledger ledger, List<Finished> results)
        throws SQLException {
      if (ledger == null) {
        return false;
      }
      // Another subscription may have this id after a failover.
      List<Finished> batch =
          results.stream()
              .filter(finished -> finished.item().subscription().equals(ledger.definition.name()))
              .toList();
      long position = MetaTable.head(sql).position();
      List<Entry> copies =
          batch.stream()
              .map(finished -> finished.item().task.entry().with(new Routing(List.of(), id, "")))
              .toList();
      LogTable.append(sql, Chunk.cut(position, copies), context.now());
      for (int i = 0; i < batch.size(); i++) {
        Task task = Task.fresh(position + i, copies.get(i));
        Outcome outcome = batch.get(i).outcome();
        if (outcome == null) {
          ledger.handBack(task);
        } else {
          ledger.attempted(task, outcome, requireNonNull(batch.get(i).attempt()));
        }
      }
      return true;
    }
  }
}
