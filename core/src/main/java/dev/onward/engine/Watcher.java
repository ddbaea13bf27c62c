package dev.onward.engine;

import static java.util.Objects.requireNonNull;

import dev.onward.append.OutboxReader;
import dev.onward.dispatch.Dispatcher;
import dev.onward.model.Batch;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.LogHead;
import dev.onward.model.Times;
import dev.onward.shared.Context;
import dev.onward.shared.NodeClock;
import dev.onward.store.BacklogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Polls for what other nodes and callers' transactions have done, and writes nothing. It polls
 * often while anything is happening, and twice a second otherwise.
 */
public final class Watcher {
  private static final long BUSY = 20;
  private static final long IDLE = 500;

  /**
   * A commit can come this long after the time that it saved. Most come within a twentieth of it.
   */
  private static final long LATE_COMMIT = 10_000;

  private static final long SURVEY_EVERY = 60_000;

  private final Context context;
  private final Cycle cycle;
  private final Dispatcher dispatcher;
  private final Documents documents;
  private final Replies replies;
  private final AtomicBoolean repliesWanted = new AtomicBoolean();
  private final Set<Long> changed = ConcurrentHashMap.newKeySet();
  private final Set<Long> unfinished;
  private volatile long polledAt;
  private long lookedBackAt;
  private long surveyedAt;
  private long serverId;
  private long activeAt;
  private long outboxSeenAt;
  private long alarmAt = Times.NEVER;

  /** Subscriptions that are half made or half deleted go in the set, for the janitor. */
  public Watcher(
      Context context,
      Cycle cycle,
      Dispatcher dispatcher,
      Documents documents,
      Replies replies,
      Set<Long> unfinished) {
    this.context = context;
    this.cycle = cycle;
    this.dispatcher = dispatcher;
    this.documents = documents;
    this.replies = replies;
    this.unfinished = unfinished;
    context
        .catalog()
        .listen(id -> {
          changed.add(id);
          context.signals().watcher.ringBy(0);
        });
  }

  /** Asks that the next poll look for stored replies. */
  public void lookForReplies() {
    repliesWanted.set(true);
    context.signals().watcher.ringBy(0);
  }

  /** When a time to live or a group's deadline next ends, as of the last poll. */
  public long alarmAt() {
    return alarmAt;
  }

  public long dueAt() {
    if (context.now() < polledAt - NodeClock.JUMP) {
      return 0;
    }
    if (cycle.trouble().isPresent()) {
      return polledAt + IDLE;
    }
    long quietFor = polledAt - Math.max(activeAt, cycle.activeAt());
    long wait = replies.any() ? BUSY : Math.min(IDLE, Math.max(BUSY, quietFor / 8));
    long expectedAt = context.signals().expectedAt();
    if (expectedAt >= outboxSeenAt) {
      wait = Math.min(wait, Math.max(1, (polledAt - expectedAt) / 2));
    }
    return polledAt + (repliesWanted.get() || !changed.isEmpty() ? 1 : wait);
  }

  public void step() {
    long before = polledAt;
    polledAt = context.now();
    if (polledAt < before - NodeClock.JUMP) {
      activeAt = polledAt;
      lookedBackAt = polledAt;
      context.signals().expectOutbox(polledAt);
      cycle.clockWentBack();
    }
    try {
      replies.stored(context.database().read(sql -> poll(sql, before)));
    } catch (RuntimeException e) {
      surveyedAt = 0;
      repliesWanted.set(true);
      cycle.troubled(e);
    }
  }

  private Collection<Entry> poll(Sql sql, long before) throws SQLException {
    LogHead head = requireNonNull(cycle.head.get());
    boolean commitsLost = context.problems().takeSurveyRequest();
    boolean wantReplies = repliesWanted.getAndSet(false);
    // These were noted before the snapshot is taken, so it holds their changes.
    List<Long> ids = List.copyOf(changed);
    ids.forEach(changed::remove);
    OutboxReader outbox = cycle.outbox();
    long floor = outbox.floor();
    long asked = System.nanoTime();
    MetaTable.Pulse pulse = MetaTable.pulse(sql, head, outbox.pollFloor(polledAt));
    context.clock().follow(pulse.clock(), asked);
    long now = context.now();
    if (pulse.head().logRolledBack()) {
      context.problems().reportLostCommits();
    }
    if (commitsLost || pulse.head().logRolledBack() || pulse.head().serverId() != serverId) {
      // Work that this node knows to be finished may be back, under positions and versions that it
      // has seen.
      serverId = pulse.head().serverId();
      surveyedAt = 0;
      outbox.reset();
    }
    context.catalog().refresh(sql, pulse.head().subscriptions());
    documents.refresh(sql, pulse.documents());

    watchOutbox(pulse, floor, now);
    watchProgress(sql, ids, before, now);
    alarmAt = Math.min(pulse.expiresAt(), pulse.groupDeadline());
    if (pulse.expiresAt() <= now) {
      activeAt = now;
      for (Batch batch : BacklogTable.expired(sql, now)) {
        dispatcher.lane(batch.subscriptionId()).expiring(batch.end());
      }
    }
    boolean grown = !pulse.head().log().equals(head);
    if (grown && !head.equals(LogHead.UNKNOWN)) {
      activeAt = now;
      BacklogTable.grownSince(sql, head.position()).forEach(this::grown);
    }
    cycle.head.compareAndSet(head, pulse.head().log());
    return grown || wantReplies ? replies.lookUp(sql) : List.of();
  }

  private void watchOutbox(MetaTable.Pulse pulse, long floor, long now) {
    if (pulse.outboxSeq() <= floor) {
      cycle.outbox().reset();
    }
    if (pulse.outboxSeq() < Times.NEVER) {
      outboxSeenAt = now;
    }
    if (pulse.groupDeadline() <= now) {
      cycle.groupsDue.set(true);
    }
    if (pulse.outboxSeq() < Times.NEVER || pulse.groupDeadline() <= now) {
      activeAt = now;
      context.signals().append();
    }
  }

  private void watchProgress(Sql sql, List<Long> ids, long before, long now) throws SQLException {
    boolean all = now - surveyedAt >= SURVEY_EVERY || now < surveyedAt;
    surveyedAt = all ? now : surveyedAt;
    for (ProgressTable.Survey survey :
        all ? ProgressTable.surveyAll(sql) : ProgressTable.survey(sql, ids)) {
      Definition definition = context.catalog().byId(survey.id());
      if (all && (definition == null || definition.catchUp() != null)) {
        unfinished.add(survey.id());
      }
      if (all) {
        dispatcher.forgetVersion(survey.id());
      }
      dispatcher.notice(survey.id(), survey.progress());
      if (survey.backlog() > 0) {
        grown(survey.id());
      }
    }
    boolean far = now - lookedBackAt >= LATE_COMMIT / 5;
    long since = far ? lookedBackAt - LATE_COMMIT : before - LATE_COMMIT / 20;
    lookedBackAt = far ? now : lookedBackAt;
    if (!all) {
      ProgressTable.savedSince(sql, since)
          .forEach(saved -> dispatcher.notice(saved.getKey(), saved.getValue()));
    }
  }

  private void grown(long id) {
    Definition definition = context.catalog().byId(id);
    if (definition != null && context.catalog().serves(definition)) {
      dispatcher.lane(id).grown();
    }
  }
}
