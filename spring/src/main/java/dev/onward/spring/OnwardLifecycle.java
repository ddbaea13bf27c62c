package dev.onward.spring;

import dev.onward.Onward;
import dev.onward.Subscription;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;

/**
 * Gives the node its handlers once every bean is ready, and closes it before any is destroyed. The
 * node itself starts earlier, so that beans can publish while they are being made.
 */
final class OnwardLifecycle implements SmartLifecycle {
  // Web servers, broker listeners, schedulers and task executors all publish, so they start after
  // this phase and stop before it. Clients that handlers use, such as Redis's, are at 0 or below.
  private static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1024;

  private final Onward onward;
  private final Supplier<List<Subscription>> subscriptions;
  private volatile boolean running;
  private volatile boolean closed;

  OnwardLifecycle(Onward onward, Supplier<List<Subscription>> subscriptions) {
    this.onward = onward;
    this.subscriptions = subscriptions;
  }

  @Override
  public void start() {
    if (closed) {
      if (!(onward instanceof RestartableNode.Control control)) {
        throw new IllegalStateException(
            "a custom Onward bean cannot start again after a stop; create a new application"
                + " context");
      }
      control.restart();
      closed = false;
    }
    onward
        .subscriptions()
        .putAllSinceStart(subscriptions.get().stream().map(Outages::countAsUnavailable).toList());
    running = true;
  }

  @Override
  public void stop() {
    closed = true;
    running = false;
    onward.close();
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** Spring's tests pause a cached context, whose node must then leave the store to the others. */
  @Override
  public boolean isPauseable() {
    return onward instanceof RestartableNode.Control;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }
}
