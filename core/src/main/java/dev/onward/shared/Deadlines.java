package dev.onward.shared;

import dev.onward.model.Times;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/** Actions that run at a time of the node's clock, such as the end of a long poll. */
public final class Deadlines {
  private record Key(long time, long order) {}

  private final ConcurrentSkipListMap<Key, Runnable> actions =
      new ConcurrentSkipListMap<>(
          Comparator.comparingLong(Key::time).thenComparingLong(Key::order));
  private final AtomicLong order = new AtomicLong();
  private final Alarm alarm;

  public Deadlines(Alarm alarm) {
    this.alarm = alarm;
  }

  /** Runs the action at this time, unless the future has completed. */
  @SuppressWarnings("FutureReturnValueIgnored") // Removing an entry cannot fail.
  public void unlessDone(CompletableFuture<?> future, long time, Runnable action) {
    Key key = new Key(time, order.incrementAndGet());
    actions.put(key, action);
    future.whenComplete((value, failure) -> actions.remove(key));
    alarm.ringBy(time);
  }

  public long dueAt() {
    Map.Entry<Key, Runnable> first = actions.firstEntry();
    return first == null ? Times.NEVER : first.getKey().time();
  }

  /** Runs what is due, and returns whether anything was. */
  public boolean step(long now) {
    boolean ran = false;
    for (Key key : actions.headMap(new Key(now, Long.MAX_VALUE)).keySet()) {
      Runnable action = actions.remove(key);
      if (action != null) {
        action.run();
        ran = true;
      }
    }
    return ran;
  }
}
