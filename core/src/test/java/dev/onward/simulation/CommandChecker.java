package dev.onward.simulation;

import dev.onward.State;
import dev.onward.model.Task;
import dev.onward.model.Tries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks the effects of cancels, settlements, extensions and replays on one subscription. */
final class CommandChecker {
  /** The error text of a settlement whose transaction rolls back. */
  static final String ROLLED_BACK_ERROR = "rolled back";

  private final Account account;

  /** The deliveries that an applied cancel covers, with the nodes that have since started one. */
  private final Map<Long, Set<Host>> cancelled = new HashMap<>();

  /** Checks of commands that have committed to the outbox, which run once that is empty. */
  private final List<Runnable> outboxChecks = new ArrayList<>();

  /** For the attempts that were extended, the earliest time at which their wait may end. */
  private final Map<Long, Long> extendedUntil = new HashMap<>();

  private final Map<Long, Integer> startCounts = new HashMap<>();
  private final List<Long> replayHeads = new ArrayList<>();

  CommandChecker(Account account) {
    this.account = account;
  }

  void copyCancels(CommandChecker source) {
    source.cancelled.keySet().forEach(position -> cancelled.put(position, new HashSet<>()));
  }

  /** Call it before a cancel, and run its result once that cancel has been applied. */
  Runnable prepareCancel(String messageId) {
    long copiesBefore = account.routed.isEmpty() ? 0 : account.routed.lastKey() + 1;
    Map<Long, Long> parkedRowIds = new HashMap<>(account.parkedRowIds);
    List<Long> parked = account.parked;
    return () ->
        account.routed.forEach((position, entry) -> {
          boolean wasParked =
              parked.contains(position)
                  || !Objects.equals(
                      account.parkedRowIds.get(position), parkedRowIds.get(position));
          if (entry.id().equals(messageId)
              && (!entry.isCopy() || position < copiesBefore)
              && !wasParked) {
            cancelled.putIfAbsent(position, new HashSet<>());
          }
        });
  }

  /** Call it before a final settlement, and run its result once that has been applied. */
  Runnable prepareSettlement(long position) {
    Task before = account.pending.get(position);
    return () -> {
      Task after = account.pending.get(position);
      account.require(
          before == null
              || after == null
              || !after.awaitsAnswer()
              || !after.tries().equals(before.tries()),
          () -> "the committed settlement of " + position + " had no effect");
    };
  }

  /** Call it before an extension, and run its result once that has been applied. */
  Runnable prepareExtension(long position, long until) {
    Integer startCount = startCounts.get(position);
    return () -> {
      if (startCount.equals(startCounts.get(position))) {
        extendedUntil.put(position, until);
      }
    };
  }

  void runAfterOutbox(Runnable check) {
    outboxChecks.add(check);
  }

  void onOutboxEmpty() {
    outboxChecks.forEach(Runnable::run);
    outboxChecks.clear();
  }

  /** Runs a replay that starts when the log's head is {@code head}. */
  void runReplay(long head, Runnable replay) {
    replayHeads.add(head);
    try {
      replay.run();
    } finally {
      replayHeads.removeLast();
    }
  }

  /** A node can start a cancelled delivery once, if it had leased it before the cancel. */
  void checkStart(Host host, long position) {
    extendedUntil.remove(position);
    startCounts.merge(position, 1, Integer::sum);
    account.require(
        !cancelled.containsKey(position) || cancelled.get(position).add(host),
        () -> position + " starts a second time on " + host + " after its cancel");
  }

  /** Checks a delivery that has just been leased or parked. */
  void requireNotCancelled(long position, String transition) {
    account.require(
        !cancelled.containsKey(position),
        () -> position + " is " + transition + " after its cancel");
  }

  /** Checks a pending row. {@code previous} is its version at the last check, or null. */
  void checkPendingRow(Task task, Task previous) {
    long position = task.position();
    if (!task.awaitsAnswer()) {
      if (!task.leased()) {
        extendedUntil.remove(position);
        requireNotCancelled(position, String.valueOf(task.state()));
      }
      return;
    }
    Tries previousTries = previous == null ? Tries.NONE : previous.tries();
    if (account.plan.kind() == Plan.Kind.PULL
        && task.tries().attempts() > previousTries.attempts()) {
      requireNotCancelled(position, "pulled");
    }
    Long until = extendedUntil.get(position);
    account.require(
        until == null || task.due() >= until,
        () ->
            "the extension of %d is lost: due=%d, expected=%d"
                .formatted(position, task.due(), until));
  }

  /**
   * Checks a replay's copy against its message's original delivery, if that preceded the replay.
   */
  void checkCopy(long copyPosition) {
    String messageId = account.routed.get(copyPosition).id();
    long head = replayHeads.isEmpty() ? 0 : replayHeads.getFirst();
    account
        .routed
        .headMap(head)
        .forEach((position, entry) -> {
          if (entry.id().equals(messageId) && !entry.isCopy()) {
            State state = account.ended.get(position);
            boolean unfinished = state == null && !account.parkedRowIds.containsKey(position);
            account.require(
                !unfinished && state != State.CANCELLED,
                () ->
                    "%d is a replay of %d, which is %s"
                        .formatted(copyPosition, position, unfinished ? "unfinished" : state));
          }
        });
  }
}
