package dev.onward.work;

import dev.onward.Attempt;
import dev.onward.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * An item that has left its queue: with an outcome and the record of its attempt, or else unrun.
 */
public record Finished(Item item, @Nullable Outcome outcome, @Nullable Attempt attempt) {
  static Finished unrun(Item item) {
    return new Finished(item, null, null);
  }

  /** Whether the next item of its key may run. */
  public boolean freesKey() {
    return outcome != null && outcome.kind() == Outcome.Kind.DONE && !item.orphan;
  }

  /** Whether nothing waits for the store to hear of it: no retry, reply or held row. */
  boolean canLinger() {
    return freesKey()
        && item.task.entry().reply().to() == null
        && (item.order == null || !item.task.stored());
  }
}
