package dev.onward.simulation;

import dev.onward.State;
import dev.onward.model.Batch;
import dev.onward.model.Entry;
import dev.onward.model.Lease;
import dev.onward.model.Progress;
import dev.onward.model.Task;
import dev.onward.model.Times;
import dev.onward.store.BacklogTable;
import dev.onward.store.HistoryTable;
import dev.onward.store.PendingTable;
import dev.onward.store.ProgressTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** One subscription's deliveries: each is in exactly one place, and is counted there. */
final class Account {
  final long id;
  final Plan plan;
  final NavigableMap<Long, Entry> routed = new TreeMap<>();
  final Map<Long, State> ended = new TreeMap<>();
  final CommandChecker commands = new CommandChecker(this);

  /** The id of the latest parked row of each position that has ever been parked. */
  final Map<Long, Long> parkedRowIds = new HashMap<>();

  Progress progress = new Progress();
  Map<Long, Task> pending = Map.of();
  List<Long> parked = List.of();
  List<Long> markers = List.of();

  private final Simulation world;
  private final long createdPosition;
  private final Map<Long, String> places = new TreeMap<>();
  private final List<Long> uncheckedCopies = new ArrayList<>();
  private Map<Long, Long> leaseTokens = Map.of();
  private List<Long> effects = List.of();
  private List<Long> version = List.of();

  Account(Simulation world, long id, Plan plan, long createdPosition) {
    this.world = world;
    this.id = id;
    this.plan = plan;
    this.createdPosition = createdPosition;
  }

  /** A copy of what the next check does not read again from the store. */
  Account copy() {
    Account copy = new Account(world, id, plan, createdPosition);
    copy.routed.putAll(routed);
    copy.ended.putAll(ended);
    copy.parkedRowIds.putAll(parkedRowIds);
    copy.commands.copyCancels(commands);
    copy.leaseTokens = leaseTokens;
    copy.pending = pending;
    return copy;
  }

  /** Expects a delivery of the message, if the subscription existed and has its topic. */
  void offerMessage(long position, Entry entry) {
    if (position >= createdPosition && plan.topics().contains(entry.topic())) {
      routed.put(position, entry);
    }
  }

  void addCopy(long position, Entry entry) {
    require(
        plan.topics().contains(entry.topic()),
        () -> position + " is a replay for another subscription, on topic " + entry.topic());
    routed.put(position, entry);
    uncheckedCopies.add(position);
  }

  void setParked(List<Books.Row> rows) {
    parked = rows.stream().map(Books.Row::position).toList();
    for (Books.Row row : rows) {
      if (!Objects.equals(parkedRowIds.put(row.position(), row.sortKey()), row.sortKey())) {
        commands.requireNotCancelled(row.position(), "parked");
      }
    }
  }

  void setEffects(List<Books.Row> rows) {
    effects = rows.stream().map(Books.Row::position).toList();
    for (Books.Row row : rows) {
      Entry entry = routed.get(row.position());
      require(
          entry != null && entry.text().equals(row.value()),
          () -> "the effect of " + row.position() + " is that of message " + row.value());
    }
  }

  boolean isDrained() {
    return ended.size() == routed.size() && progress.leases.isEmpty();
  }

  /** Whether it kills each process that runs it. Whoever retries it once parked has cured it. */
  boolean isPoison(long position) {
    return position == plan.poison() && !parkedRowIds.containsKey(position);
  }

  /** The earlier positions of this one's key that still hold it. */
  List<Long> holders(long position) {
    Optional<String> key = routed.get(position).key();
    return !plan.ordered() || key.isEmpty()
        ? List.of()
        : routed.headMap(position).keySet().stream()
            .filter(earlier -> routed.get(earlier).key().equals(key) && !ended.containsKey(earlier))
            .filter(earlier -> plan.parkedHoldsKey() || !parkedRowIds.containsKey(earlier))
            .toList();
  }

  void check(Sql sql, ProgressTable.Survey survey) throws SQLException {
    progress = survey.progress();
    require(
        !CommandChecker.ROLLED_BACK_ERROR.equals(progress.lastError),
        () -> "a settlement that rolled back was applied");
    List<Long> seen = List.of(progress.version, (long) routed.size());
    if (!seen.equals(version)) {
      version = seen;
      checkPlaces(sql, survey);
      world.note("  " + this);
    }
    uncheckedCopies.forEach(commands::checkCopy);
    uncheckedCopies.clear();
    require(
        new HashSet<>(effects).size() == effects.size(),
        () -> "an effect is doubled in " + effects);
    for (int i = 0; i < effects.size(); i++) {
      List<Long> before = effects.subList(0, i);
      long position = effects.get(i);
      require(
          ended.containsKey(position) || before.containsAll(holders(position)),
          () -> "the effect of " + position + " is out of order in " + effects);
    }
  }

