package dev.onward.engine;

import dev.onward.OnwardException;
import dev.onward.UnavailableException;
import dev.onward.append.AppendPlan;
import dev.onward.append.Appender;
import dev.onward.append.OutboxReader;
import dev.onward.append.PublishQueue;
import dev.onward.append.Submission;
import dev.onward.dispatch.DispatchTransaction;
import dev.onward.dispatch.Dispatcher;
import dev.onward.model.Chunk;
import dev.onward.model.LogHead;
import dev.onward.model.Times;
import dev.onward.shared.Context;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One transaction that appends what was published and runs the rounds that are due. On an idle node
 * a message is thus stored and leased by one commit; under load, batches form by themselves.
 */
public final class Cycle {
  private static final Logger LOG = LoggerFactory.getLogger(Cycle.class);
  private static final long RETRY_AFTER = 250;

  /** While callers commit faster than it reads, it leaves the database to them for this long. */
  private static final long OUTBOX_PAUSE = 5;

  private final Context context;
  private final PublishQueue queue;
  private final Appender appender;
  private final Dispatcher dispatcher;
  private final Replies replies;
  private final RefusalIsolator isolator;

  /** The log's head, as far as this node has acted on it. */
  final AtomicReference<LogHead> head = new AtomicReference<>(LogHead.UNKNOWN);

  final AtomicBoolean groupsDue = new AtomicBoolean();
  private volatile @Nullable String trouble;
  private volatile long retryAt;
  private volatile long outboxAt;
  private volatile long activeAt;
  private int failures;

  public Cycle(Context context, PublishQueue queue, Dispatcher dispatcher, Replies replies) {
    this.context = context;
    this.queue = queue;
    this.dispatcher = dispatcher;
    this.replies = replies;
    appender = new Appender(context);
    isolator =
        new RefusalIsolator(
            context, appender.outbox(), plan -> runTransaction(plan, dispatcher.selectNone()));
  }

  /** Why the last use of the database failed, until one succeeds. */
  public Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  public long dueAt() {
    if (queue.size() > 0) {
      return retryAt;
    }
    return Math.max(
        retryAt,
        Math.min(context.signals().appendWanted() ? outboxAt : Times.NEVER, dispatcher.dueAt()));
  }

  /** Runs the transactions that are due, and returns whether they changed anything. */
  public synchronized boolean step() {
    List<Submission> submissions = context.settings().manual() ? queue.take() : queue.gather();
    boolean outbox = context.signals().takeAppend();
    boolean groups = outbox && groupsDue.getAndSet(false) && isolator.mayCloseGroups();
    try {
      boolean changed = runShared(AppendPlan.of(submissions, outbox, groups));
      changed |= runIsolatedRound();
      queue.putBack(findUnanswered(submissions));
      return changed;
    } catch (RuntimeException e) {
      // One failure is often a stale connection, so the first is tried again at once.
      retryAt = failures++ == 0 ? 0 : context.now() + RETRY_AFTER;
      queue.failed(findUnanswered(submissions), e);
      troubled(e);
      return false;
    }
  }

  private static List<Submission> findUnanswered(List<Submission> submissions) {
    return submissions.stream().filter(submission -> !submission.future.isDone()).toList();
  }

  /** A failure that is not an outage has its cause in one part, so each part then runs alone. */
  private boolean runShared(AppendPlan plan) {
    DispatchTransaction dispatch = dispatcher.selectShared(context.now());
    if (!dispatch.hasRounds() && plan.isEmpty()) {
      return false;
    }
    try {
      return runTransaction(plan, dispatch);
    } catch (UnavailableException e) {
      throw e;
    } catch (RuntimeException e) {
      dispatch.isolateLanes();
      isolator.appendInParts(plan);
      return true;
    }
  }

  private boolean runIsolatedRound() {
    DispatchTransaction dispatch = dispatcher.selectIsolated(context.now());
    if (!dispatch.hasRounds()) {
      return false;
    }
    try {
      return runTransaction(AppendPlan.NONE, dispatch);
    } catch (UnavailableException e) {
      throw e;
    } catch (RuntimeException e) {
      dispatch.suspendLanes(e);
      return false;
    }
  }

  private boolean runTransaction(AppendPlan plan, DispatchTransaction dispatch) {
    long began = System.nanoTime();
    Appender.Appended appended;
    try {
      appended =
          context
              .database()
              .write(sql -> {
                Appender.Appended result =
                    plan.isEmpty() ? Appender.Appended.NOTHING : appender.append(sql, plan);
                dispatch.run(sql, result.chunks(), result.batches(), result.commands());
                return result;
              });
    } catch (RuntimeException | Error e) {
      RuntimeException failure =
          e instanceof RuntimeException unchecked
              ? unchecked
              : new OnwardException(e.toString(), e);
      appender.reset();
      dispatch.afterFailure(failure);
      throw failure;
    }
    recover();
    appender.recordCommit(appended);
    boolean streaming =
        appended.outboxRows() > 2
            && context.signals().appendWanted()
            && !context.settings().manual();
    outboxAt = streaming ? context.now() + OUTBOX_PAUSE : 0;
    try {
      boolean changed = dispatch.afterCommit() || appended.busy();
      activeAt = changed ? context.now() : activeAt;
      return changed;
    } catch (RuntimeException e) {
      // The transaction has committed, so the caller must not run it again.
      LOG.error("The rounds of a committed transaction did not start", e);
      return true;
    } finally {
      announce(appended, plan.submissions().size(), began);
    }
  }

  private void announce(Appender.Appended appended, int publishes, long began) {
    if (!appended.chunks().isEmpty()) {
      head.updateAndGet(known ->
          known.equals(appended.headBefore()) ? LogHead.after(appended.chunks().getLast()) : known);
    }
    for (Chunk chunk : appended.chunks()) {
      replies.stored(chunk.entries());
      context.tell(extension -> extension.stored(chunk.entries()));
    }
    queue.answering(publishes, System.nanoTime() - began);
    appended.answers().forEach(Runnable::run);
  }

  /** Ends the waits that were set by the old clock. */
  void clockWentBack() {
    retryAt = 0;
    outboxAt = 0;
    activeAt = 0;
    dispatcher.clockWentBack();
    context.signals().append();
  }

  OutboxReader outbox() {
    return appender.outbox();
  }

  /** When it last changed anything. */
  long activeAt() {
    return activeAt;
  }

  /** Notes a failure, with one line in the log however long it lasts, and keeps trying to write. */
  void troubled(RuntimeException failure) {
    if (trouble == null && failure instanceof UnavailableException) {
      LOG.warn("Waiting for the store: {}", failure.getMessage());
    } else if (trouble == null) {
      LOG.error("A transaction failed", failure);
    }
    trouble = String.valueOf(failure.getMessage());
    context.signals().append();
  }

  private void recover() {
    if (trouble != null) {
      LOG.info("The store works again");
      trouble = null;
      failures = 0;
      retryAt = 0;
      dispatcher.reconnected();
    }
  }
}
