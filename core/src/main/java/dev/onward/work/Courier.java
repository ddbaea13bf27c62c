package dev.onward.work;

import dev.onward.Handler;
import dev.onward.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Carries one subscription's deliveries to its target. */
public interface Courier {
  /**
   * Starts a call. Its future gives an outcome for each item, or null for one that was not run
   * because an earlier one of its key failed. It fails only by being cancelled.
   */
  CompletableFuture<List<@Nullable Outcome>> deliver(List<Item> items);

  /** The handler, which holds its thread for the whole call; null for a sender, which does not. */
  @Nullable Handler handler();

  /** Frees what it holds, once its calls have ended. */
  default void retire() {}
}
