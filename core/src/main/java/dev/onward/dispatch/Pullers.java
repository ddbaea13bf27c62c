package dev.onward.dispatch;

import static java.util.Objects.requireNonNull;

import dev.onward.Delivery;
import dev.onward.model.Times;
import dev.onward.work.Item;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** The long polls that wait on one subscription, in order of arrival. */
final class Pullers {
  private static final int MOST_IN_A_ROUND = 4_096;

  private final Set<Puller> waiting = new LinkedHashSet<>();
  private volatile boolean any;
  private boolean dismissed;

  /** One long poll. While a round has claimed it, only that round may end it. */
  static final class Puller {
    final CompletableFuture<List<Delivery>> future = new CompletableFuture<>();
    final String subscription;
    final int max;
    final long until;
    boolean claimed;

    Puller(String subscription, int max, long until) {
      this.subscription = subscription;
      this.max = max;
      this.until = until;
    }
  }

  boolean any() {
    return any;
  }

  synchronized void add(Puller puller) {
    waiting.add(puller);
    any = true;
  }

  /** Returns false if a round has claimed it. */
  synchronized boolean remove(Puller puller) {
    if (!puller.claimed) {
      waiting.remove(puller);
      any = !waiting.isEmpty();
    }
    return !puller.claimed;
  }

  /** Polls of another subscription that had this id before a failover end empty. */
  List<Puller> claim(String subscription) {
    if (!any) {
      return List.of();
    }
    Map<Boolean, List<Puller>> byMatch =
        claimOldest().stream()
            .collect(Collectors.partitioningBy(puller -> puller.subscription.equals(subscription)));
    serve(requireNonNull(byMatch.get(false)), List.of(), Times.NEVER);
    return requireNonNull(byMatch.get(true));
  }

  private synchronized List<Puller> claimOldest() {
    List<Puller> claimed = new ArrayList<>();
    int demand = 0;
    for (Iterator<Puller> each = waiting.iterator(); each.hasNext() && demand < MOST_IN_A_ROUND; ) {
      Puller puller = each.next();
      puller.claimed = true;
      claimed.add(puller);
      demand += puller.max;
    }
    return claimed;
  }

  /**
   * Shares the items out in order. A poll that gets none goes on waiting, unless its time is up.
   */
  void serve(List<Puller> claimed, List<Item> items, long now) {
    int next = 0;
    for (Puller puller : claimed) {
      List<Delivery> share =
          List.copyOf(items.subList(next, Math.min(items.size(), next + puller.max)));
      next += share.size();
      if (release(puller, !share.isEmpty() || puller.until <= now)) {
        puller.future.complete(share);
      }
    }
  }

  void fail(List<Puller> claimed, RuntimeException failure) {
    for (Puller puller : claimed) {
      release(puller, true);
      puller.future.completeExceptionally(failure);
    }
  }

  /** Ends every poll, empty. One that a round has claimed ends with what that round gives it. */
  void dismiss() {
    List<Puller> all;
    synchronized (this) {
      dismissed = true;
      all = List.copyOf(waiting);
    }
    for (Puller puller : all) {
      if (remove(puller)) {
        puller.future.complete(List.of());
      }
    }
  }

  private synchronized boolean release(Puller puller, boolean end) {
    puller.claimed = false;
    return (end || dismissed || puller.future.isDone()) && remove(puller);
  }
}