  /** What must hold once everything has drained. */
  void checkEnd(Sql sql) throws SQLException {
    for (long position : routed.keySet()) {
      State state = ended.get(position);
      require(
          endings(sql, position).equals(List.of(state)),
          () -> position + " did not end exactly once");
      require(
          !plan.transactional() || effects.contains(position) == (state == State.DELIVERED),
          () -> position + " is " + state + ", with effects " + effects);
    }
    require(markers.isEmpty(), () -> "markers are left: " + markers);
  }

  private void checkPlaces(Sql sql, ProgressTable.Survey survey) throws SQLException {
    places.clear();
    Map<State, Long> counts = new EnumMap<>(State.class);
    BiConsumer<Long, State> count = (position, state) -> counts.merge(state, 1L, Long::sum);
    for (Batch batch : BacklogTable.oldest(sql, id, progress.cursor, 1_000)) {
      LongStream.of(batch.positionsFrom(progress.cursor))
          .forEach(position -> place(position, "backlog"));
    }
    require(
        places.size() == survey.backlog(), () -> "the backlog is counted as " + survey.backlog());
    Map<Long, Long> previousTokens = leaseTokens;
    leaseTokens = new HashMap<>();
    for (Lease lease : progress.leases.values()) {
      lease.positions.stream()
          .forEach(position -> {
            place(position, "lease of " + world.owner(lease));
            count.accept(position, State.RUNNING);
            leaseTokens.put(position, lease.token);
            if (!Objects.equals(previousTokens.get(position), lease.token)) {
              commands.requireNotCancelled(position, "leased");
              world.failovers.recordLease(world.owner(lease), plan.name(), position);
            }
          });
    }
    Map<Long, Task> previousPending = pending;
    pending = new HashMap<>();
    for (Task task : PendingTable.at(sql, id, routed.keySet(), Long.MAX_VALUE)) {
      pending.put(task.position(), task);
      commands.checkPendingRow(task, previousPending.get(task.position()));
      if (task.leased()) {
        require(
            leaseTokens.containsKey(task.position()),
            () -> "no lease has the leased row " + task.position());
      } else {
        place(task.position(), task.state().toString());
        count.accept(task.position(), task.state());
      }
    }
    for (long position : parked) {
      place(position, "parked");
      count.accept(position, State.PARKED);
    }
    for (long position : routed.keySet()) {
      if (!places.containsKey(position) && !ended.containsKey(position)) {
        end(position, endings(sql, position));
      }
    }
    ended.forEach(count);
    for (State state : State.values()) {
      require(
          progress.count(state) == counts.getOrDefault(state, 0L),
          () -> state + " is counted as " + progress.count(state) + ", among " + counts);
    }
    require(
        plan.kind() != Plan.Kind.PULL || progress.count(State.RUNNING) <= plan.concurrency(),
        () -> "too many are handed out");
  }

  private void place(long position, String place) {
    String other = places.put(position, place);
    require(other == null, () -> position + " is in both " + other + " and " + place);
    require(
        routed.containsKey(position) && !ended.containsKey(position),
        () -> position + " has ended or was never routed");
  }

  private void end(long position, List<State> endings) {
    require(endings.size() == 1, () -> position + " is nowhere, and its endings are " + endings);
    State state = endings.get(0);
    boolean earned =
        switch (state) {
          case DELIVERED ->
              plan.transactional()
                  ? effects.contains(position)
                  : world.attempts.isAccepted(this, position);
          case CANCELLED -> world.books.cancelled.contains(routed.get(position).id());
          default ->
              state == State.DROPPED
                  && (plan.drops() || world.books.discardedSubscriptions.contains(plan.name()));
        };
    require(earned, () -> position + " is " + state + " without cause");
    ended.put(position, state);
  }

  private List<State> endings(Sql sql, long position) throws SQLException {
    return HistoryTable.at(sql, position).stream()
        .filter(ending -> ending.subscriptionId() == id)
        .map(HistoryTable.Ending::state)
        .toList();
  }

  void require(boolean holds, Supplier<String> otherwise) {
    world.require(holds, () -> otherwise.get() + ", in " + this);
  }

  @Override
  public String toString() {
    return plan.name()
        + " "
        + places
        + (progress.readyAt < Times.NEVER
            ? " ready at " + (progress.readyAt - Simulation.START)
            : "")
        + (progress.breaker.isOpen() ? " with its breaker open" : "");
  }
}
