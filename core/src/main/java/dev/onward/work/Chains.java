package dev.onward.work;

import static java.util.Objects.requireNonNull;

import dev.onward.model.Definition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The items that wait to start, in order. An item with a key is runnable only when no earlier one
 * of that key is runnable or running. Not thread-safe.
 */
final class Chains {
  private final Deque<Item> runnable = new ArrayDeque<>();

  /** For each key that has an item runnable or running, the items behind that one. */
  private final Map<String, Deque<Item>> behind = new HashMap<>();

  private final Consumer<Item> handBack;

  /** Keys whose items must go back unrun, until the store has what stopped them. */
  private final Set<String> stopped = new HashSet<>();

  private final Set<String> beingStored = new HashSet<>();

  /** Keys whose last success is yet to be reported, and those whose report is yet to be stored. */
  private final List<String> succeeded = new ArrayList<>();

  private final List<String> beingSettled = new ArrayList<>();

  /** Keys of calls that timed out, and whose handlers have yet to return. */
  private final Set<String> overdue = new HashSet<>();

  private int size;

  Chains(Consumer<Item> handBack) {
    this.handBack = handBack;
  }

  void add(Item item) {
    String key = item.order;
    if (key != null
        && (stopped.contains(key) || beingStored.contains(key) || overdue.contains(key))) {
      stopped.add(key);
      handBack.accept(item);
      return;
    }
    size++;
    Deque<Item> chain = key == null ? null : behind.get(key);
    if (chain != null) {
      chain.add(item);
      return;
    }
    if (key != null) {
      behind.put(key, new ArrayDeque<>(2));
    }
    runnable.add(item);
  }

  int size() {
    return size;
  }

  int runnable() {
    return runnable.size();
  }

  @Nullable Item first() {
    return runnable.peek();
  }

  /**
   * Takes the items of one call, and sends back any that is disowned or has expired. If runs are
   * allowed, it may take several of one key, in order.
   */
  List<Item> take(int max, boolean runs, Definition definition, long now) {
    List<Item> items = new ArrayList<>(Math.min(max, size));
    while (items.size() < max && !runnable.isEmpty()) {
      if (runnable.getFirst().orphan || runnable.getFirst().task.expiresAt(definition) <= now) {
        skipFirst();
      } else {
        items.add(takeFirst());
      }
    }
    for (int i = 0; runs && i < items.size() && items.size() < max; i++) {
      Item next = takeBehind(items.get(i), definition, now);
      if (next != null) {
        items.add(next);
      }
    }
    return items;
  }

  /**
   * Stops each key of a call that failed. One that succeeded goes on once that is settled, so that
   * a crash never repeats a message after a later one of its key. A handler's own transaction is
   * such a settlement; any other success waits for {@link #stored}.
   */
  void ended(List<Finished> results) {
    Map<String, Boolean> keys = new LinkedHashMap<>();
    for (Finished result : results) {
      String key = result.item().order;
      if (key != null) {
        keys.put(key, result.freesKey() && result.item().transaction == null);
        if (!result.freesKey()) {
          stop(key);
        } else if (result.item().committed) {
          requireNonNull(behind.get(key)).stream()
              .findFirst()
              .ifPresent(next ->
                  next.predecessor =
                      new Item.Predecessor(result.item().task.position(), result.item().serverId));
        }
      }
    }
    keys.forEach((key, waits) -> {
      if (waits) {
        succeeded.add(key);
      } else {
        release(key);
      }
    });
  }

  /** Holds the keys of a call that has timed out, until {@link #releaseOverdue}. */
  void holdOverdue(List<Item> items) {
    items.stream().map(item -> item.order).filter(Objects::nonNull).forEach(overdue::add);
  }

  /** Returns whether it held any of their keys. */
  boolean releaseOverdue(List<Item> items) {
    return overdue.removeIf(key -> items.stream().anyMatch(item -> key.equals(item.order)));
  }

  /** How many keys wait for their last success to be stored. */
  int settling() {
    return succeeded.size() + beingSettled.size();
  }

  private Item takeFirst() {
    size--;
    return runnable.remove();
  }

  /** Takes the next item of a key that is in a call, if it may start now. */
  private @Nullable Item takeBehind(Item item, Definition definition, long now) {
    Deque<Item> chain = item.order == null ? null : behind.get(item.order);
    Item next = chain == null ? null : chain.peek();
    if (chain == null || next == null || next.orphan || next.task.expiresAt(definition) <= now) {

      return null;
    }
    size--;
    return chain.remove();
  }

  /** Sends back every item behind this key's running one. */
  void stop(String key) {
    stopped.add(key);
    Deque<Item> chain = behind.getOrDefault(key, new ArrayDeque<>());
    size -= chain.size();
    chain.forEach(handBack);
    chain.clear();
  }

  /** Lets the next item of a key run, now that its call has ended. */
  private void release(String key) {
    Deque<Item> chain = behind.get(key);
    if (chain == null || chain.isEmpty()) {
      behind.remove(key);
    } else {
      runnable.add(chain.remove());
    }
  }

  /** Sends back the first runnable item, and all behind it. */
  private void skipFirst() {
    Item item = takeFirst();
    handBack.accept(item);
    if (item.order != null) {
      stop(item.order);
      release(item.order);
    }
  }

  /** An item that its lease has lost earns no slot, so it must not wait for one to be skipped. */
  void skipOrphans() {
    while (!runnable.isEmpty() && runnable.element().orphan) {
      skipFirst();
    }
  }

  void withdrawAll() {
    while (!runnable.isEmpty()) {
      skipFirst();
    }
    behind.keySet().stream()
        .filter(key -> !requireNonNull(behind.get(key)).isEmpty())
        .toList()
        .forEach(this::stop);
  }

  Stream<Item> items() {
    return Stream.concat(runnable.stream(), behind.values().stream().flatMap(Deque::stream));
  }

  /** The keys that it holds. Those stopped so far are about to be stored. */
  Set<String> report() {
    beingStored.addAll(stopped);
    stopped.clear();
    for (String key : succeeded) {
      if (requireNonNull(behind.get(key)).isEmpty()) {
        behind.remove(key);
      } else {
        beingSettled.add(key);
      }
    }
    succeeded.clear();
    Set<String> keys = new LinkedHashSet<>(behind.keySet());
    keys.addAll(overdue);
    return keys;
  }

  void stored() {
    beingStored.clear();
    beingSettled.forEach(this::release);
    beingSettled.clear();
  }
}
