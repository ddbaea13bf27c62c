package dev.onward.model;

import dev.onward.State;
import org.jspecify.annotations.Nullable;

/**
 * A delivery that has left the backlog.
 *
 * @param stored whether it has a pending row
 * @param state the state that it is counted under; null while it is counted under none
 * @param leased whether it is in a node's lease
 * @param due when it may next start or, if it awaits an answer, when the wait ends
 */
public record Task(
    long position,
    Entry entry,
    boolean stored,
    @Nullable State state,
    boolean leased,
    long due,
    Tries tries) {

  /** A delivery straight from the backlog. */
  public static Task fresh(long position, Entry entry) {
    return new Task(position, entry, false, null, false, entry.due(), Tries.NONE);
  }

  public Task asLeased() {
    return new Task(position, entry, stored, State.RUNNING, true, due, tries);
  }

  public Task with(Tries changed) {
    return new Task(position, entry, stored, state, leased, due, changed);
  }

  /** Whether it was handed to a pull consumer or deferred, and its answer has not come. */
  public boolean awaitsAnswer() {
    return !leased && (state == State.RUNNING || state == State.AWAITING);
  }

  /** When its time to live ends under this subscription, or {@link Times#NEVER}. */
  public long expiresAt(Definition definition) {
    return definition.expiry(entry, Math.max(entry.due(), tries.retriedAt()));
  }
}
