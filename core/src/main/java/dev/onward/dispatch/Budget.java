package dev.onward.dispatch;

import dev.onward.model.Entry;

/** How much one round may still lease. */
final class Budget {
  /** Items, to fill the node's window. */
  int room;

  /** Items that could start at once. These may exceed the room, so a busy key cannot fill it. */
  int idle;

  /** Items that the rate limit, the breaker or a pull allow. */
  int allowance;

  long bytes;

  /** The most items that it could take. */
  int size() {
    return bytes > 0 ? Math.max(0, Math.min(allowance, Math.max(room, idle))) : 0;
  }

  /** Whether it can take an item that would wait behind another of its key. */
  boolean canQueue() {
    return size() > 0 && room > 0;
  }

  void spend(Entry entry, boolean queued) {
    room--;
    allowance--;
    idle -= queued ? 0 : 1;
    bytes -= entry.weight();
  }
}
