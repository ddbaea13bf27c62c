package dev.onward.dispatch;

import dev.onward.Subscription;
import dev.onward.shared.Context;
import dev.onward.work.HandlerCourier;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How many calls this node runs at once for each subscription. Used by the rounds' thread. */
public final class Workers {
  /** Each holds a connection, and the usual pool has ten. */
  private static final int TRANSACTIONAL = 8;

  private final Context context;
  private final Set<Lane> transactional = new HashSet<>();

  Workers(Context context) {
    this.context = context;
  }

  /** The most for a subscription with this code, while no other is busy. */
  public static int alone(Context context, Subscription.@Nullable Code code) {
    int workers = context.settings().workers();
    if (!isTransactional(code)) {
      return workers;
    }
    return context.database().hasOneWriter()
        ? 1
        : workers == Integer.MAX_VALUE ? TRANSACTIONAL : workers;
  }

  /** The most for a lane now, given the lanes that have a round in this transaction. */
  int of(Lane lane, Set<Long> involved) {
    int workers = alone(context, lane.code);
    if (!isTransactional(lane.code) || context.settings().workers() != Integer.MAX_VALUE) {
      return workers;
    }
    // They draw on one pool, so the busy ones share the default between them.
    transactional.removeIf(other -> other.queue.held() == 0 && !involved.contains(other.id));
    transactional.add(lane);
    return Math.max(1, workers / transactional.size());
  }

  private static boolean isTransactional(Subscription.@Nullable Code code) {
    return code != null && HandlerCourier.isTransactional(code);
  }
}
