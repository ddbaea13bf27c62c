package dev.onward.testkit;

import static java.util.Objects.requireNonNull;

import dev.onward.Delivery;
import dev.onward.Extension;
import dev.onward.Onward;
import dev.onward.Outcome;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Calls a handler a second time wherever production might. */
final class Repeater implements Extension {
  private @Nullable Onward node;
  private boolean on;
  // An inline handler runs outside a step, or inside another handler, and is never repeated.
  private boolean calledByTheEngine;

  @Override
  public void started(Onward onward) {
    node = onward;
  }

  void turnOn() {
    on = true;
  }

  boolean during(BooleanSupplier step) {
    calledByTheEngine = true;
    try {
      return step.getAsBoolean();
    } finally {
      calledByTheEngine = false;
    }
  }

  @Override
  public List<Outcome> handling(List<Delivery> deliveries, Callable<List<Outcome>> handler)
      throws Exception {
    if (!on || !calledByTheEngine || !isDurable(deliveries.get(0))) {
      return handler.call();
    }
    calledByTheEngine = false;
    try {
      List<Outcome> first = handler.call();
      return first.stream().allMatch(outcome -> outcome.kind() == Outcome.Kind.DONE)
          ? handler.call()
          : first;
    } finally {
      calledByTheEngine = true;
    }
  }

  /** A crash loses a delivery that is only in memory, and so never repeats it. */
  private boolean isDurable(Delivery delivery) {
    return requireNonNull(node).messages().status(delivery.id()).stream()
        .flatMap(status -> status.deliveries().stream())
        .anyMatch(stored ->
            stored.subscription().equals(delivery.subscription()) && !stored.state().isFinal());
  }
}
