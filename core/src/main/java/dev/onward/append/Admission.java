package dev.onward.append;

import dev.onward.ConflictException;
import dev.onward.Limits;
import dev.onward.Published;
import dev.onward.UnavailableException;
import dev.onward.model.Entry;
import dev.onward.model.Ids;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Rejection;
import dev.onward.store.AliasTable;
import dev.onward.store.GroupTable;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.ProducerTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decides which of one append's entries are new, which are repeats, and which conflict. */
final class Admission {
  private final Sql sql;
  private final long now;
  private final long retentionMillis;
  private final Map<UUID, Long> digests;
  private final List<Entry> entries = new ArrayList<>();

  Admission(
      Sql sql,
      List<OutboxRecord> fromOutbox,
      List<Submission> submissions,
      long now,
      long retentionMillis)
      throws SQLException {
    this.sql = sql;
    this.now = now;
    this.retentionMillis = retentionMillis;
    List<UUID> ids = new ArrayList<>();
    fromOutbox.forEach(record -> collectKeyed(record.getEntries(), ids));
    submissions.forEach(submission -> collectKeyed(submission.entries, ids));
    digests = AliasTable.digests(sql, ids);
  }

  /** The entries to store, in order. */
  List<Entry> entries() {
    return entries;
  }

  /** Admits an outbox row. Its caller has committed, so a conflict can only be parked. */
  void admit(OutboxRecord record, List<Rejection> invalid) throws SQLException {
    try {
      switch (record) {
        case OutboxRecord.Publish(Entry entry) -> {
          if (!isRepeat(entry, digests)) {
            entries.add(entry);
          }
        }
        case OutboxRecord.Scatter(Entry result, List<Entry> parts, long deadline) ->
            admitAll(parts, new Submission.Gathering(result, deadline), false);
        case OutboxRecord.Cancel _, OutboxRecord.Settle _ -> {}
      }
    } catch (ConflictException e) {
      record
          .getEntries()
          .forEach(entry -> invalid.add(Rejection.invalid(entry, "outbox row: " + e.getMessage())));
    }
  }

  /** Admits all of a publish or none, and returns what answers it. */
  Runnable admit(Submission submission) throws SQLException {
    boolean stored = submission.inDoubt && wasStored(submission);
    if (submission.inDoubt && !stored && MetaTable.prunedTo(sql) > submission.triedAt) {
      return () ->
          submission.refuse(
              new UnavailableException(
                  "a commit was not answered, and the log has been pruned since"));
    }
    try {
      List<Published> published = admitAll(submission.entries, submission.gathering, stored);
      if (submission.producer != null) {
        recordProducer(submission.producer, submission.entries, published);
      }
      return () -> submission.future.complete(published);
    } catch (ConflictException e) {
      return () -> submission.future.completeExceptionally(e);
    }
  }

  /** Admits those that are not repeats or, on a conflict, none. */
  private List<Published> admitAll(
      List<Entry> given, Submission.@Nullable Gathering gathering, boolean stored)
      throws SQLException {
    Map<UUID, Long> added = new HashMap<>();
    List<Published> published = new ArrayList<>(given.size());
    List<Entry> admitted = new ArrayList<>(given.size());
    for (Entry entry : given) {
      boolean repeat = isRepeat(entry, added);
      published.add(new Published(entry.id(), repeat && !stored));
      if (!repeat && !stored) {
        admitted.add(entry);
      }
    }
    if (gathering != null && !admitted.isEmpty()) {
      if (admitted.size() < given.size()) {
        throw new ConflictException(
            "the group's idempotency key was used with other parts, or so long ago that some are pruned; use a new key for a new group");
      }
      if (GroupTable.read(sql, gathering.result().uuid()).isPresent()) {
        throw new ConflictException(
            "the group with this idempotency key is still open, though its parts are pruned; wait for its result");
      }
      GroupTable.insert(sql, gathering.result(), given, gathering.deadline());
    }
    entries.addAll(admitted);
    digests.putAll(added);
    return published;
  }

  private void recordProducer(
      Submission.ProducerState producer, List<Entry> given, List<Published> published) {
    List<UUID> keyedIds = new ArrayList<>();
    collectKeyed(given, keyedIds);
    if (!keyedIds.isEmpty()) {
      ProducerTable.insertBatch(sql, producer.name(), keyedIds, now, retentionMillis);
      AliasTable.renew(
          sql,
          published.stream()
              .filter(Published::duplicate)
              .map(each -> UUID.fromString(each.id()))
              .toList(),
          now);
    }
    ProducerTable.saveCheckpoints(sql, producer.name(), producer.checkpoints());
  }

  /** Whether its id is already stored with the same body. If the id is new, it goes in the map. */
  private boolean isRepeat(Entry entry, Map<UUID, Long> added) {
    if (!isKeyed(entry)) {
      return false;
    }
    long digest = Ids.digest(entry.bytes());
    Long known = digests.get(entry.uuid());
    known = known != null ? known : added.putIfAbsent(entry.uuid(), digest);
    if (known != null && known != digest) {
      throw new ConflictException(
          "the idempotency key was used on topic "
              + Limits.quote(entry.topic())
              + " with another body, by message "
              + entry.id()
              + "; use a new key for a new message");
    }
    return known != null;
  }

  /** A publish is stored whole, so one entry that no other publish can have stored settles it. */
  private boolean wasStored(Submission submission) throws SQLException {
    for (Entry entry : submission.entries) {
      if (!isKeyed(entry)) {
        return LogTable.find(sql, entry.uuid()).values().stream()
            .anyMatch(
                found -> found.routing().equals(entry.routing()) && found.due() == entry.due());
      }
    }
    return false;
  }

  private static boolean isKeyed(Entry entry) {
    return Ids.isDerived(entry.uuid()) && !entry.isCopy();
  }

  private static void collectKeyed(List<Entry> entries, List<UUID> ids) {
    for (Entry entry : entries) {
      if (isKeyed(entry)) {
        ids.add(entry.uuid());
      }
    }
  }
}
