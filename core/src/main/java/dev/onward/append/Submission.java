package dev.onward.append;

import dev.onward.Published;
import dev.onward.UnavailableException;
import dev.onward.model.Entry;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Entries that are to be stored together or not at all. */
public final class Submission {
  public final List<Entry> entries;
  public final CompletableFuture<List<Published>> future = new CompletableFuture<>();
  final @Nullable Gathering gathering;
  final @Nullable ProducerState producer;
  final long threadId = Thread.currentThread().threadId();
  final long weight;
  final boolean waitsForOutbox;

  /** Whether a commit that held it may have taken effect. */
  boolean inDoubt;

  /** The log's head at its first try that may have taken effect. */
  long triedAt;

  int failures;

  /** Once it has been postponed, the last outbox row that it must not overtake. */
  OptionalLong outboxHighWaterMark = OptionalLong.empty();

  /** The result that is to be published when the entries, its parts, have finished. */
  public record Gathering(Entry result, long deadline) {}

  /** The producer that publishes the entries, and the checkpoints that commit with them. */
  public record ProducerState(String name, Map<String, String> checkpoints) {}

  public Submission(List<Entry> entries, @Nullable Gathering gathering) {
    this(entries, gathering, null, false);
  }

  public static Submission ofProducer(List<Entry> entries, ProducerState producer) {
    return new Submission(entries, null, producer, false);
  }

  /** Stores nothing, and completes once the outbox rows that are committed now are in the log. */
  public static Submission barrier() {
    return new Submission(List.of(), null, null, true);
  }

  private Submission(
      List<Entry> entries,
      @Nullable Gathering gathering,
      @Nullable ProducerState producer,
      boolean behindOutbox) {
    this.producer = producer;
    this.entries = entries;
    this.gathering = gathering;
    long sum = 0;
    boolean anyKey = behindOutbox;
    for (Entry entry : entries) {
      sum += entry.weight();
      anyKey |= entry.orderingKey() != null;
    }
    weight = sum;
    waitsForOutbox = anyKey;
  }

  void refuse(Throwable failure) {
    String result =
        inDoubt
            ? "; the publish may have been stored, so repeat it with an idempotency key"
            : "; nothing was stored";
    future.completeExceptionally(new UnavailableException(failure.getMessage() + result, failure));
  }
}
