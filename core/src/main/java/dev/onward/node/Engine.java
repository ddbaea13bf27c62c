package dev.onward.node;

import dev.onward.Extension;
import dev.onward.Message;
import dev.onward.OnwardException;
import dev.onward.Published;
import dev.onward.TargetType;
import dev.onward.Transactions;
import dev.onward.UnavailableException;
import dev.onward.append.PublishQueue;
import dev.onward.append.Submission;
import dev.onward.dispatch.Dispatcher;
import dev.onward.engine.Cycle;
import dev.onward.engine.Documents;
import dev.onward.engine.Janitor;
import dev.onward.engine.Loop;
import dev.onward.engine.Replies;
import dev.onward.engine.UnroutedMessages;
import dev.onward.engine.Watcher;
import dev.onward.model.Composer;
import dev.onward.model.Definition;
import dev.onward.model.Ids;
import dev.onward.model.Receipts;
import dev.onward.shared.Alarm;
import dev.onward.shared.Catalog;
import dev.onward.shared.Context;
import dev.onward.shared.Deadlines;
import dev.onward.shared.FailureLog;
import dev.onward.shared.NodeClock;
import dev.onward.shared.NodeProblems;
import dev.onward.shared.Settings;
import dev.onward.shared.Signals;
import dev.onward.store.Database;
import dev.onward.store.MetaTable;
import dev.onward.transaction.JdbcTransactions;
import dev.onward.transaction.Scopes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of one node, wired together, with their start and their stop. */
final class Engine {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  final Context context;
  final Scopes scopes;
  final Deadlines deadlines;
  final PublishQueue queue;
  final Dispatcher dispatcher;
  final Replies replies = new Replies();
  final Documents documents = new Documents();
  final Cycle cycle;
  final Watcher watcher;
  final MemoryQueues memory;
  final Publisher publisher;

  final UnroutedMessages unrouted;

  /** The head of the log when this node started. */
  final long startPosition;

  private final Janitor janitor;
  private final List<Loop> loops = new ArrayList<>();
  private final Queue<Runnable> manualTasks = new ConcurrentLinkedQueue<>();
  private final ExecutorService workers = Executors.newCachedThreadPool(Engine::worker);
  private final AtomicBoolean closed = new AtomicBoolean();

  Engine(Settings settings, Database database) {
    String secret = database.install();
    NodeClock clock = new NodeClock(settings.clock());
    long asked = System.nanoTime();
    clock.follow(database.read(MetaTable::readClock), asked);
    startPosition = database.read(MetaTable::head).position();
    RandomGenerator random =
        Objects.requireNonNullElse(settings.random(), () -> ThreadLocalRandom.current().nextLong());
    Executor backgroundExecutor = settings.manual() ? manualTasks::add : workers;
    Executor executor =
        settings.manual() || settings.executor() == null
            ? backgroundExecutor
            : new AsynchronousExecutor(settings.executor(), workers);
    NodeProblems problems = new NodeProblems(clock);
    context =
        new Context(
            settings,
            database,
            new Catalog(settings.targetTypes(), problems),
            clock,
            random,
            new Composer(
                new Ids(random), settings.mapper(), settings.maxBody(), database.getTextEncoding()),
            new Receipts(secret),
            executor,
            backgroundExecutor,
            problems,
            new FailureLog(),
            new Signals());
    scopes =
        new Scopes(
            database,
            Objects.requireNonNullElse(settings.transactions(), new JdbcTransactions(database)),
            this::publishIn);
    deadlines = new Deadlines(context.signals().timer);
    queue = new PublishQueue(context.signals().engine);
    dispatcher = new Dispatcher(context, scopes, deadlines);
    cycle = new Cycle(context, queue, dispatcher, replies);
    Set<Long> unfinished = new ConcurrentSkipListSet<>();
    watcher = new Watcher(context, cycle, dispatcher, documents, replies, unfinished);
    unrouted = new UnroutedMessages(context);
    janitor = new Janitor(context, unfinished, unrouted);
    memory = new MemoryQueues(context, scopes, dispatcher);
    publisher = new Publisher(this);
    watcher.step();
  }

  void start() {
    if (!context.settings().manual()) {
      Signals signals = context.signals();
      NodeClock clock = context.clock();
      loops.add(new Loop("engine", clock, signals.engine, cycle::dueAt, cycle::step));
      loops.add(new Loop("timer", clock, signals.timer, this::tickAt, this::tick));
      loops.add(new Loop("watcher", clock, signals.watcher, watcher::dueAt, watcher::step));
      loops.add(new Loop("janitor", clock, new Alarm(), janitor::dueAt, janitor::step));
      loops.forEach(Loop::start);
    }
  }

