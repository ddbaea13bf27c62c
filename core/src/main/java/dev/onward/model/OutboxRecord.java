package dev.onward.model;

import dev.onward.Limits;
import dev.onward.Outcome;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What Onward writes to the outbox, so that it commits or rolls back with a caller's transaction.
 */
public sealed interface OutboxRecord {
  /** Publishes one message. */
  record Publish(Entry entry) implements OutboxRecord {}

  /** Every other record. It is applied in outbox order, after the caller's commit. */
  sealed interface Command extends OutboxRecord {
    /** The message that it is about, by which later calls find it. */
    @Nullable UUID messageId();

    default byte[] encode() {
      Encoder out = new Encoder(64);
      switch (this) {
        case Cancel(UUID messageId, String actor) -> out.text("cancel").id(messageId).text(actor);
        case Settle(_, Receipts.Receipt receipt, Outcome outcome) ->
            OutcomeCodec.write(
                out.text("settle")
                    .number(receipt.subscriptionId())
                    .number(receipt.position())
                    .number(receipt.mark()),
                outcome);
        case Scatter(Entry result, List<Entry> parts, long deadline) ->
            out.text("scatter")
                .bytes(Entries.encode(result))
                .bytes(Entries.encode(parts))
                .number(deadline);
      }
      return out.toBytes();
    }

    static Command decode(byte[] bytes) {
      Decoder in = new Decoder(bytes);
      String type = in.text();
      return switch (type) {
        case "cancel" -> new Cancel(in.id(), in.text());
        case "settle" ->
            new Settle(
                null,
                new Receipts.Receipt(in.integer(), in.number(), in.integer()),
                OutcomeCodec.read(in));
        case "scatter" ->
            new Scatter(Entries.decodeOne(in.bytes()), Entries.decode(in.bytes()), in.number());
        default ->
            throw new IllegalArgumentException("unknown outbox command " + Limits.quote(type));
      };
    }
  }

  /** Cancels a message's deliveries. */
  record Cancel(UUID messageId, String actor) implements Command {}

  /** Settles a pulled or deferred delivery. */
  record Settle(@Nullable UUID messageId, Receipts.Receipt receipt, Outcome outcome)
      implements Command {}

  /** Publishes a group's parts, and its result when they have finished or at the deadline. */
  record Scatter(Entry result, List<Entry> parts, long deadline) implements Command {
    @Override
    public UUID messageId() {
      return result.uuid();
    }
  }

  /** The messages that it publishes. */
  default List<Entry> getEntries() {
    return switch (this) {
      case Publish publish -> List.of(publish.entry());
      case Scatter scatter -> scatter.parts();
      case Cancel _, Settle _ -> List.of();
    };
  }

  static List<OutboxRecord> publishAll(List<Entry> entries) {
    return entries.stream().<OutboxRecord>map(Publish::new).toList();
  }
}
