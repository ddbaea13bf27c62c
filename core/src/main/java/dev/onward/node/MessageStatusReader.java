package dev.onward.node;

import static java.util.Objects.requireNonNull;

import dev.onward.Attempt;
import dev.onward.MessageStatus;
import dev.onward.State;
import dev.onward.dispatch.CancelProcessor;
import dev.onward.dispatch.DeliveryLocator;
import dev.onward.model.Definition;
import dev.onward.model.Entry;
import dev.onward.model.OutboxRecord;
import dev.onward.model.Task;
import dev.onward.store.LogTable;
import dev.onward.store.OutboxTable;
import dev.onward.store.ParkedTable;
import dev.onward.store.PendingTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what became of one message. */
record MessageStatusReader(Engine engine, Sql sql) {
  /** The status by the log and the deliveries' rows. */
  Optional<MessageStatus> readStored(UUID id) throws SQLException {
    DeliveryLocator found = new DeliveryLocator(engine.dispatcher, sql, id, engine.context.now());
    Map<String, MessageStatus.DeliveryStatus> deliveries = new TreeMap<>();
    for (DeliveryLocator.Location location : found.getLocations()) {
      Definition definition = engine.context.catalog().byId(location.subscriptionId());
      if (definition != null) {
        MessageStatus.DeliveryStatus earlier = deliveries.get(definition.name());
        List<Attempt> attempts =
            Stream.concat(
                    earlier == null ? Stream.empty() : earlier.attempts().stream(),
                    location.attempts().stream())
                .toList();
        Task task = location.task() == null || location.task().leased() ? null : location.task();
        deliveries.put(
            definition.name(),
            new MessageStatus.DeliveryStatus(
                definition.name(),
                location.state(),
                task != null && location.state() != State.WAITING
                    ? Instant.ofEpochMilli(task.due())
                    : null,
                task != null ? heldBy(sql, definition, task) : null,
                Objects.toString(location.parkedId(), null),
                attempts));
      }
    }
    return found
        .getMessage()
        .map(message -> new MessageStatus(message, List.copyOf(deliveries.values())));
  }

  /**
   * The status as it will be once the outbox is applied, for a caller that cannot wait for that
   * because it is in a transaction.
   */
  Optional<MessageStatus> readProjected(UUID id) throws SQLException {
    boolean cancelled = isCancelInOutbox(id);
    Optional<MessageStatus> status = readStored(id);
    if (status.isEmpty()) {
      status = OutboxTable.findEntry(sql, id).map(this::projectRouting);
    }
    // It may have left the outbox between the two reads.
    status = status.isPresent() ? status : readStored(id);
    return cancelled ? status.map(MessageStatusReader::projectCancel) : status;
  }

  boolean isCancelInOutbox(UUID id) throws SQLException {
    return OutboxTable.findCommands(sql, List.of(id)).stream()
        .anyMatch(OutboxRecord.Cancel.class::isInstance);
  }

  private MessageStatus projectRouting(Entry entry) {
    boolean scheduled = entry.due() > engine.context.now();
    return new MessageStatus(
        entry,
        engine.context.catalog().onTopic(entry.topic()).stream()
            .filter(definition ->
                definition.passes(entry.headers()) && !definition.hasTaken(entry, Long.MAX_VALUE))
            .map(Definition::name)
            .sorted()
            .map(name ->
                new MessageStatus.DeliveryStatus(
                    name,
                    scheduled ? State.SCHEDULED : State.WAITING,
                    scheduled ? entry.dueAt() : null,
                    null,
                    null,
                    List.of()))
            .toList());
  }

  private static MessageStatus projectCancel(MessageStatus status) {
    return new MessageStatus(
        status.message(),
        status.deliveries().stream()
            .map(delivery ->
                CancelProcessor.CANCELLABLE.contains(delivery.state())
                    ? new MessageStatus.DeliveryStatus(
                        delivery.subscription(),
                        State.CANCELLED,
                        null,
                        null,
                        null,
                        delivery.attempts())
                    : delivery)
            .toList());
  }

  /** The id of the first earlier message of its key that is pending, parked or leased. */
  private static @Nullable String heldBy(Sql sql, Definition definition, Task task)
      throws SQLException {
    String key = definition.orderOf(task.entry());
    if (key == null) {
      return null;
    }
    long id = definition.id();
    PendingTable.Front front = requireNonNull(PendingTable.fronts(sql, id, List.of(key)).get(key));
    if (definition.subscription().parkedHoldsKey()
        && front.parked() < Math.min(front.pending(), task.position())) {
      return ParkedTable.messageAt(sql, id, key, front.parked()).map(UUID::toString).orElse(null);
    }
    List<Long> leased =
        ProgressTable.read(sql, id).orElseThrow().leases.values().stream()
            .filter(lease -> lease.keys.contains(key))
            .flatMap(lease -> lease.positions.stream().boxed())
            .toList();
    NavigableMap<Long, Entry> earlier = LogTable.at(sql, leased);
    PendingTable.at(sql, id, List.of(front.pending()), 1)
        .forEach(first -> earlier.put(first.position(), first.entry()));
    return earlier.headMap(task.position()).values().stream()
        .filter(entry -> key.equals(entry.orderingKey()))
        .findFirst()
        .map(Entry::id)
        .orElse(null);
  }
}