  /** Runs queries as {@link Scopes#read} does, with this node's catalog brought up to date. */
  <T> T read(Database.Work<T> work) {
    return scopes.read(sql -> {
      context.catalog().refresh(sql);
      return work.run(sql);
    });
  }

  <T> T write(Database.Work<T> work) {
    scopes.refuseInTransaction();
    return context.database().write(work);
  }

  /**
   * Runs an operator's change as {@link Dispatcher#amend} does, outside any caller's transaction.
   */
  <T> T amend(Collection<Long> ids, boolean lockLog, Dispatcher.Amendment<T> work) {
    scopes.refuseInTransaction();
    return dispatcher.amend(ids, lockLog, work);
  }

  /** A subscription, which another node may have made a moment ago. */
  Definition definition(String name) {
    return context
        .catalog()
        .find(name)
        .orElseGet(() -> read(sql -> context.catalog().require(name)));
  }

  /** Queues a submission without blocking. Every failure is reported through the future. */
  CompletableFuture<List<Published>> submit(Supplier<Submission> factory) {
    try {
      Submission submission = factory.get();
      queue.add(submission);
      return submission.future;
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Stores the submission, and waits for its commit. */
  List<Published> store(Submission submission) {
    scopes.refuseInTransaction();
    if (!loops.isEmpty() && loops.get(0).isCurrent()) {
      throw new IllegalStateException(
          "a blocking publish on the engine's thread would wait for itself; use publishAsync");
    }
    queue.add(submission);
    while (context.settings().manual() && !submission.future.isDone()) {
      cycle.step();
    }
    try {
      return submission.future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException(
          "interrupted while publishing; the publish may have been stored", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof OnwardException cause
          ? cause
          : new OnwardException(e.toString(), e);
    }
  }

  /** One step of everything, for a node without threads. */
  boolean step() {
    watcher.step();
    boolean worked = tick();
    // A round that finds nothing to do is no step, but another may be due behind it.
    for (int tries = 0; tries < 100 && !worked && cycle.dueAt() <= context.now(); tries++) {
      worked = cycle.step();
    }
    worked |= runManualTasks();
    return worked || (janitor.dueAt() <= context.now() && janitor.step());
  }

  long dueAt() {
    return LongStream.of(cycle.dueAt(), tickAt(), watcher.alarmAt()).min().orElseThrow();
  }

  /** Lets running attempts finish, up to the deadline, then hands the rest back and stops. */
  void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    dispatcher.beginClosing();
    memory.beginClosing();
    long deadline = System.nanoTime() + context.settings().shutdownTimeout().toNanos();
    while (!loops.isEmpty()
        && !(dispatcher.isIdle() && memory.isIdle())
        && System.nanoTime() - deadline < 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
    }
    boolean interrupted = Thread.interrupted();
    queue.close();
    loops.forEach(Loop::stop);
    dispatcher.abandon();
    memory.close();
    for (int failures = 0; failures < 2 && (queue.size() > 0 || dispatcher.hasUnsettled()); ) {
      dispatcher.hurry();
      cycle.step();
      failures += cycle.trouble().isPresent() ? 1 : 0;
    }
    release();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Stops without another write. */
  void halt() {
    if (!closed.getAndSet(true)) {
      queue.close();
      loops.forEach(Loop::stop);
      release();
    }
  }

  private void release() {
    queue.refuseAll();
    replies.cancelAll();
    dispatcher.close();
    runManualTasks();
    workers.shutdown();
    for (TargetType type : context.catalog().types()) {
      try {
        type.close();
      } catch (RuntimeException e) {
        LOG.warn("The {} target type did not close", type.name(), e);
      }
    }
    context.tell(Extension::stopped);
    context.database().close();
  }

  private boolean runManualTasks() {
    Executor executor = Objects.requireNonNullElse(context.settings().executor(), Runnable::run);
    boolean ran = false;
    for (Runnable task; (task = manualTasks.poll()) != null; ran = true) {
      executor.execute(task);
    }
    return ran;
  }

  private long tickAt() {
    return Math.min(deadlines.dueAt(), Math.min(dispatcher.tickAt(), memory.tickAt()));
  }

  private boolean tick() {
    long now = context.now();
    dispatcher.tick(now);
    memory.tick(now);
    return deadlines.step(now);
  }

  private List<Published> publishIn(Transactions.Scope scope, List<Message> messages) {
    return publisher.publishIn(scope, messages);
  }

  private static Thread worker(Runnable work) {
    Thread thread = new Thread(work, "onward-worker");
    thread.setDaemon(true);
    return thread;
  }
}
