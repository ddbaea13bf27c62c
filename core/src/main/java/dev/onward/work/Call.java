package dev.onward.work;

import dev.onward.Outcome;
import dev.onward.model.Tries;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call of a target, with one item or a batch. Its queue's lock guards it. */
final class Call {
  final RunQueue.Setup setup;
  final List<Item> items;
  long start;

  /** The worker, while it is inside the courier. */
  @Nullable Thread thread = Thread.currentThread();

  @Nullable CompletableFuture<?> future;

  Call(RunQueue.Setup setup, List<Item> items, long start) {
    this.setup = setup;
    this.items = items;
    this.start = start;
  }

  Duration timeout() {
    return setup.definition().subscription().timeout();
  }

  boolean isOverdue(long now) {
    return now - start >= timeout().toMillis();
  }

  /** Whether a handler is running whose effects no rollback can undo. */
  boolean isUnguarded() {
    return thread != null
        && setup.courier().handler() != null
        && items.stream().allMatch(item -> item.transaction == null);
  }

  /** What came of each item. One behind a failure of its own key counts as not run. */
  List<Finished> results(List<@Nullable Outcome> outcomes, long now) {
    List<Finished> results = new ArrayList<>(items.size());
    Set<String> failedKeys = new HashSet<>();
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      Outcome outcome = failedKeys.contains(item.order) ? null : outcomes.get(i);
      results.add(
          outcome == null
              ? Finished.unrun(item)
              : new Finished(item, outcome, Tries.attempt(outcome, start, now)));
      if (item.order != null && !results.get(i).freesKey()) {
        failedKeys.add(item.order);
      }
    }
    return results;
  }
}
