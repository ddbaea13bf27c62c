package dev.onward.append;

import dev.onward.Topics;
import dev.onward.model.Batch;
import dev.onward.model.Chunk;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.LogHead;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Reply;
import dev.onward.model.Revision;
import dev.onward.shared.Context;
import dev.onward.shared.Events;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.Sql;
import dev.onward.store.UnroutedTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Under the append lock, takes outbox rows and direct publishes, removes duplicates, numbers what
 * is left and routes it. Positions therefore follow commit order. Used by one thread.
 */
public final class Appender {
  private static final Logger LOG = LoggerFactory.getLogger(Appender.class);

  private final Context context;
  private final OutboxReader outbox;
  private final Gatherer gatherer;

  /** Each subscription's total, good for as long as the head is the one that this node left. */
  private final Map<Long, Long> totals = new HashMap<>();

  private LogHead totalsHead = LogHead.UNKNOWN;
  private Revision totalsRevision = Revision.NONE;

  /** The head after this node's latest committed append. */
  private LogHead committedHead = LogHead.UNKNOWN;

  /** Overdue groups wait for the replies that are in the outbox, up to this row. */
  private OptionalLong groupsHighWaterMark = OptionalLong.empty();

  private long groupsOverdueAt;

  /**
   * One append, not yet committed.
   *
   * @param headBefore the head that the chunks follow
   * @param commands the cancels and settlements that came from the outbox
   * @param batches the new backlog rows, by subscription
   * @param answers what tells the publishers, to be run after the commit. A postponed one has none
   * @param outboxRows how many entries came from the outbox
   * @param busy whether it took or stored anything
   */
  public record Appended(
      LogHead headBefore,
      List<Chunk> chunks,
      List<OutboxRecord> commands,
      Map<Long, List<Batch>> batches,
      List<Runnable> answers,
      int outboxRows,
      boolean busy) {
    public static final Appended NOTHING =
        new Appended(LogHead.UNKNOWN, List.of(), List.of(), Map.of(), List.of(), 0, false);
  }

  public Appender(Context context) {
    this.context = context;
    outbox = new OutboxReader(context);
    gatherer = new Gatherer(context.composer());
  }

  public OutboxReader outbox() {
    return outbox;
  }

  /** Forgets what it knew, after a transaction failed. */
  public void reset() {
    totalsHead = LogHead.UNKNOWN;
    outbox.reset();
  }

  public void recordCommit(Appended appended) {
    if (!appended.headBefore().equals(LogHead.UNKNOWN)) {
      committedHead =
          appended.chunks().isEmpty()
              ? appended.headBefore()
              : LogHead.after(appended.chunks().getLast());
    }
  }

  public Appended append(Sql sql, AppendPlan plan) throws SQLException {
    sql.lockLog();
    Sql.Later<MetaTable.Head> asked = MetaTable.headLater(sql, committedHead);
    OutboxReader.Taken taken = outbox.take(sql, plan);
    MetaTable.Head head = asked.get();
    outbox.followServer(head.serverId());
    if (head.logRolledBack()) {
      context.problems().reportLostCommits();
    }
    context.catalog().refresh(sql, head.subscriptions());
    long now = context.now();

    boolean ordered =
        plan.closeGroups()
            || plan.submissions().stream().anyMatch(submission -> submission.waitsForOutbox);
    OutboxTable.SeqRange remaining =
        ordered && (taken.more() || plan.outboxRowLimit() == 0)
            ? outbox.findRemaining(sql)
            : OutboxTable.SeqRange.EMPTY;
    plan.submissions().stream()
        .filter(submission -> !submission.inDoubt)
        .forEach(submission -> submission.triedAt = head.position());
    List<Submission> admitted = selectAdmitted(plan.submissions(), remaining);

    List<Runnable> answers = new ArrayList<>();
    Admission admission =
        new Admission(
            sql, taken.records(), admitted, now, context.settings().retention().toMillis());
    for (OutboxRecord record : taken.records()) {
      admission.admit(record, taken.invalid());
    }
    for (Submission submission : admitted) {
      answers.add(admission.admit(submission));
    }
    List<Entry> entries = admission.entries();
    entries.addAll(
        gatherer.gather(
            sql,
            entries,
            plan.closeGroups() ? takeGroupsCutoff(remaining, now) : OptionalLong.empty(),
            now));
    if (!taken.invalid().isEmpty()) {
      entries.addAll(Events.park(context, sql, null, taken.invalid(), now));
      answers.add(() ->
          LOG.warn(
              "Parked {} outbox rows as invalid: {}",
              taken.invalid().size(),
              taken.invalid().get(0).cause()));
    }
    if (taken.more()) {
      answers.add(context.signals()::append);
    }

    entries.replaceAll(this::withAnswerer);
    List<Chunk> chunks = Chunk.cut(head.position(), entries);
    Map<Long, List<Batch>> batches = chunks.isEmpty() ? Map.of() : store(sql, head, chunks, now);
    boolean busy = !chunks.isEmpty() || !answers.isEmpty() || !taken.records().isEmpty();
    List<OutboxRecord> commands =
        taken.records().stream().filter(record -> record.getEntries().isEmpty()).toList();
    return new Appended(
        head.log(), chunks, commands, batches, answers, taken.records().size(), busy);
  }

