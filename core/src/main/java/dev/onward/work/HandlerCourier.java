package dev.onward.work;

import static java.util.Objects.requireNonNull;

import dev.onward.Handler;
import dev.onward.Mode;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.model.Definition;
import dev.onward.model.Errors;
import dev.onward.shared.Context;
import dev.onward.transaction.Scopes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Delivers to a Java handler. A batch that throws is split until the bad message stands alone. */
public final class HandlerCourier implements Courier {
  private final Context context;
  private final Subscription subscription;
  private final Subscription.Code code;
  private final Invoker invoker;
  private final @Nullable ExactlyOnce exactlyOnce;

  /** The token is that of the lease that its items are in. */
  public HandlerCourier(
      Context context, Scopes scopes, Definition definition, Subscription.Code code, long token) {
    this.context = context;
    subscription = definition.subscription();
    this.code = code;
    invoker = new Invoker(context, requireNonNull(code.handler()));
    exactlyOnce =
        isTransactional(code)
            ? new ExactlyOnce(context, scopes, invoker, definition, token, code)
            : null;
  }

  public static boolean isTransactional(Subscription.Code code) {
    return code.transactional() || isInline(code);
  }

  static boolean isInline(Subscription.Code code) {
    return code.mode() == Mode.INLINE_JOINED || code.mode() == Mode.INLINE_NEW_TRANSACTION;
  }

  @Override
  public CompletableFuture<List<@Nullable Outcome>> deliver(List<Item> items) {
    return CompletableFuture.completedFuture(run(items));
  }

  @Override
  public Handler handler() {
    return invoker.handler;
  }

  private List<@Nullable Outcome> run(List<Item> items) {
    if (items.getFirst().aborted) {
      return Collections.nCopies(items.size(), null);
    }
    try {
      return Collections.unmodifiableList(
          invoker.around(
              items,
              () -> exactlyOnce == null ? invoker.call(items, null) : exactlyOnce.run(items)));
    } catch (Throwable thrown) {
      Outcome outcome =
          thrown instanceof Invoker.Undecodable
              ? Outcome.park(String.valueOf(thrown.getMessage()))
              : Errors.classify(thrown, code);
      boolean whole =
          items.size() == 1
              || outcome.kind() == Outcome.Kind.UNAVAILABLE
              || thrown instanceof InterruptedException;
      if (whole && !items.getFirst().aborted) {
        context
            .failureLog()
            .record(subscription, outcome.detail().orElse(""), thrown, context.now());
      }
      return whole ? Collections.nCopies(items.size(), outcome) : split(items);
    }
  }

  private List<@Nullable Outcome> split(List<Item> items) {
    int half = items.size() / 2;
    List<@Nullable Outcome> outcomes = new ArrayList<>(run(items.subList(0, half)));
    Set<String> stopped = new HashSet<>();
    for (int i = 0; i < half; i++) {
      Outcome outcome = outcomes.get(i);
      String key = items.get(i).order;
      if (key != null && (outcome == null || outcome.kind() != Outcome.Kind.DONE)) {
        stopped.add(key);
      }
    }
    List<Item> second = items.subList(half, items.size());
    List<Item> free = second.stream().filter(item -> !stopped.contains(item.order)).toList();
    List<@Nullable Outcome> rest = free.isEmpty() ? List.of() : run(free);
    int next = 0;
    for (Item item : second) {
      outcomes.add(stopped.contains(item.order) ? null : rest.get(next++));
    }
    return outcomes;
  }
}
