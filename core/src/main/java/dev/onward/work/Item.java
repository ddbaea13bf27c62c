package dev.onward.work;

import dev.onward.Delivery;
import dev.onward.Transaction;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.Receipts;
import dev.onward.model.Task;
import dev.onward.transaction.OpenTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A delivery on its way to a target, for one attempt. */
public final class Item implements Delivery {
  /** The position of a delivery that is in memory or inline, and so has none. */
  public static final long UNSTORED = -1;

  /** A delivery whose handler committed on this server. */
  record Predecessor(long position, long serverId) {}

  public final Task task;

  /** The key whose order it keeps, if any. */
  public final @Nullable String order;

  /** When it was queued. */
  final long queuedAt;

  private final Entry entry;
  private final Definition definition;
  private final Receipts receipts;

  /** Whether its lease no longer holds it, so that what comes of it counts for nothing. */
  volatile boolean orphan;

  /** Whether its call has timed out or been abandoned, so that no handler may be given it again. */
  volatile boolean aborted;

  /** Whether its handler's transaction committed, so that the store must have its marker. */
  volatile boolean committed;

  /** The id of the database server that its handler's transaction ran on. */
  volatile long serverId;

  /** The delivery before it in its key, if that one's marker is its only settlement. */
  volatile @Nullable Predecessor predecessor;

  volatile @Nullable OpenTransaction transaction;

  public Item(Task task, Definition definition, Receipts receipts, long queuedAt) {
    this.task = task;
    this.entry = task.entry();
    this.definition = definition;
    this.receipts = receipts;
    this.queuedAt = queuedAt;
    order = definition.orderOf(entry);
  }

  public boolean isOrphan() {
    return orphan;
  }

  public boolean isCommitted() {
    return committed;
  }

  public void disown() {
    orphan = true;
  }

  @Override
  public String subscription() {
    return definition.name();
  }

  @Override
  public int attempt() {
    // A pull counts its attempt as it hands the delivery out.
    return task.tries().attempts() + (definition.subscription().isPull() ? 0 : 1);
  }

  @Override
  public String idempotencyKey() {
    return entry.id() + entry.routing().keySuffix();
  }

  @Override
  public String receipt() {
    if (task.position() == UNSTORED) {
      throw new IllegalStateException("only a durable delivery has a receipt");
    }
    return receipts.seal(
        Receipts.Receipt.of((int) definition.id(), task, definition.subscription().isPull()));
  }

  @Override
  public Transaction transaction() {
    Transaction open = transaction;
    if (open == null) {
      throw new IllegalStateException(
          definition.subscription() + " has no transaction; make it transactional()");
    }
    return open;
  }

  @Override
  public String id() {
    return entry.id();
  }

  @Override
  public String topic() {
    return entry.topic();
  }

  @Override
  public byte[] body() {
    return entry.body();
  }

  @Override
  public int size() {
    return entry.size();
  }

  @Override
  public Optional<String> contentType() {
    return entry.contentType();
  }

  @Override
  public Map<String, String> headers() {
    return entry.headers();
  }

  @Override
  public Optional<String> key() {
    return entry.key();
  }

  @Override
  public Instant publishedAt() {
    return entry.publishedAt();
  }

  @Override
  public Instant dueAt() {
    return entry.dueAt();
  }

  @Override
  public Optional<Duration> ttl() {
    return entry.ttl();
  }

  @Override
  public Optional<String> replyTo() {
    return entry.replyTo();
  }

  @Override
  public Optional<String> correlationId() {
    return entry.correlationId();
  }

  @Override
  public boolean failedReply() {
    return entry.failedReply();
  }

  @Override
  public String toString() {
    return entry + " for " + definition.subscription();
  }
}