  /**
   * Postpones each publish with a key until the outbox rows that preceded it are appended. Later
   * rows do not delay it. The calls of one thread keep their order.
   */
  private static List<Submission> selectAdmitted(
      List<Submission> submissions, OutboxTable.SeqRange remaining) {
    List<Submission> admitted = new ArrayList<>();
    Set<Long> postponedThreadIds = new HashSet<>();
    for (Submission submission : submissions) {
      long highWaterMark = submission.outboxHighWaterMark.orElse(remaining.last());
      if ((submission.waitsForOutbox && remaining.first() <= highWaterMark)
          || postponedThreadIds.contains(submission.threadId)) {
        submission.outboxHighWaterMark = OptionalLong.of(highWaterMark);
        postponedThreadIds.add(submission.threadId);
      } else {
        admitted.add(submission);
      }
    }
    return admitted;
  }

  /** The latest deadline whose groups can close: no reply from before it is still in the outbox. */
  private OptionalLong takeGroupsCutoff(OutboxTable.SeqRange remaining, long now) {
    if (groupsHighWaterMark.isEmpty() || remaining.equals(OutboxTable.SeqRange.EMPTY)) {
      groupsHighWaterMark = OptionalLong.of(remaining.last());
      groupsOverdueAt = now;
    }
    if (remaining.first() <= groupsHighWaterMark.getAsLong()) {
      return OptionalLong.empty();
    }
    groupsHighWaterMark = OptionalLong.empty();
    return OptionalLong.of(groupsOverdueAt);
  }

  /** Names the one subscription that a request goes to, so that a later one cannot answer it. */
  private Entry withAnswerer(Entry entry) {
    Reply reply = entry.reply();
    boolean request =
        reply.to() != null && (reply.to().equals(Topics.REPLY) || reply.group() != null);
    if (!request || reply.from() != null || entry.isCopy()) {
      return entry;
    }
    List<Definition> matches =
        context.catalog().onTopic(entry.topic()).stream()
            .filter(each -> each.passes(entry.headers()))
            .toList();
    return matches.size() == 1
        ? entry.with(
            new Reply(
                reply.to(),
                matches.get(0).name(),
                reply.group(),
                reply.correlation(),
                reply.failed()))
        : entry;
  }

  private Map<Long, List<Batch>> store(Sql sql, MetaTable.Head head, List<Chunk> chunks, long now)
      throws SQLException {
    if (!head.log().equals(totalsHead) || !head.subscriptions().equals(totalsRevision)) {
      totals.clear();
    }
    Routes routes = new Routes();
    List<UnroutedTable.Row> unrouted = new ArrayList<>();
    Map<String, List<Definition>> byTopic = new HashMap<>();
    for (Chunk chunk : chunks) {
      BitSet unmatched = new BitSet();
      for (int offset = 0; offset < chunk.entries().size(); offset++) {
        Entry entry = chunk.entries().get(offset);
        boolean matched =
            Topics.isSystem(entry.topic()) || entry.isCopy() || !entry.routing().taken().isEmpty();
        for (Definition definition : candidates(entry, byTopic)) {
          if (definition.catchUp() == null
              && (entry.isCopy() || definition.passes(entry.headers()))) {
            routes.add(definition, chunk, offset);
            matched = true;
          }
        }
        unmatched.set(offset, !matched);
      }
      if (!unmatched.isEmpty()) {
        unrouted.add(new UnroutedTable.Row(chunk.end(), unmatched, unmatched));
      }
    }
    Map<Long, List<Batch>> batches = routes.store(sql, totals, now);
    UnroutedTable.insert(sql, unrouted, now);
    LogTable.append(sql, chunks, now);
    totalsHead = LogHead.after(chunks.getLast());
    totalsRevision = head.subscriptions();
    return batches;
  }

  private List<Definition> candidates(Entry entry, Map<String, List<Definition>> byTopic) {
    if (!entry.isCopy()) {
      return byTopic.computeIfAbsent(entry.topic(), context.catalog()::onTopic);
    }
    Definition only = context.catalog().byId(entry.routing().only());
    return only == null ? List.of() : List.of(only);
  }
}
