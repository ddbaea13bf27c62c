package dev.onward.node;

import dev.onward.Limits;
import dev.onward.MessageStatus;
import dev.onward.Messages;
import dev.onward.NotFoundException;
import dev.onward.Page;
import dev.onward.StoredMessage;
import dev.onward.Topics;
import dev.onward.Transactions;
import dev.onward.append.Submission;
import dev.onward.dispatch.CancelProcessor;
import dev.onward.model.Chunk;
import dev.onward.model.Cursors;
import dev.onward.model.Entry;
import dev.onward.model.Ids;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Times;
import dev.onward.store.ActionTable;
import dev.onward.store.Database;
import dev.onward.store.LogTable;
import dev.onward.store.MetaTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.ParkedTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The {@link Messages} of a node. */
record NodeMessages(Engine engine, Audit audit) implements Messages {
  /** How far back a tail without a cursor looks, in messages' estimated bytes. */
  private static final long MAX_TAIL_SCAN_BYTES = 256 << 20;

  private static final long MAX_PAGE_BYTES = 4 << 20;

  @Override
  public Optional<MessageStatus> status(String id) {
    UUID uuid = Ids.parse(id).orElse(null);
    if (uuid == null) {
      return Optional.empty();
    }
    if (engine.scopes.current().isPresent()) {
      return engine.read(sql -> new MessageStatusReader(engine, sql).readProjected(uuid));
    }
    return readAfterOutbox(uuid, sql -> new MessageStatusReader(engine, sql).readStored(uuid));
  }

  @Override
  public int cancel(String id) {
    OutboxRecord.Cancel command =
        new OutboxRecord.Cancel(Ids.parse(id).orElseThrow(() -> unknown(id)), audit.actor());
    Transactions.Scope scope = engine.scopes.current().orElse(null);
    return scope == null ? cancelNow(command) : cancelAtCommit(scope, command);
  }

  @Override
  public Page<StoredMessage> tail(String pattern, int limit, @Nullable String after) {
    Topics.checkPattern("topic", pattern);
    Cursors.limit("limit", limit);
    Predicate<Entry> matches = entry -> !entry.isCopy() && Topics.matches(pattern, entry.topic());
    if (after == null) {
      return readLatest(matches, limit);
    }
    long from = Cursors.after(after, 0);
    return engine.read(sql -> {
      long next = Math.min(MetaTable.head(sql).position(), from);
      List<StoredMessage> found = new ArrayList<>();
      for (Chunk chunk : LogTable.after(sql, next)) {
        for (long position = Math.max(next, chunk.start());
            position < chunk.end() && found.size() < limit;
            next = ++position) {
          if (matches.test(chunk.at(position))) {
            found.add(chunk.at(position));
          }
        }
      }
      return new Page<>(found, Long.toString(next));
    });
  }

  private int cancelNow(OutboxRecord.Cancel command) {
    CancelProcessor processor = new CancelProcessor(engine.context, engine.dispatcher, command);
    while (true) {
      CancelProcessor.Locks locks =
          readAfterOutbox(command.messageId(), processor::findLocks)
              .orElseThrow(() -> unknown(command.messageId().toString()));
      OptionalInt count =
          engine.amend(
              locks.subscriptionIds(),
              locks.log(),
              (sql, ledgers) -> processor.apply(sql, ledgers, locks.log()));
      if (count.isPresent()) {
        if (locks.log()) {
          engine.context.signals().append();
        }
        return count.getAsInt();
      }
    }
  }

  /** Returns how many deliveries the cancel would reach if the transaction committed now. */
  private int cancelAtCommit(Transactions.Scope scope, OutboxRecord.Cancel command) {
    UUID id = command.messageId();
    long count =
        engine.read(sql -> {
          MessageStatusReader reader = new MessageStatusReader(engine, sql);
          MessageStatus status = reader.readProjected(id).orElseThrow(() -> unknown(id.toString()));
          if (!status.deliveries().isEmpty()) {
            return status.deliveries().stream()
                .filter(delivery -> CancelProcessor.CANCELLABLE.contains(delivery.state()))
                .count();
          }
          boolean unrouted =
              status.message() instanceof Entry entry
                  && entry.routing().taken().isEmpty()
                  && !reader.isCancelInOutbox(id)
                  && ActionTable.findCancelled(sql, List.of(id)).isEmpty()
                  && ParkedTable.ofMessage(sql, id).isEmpty();
          return unrouted ? 1L : 0L;
        });
    engine.publisher.write(scope, List.of(command));
    return (int) count;
  }

  /**
   * A message that a transaction has just committed, or a command on it, may still be in the
   * outbox. The outbox is then appended first.
   */
  private <T> Optional<T> readAfterOutbox(UUID id, Database.Work<Optional<T>> query) {
    Optional<T> found =
        engine.read(sql ->
            OutboxTable.findCommands(sql, List.of(id)).isEmpty()
                ? query.run(sql)
                : Optional.empty());
    if (found.isPresent()) {
      return found;
    }
    if (engine.read(OutboxTable::oldestAt) < Times.NEVER) {
      engine.store(Submission.barrier());
    }
    return engine.read(query);
  }

  /** The latest {@code limit} matches, and the cursor of the head. */
  private Page<StoredMessage> readLatest(Predicate<Entry> matches, int limit) {
    long head = engine.read(MetaTable::head).position();
    Deque<StoredMessage> found = new ArrayDeque<>();
    long scannedBytes = 0;
    long foundBytes = 0;
    for (long position = head;
        position > 0
            && found.size() < limit
            && scannedBytes < MAX_TAIL_SCAN_BYTES
            && foundBytes < MAX_PAGE_BYTES; ) {
      long end = position;
      List<Chunk> chunks = engine.read(sql -> LogTable.before(sql, end));
      position = chunks.isEmpty() ? 0 : chunks.getLast().start();
      for (Chunk chunk : chunks) {
        scannedBytes += chunk.weight();
        for (Entry entry : chunk.entries().reversed()) {
          if (found.size() < limit && matches.test(entry)) {
            found.addFirst(entry);
            foundBytes += entry.weight();
          }
        }
      }
    }
    return new Page<>(List.copyOf(found), Long.toString(head));
  }

  private static NotFoundException unknown(String id) {
    return new NotFoundException(
        "there is no message " + Limits.quote(id) + "; it may have been pruned");
  }
}
