package dev.onward.work;

import static java.util.Objects.requireNonNull;

import dev.onward.Handler;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.TargetType;
import dev.onward.UnavailableException;
import dev.onward.model.Errors;
import dev.onward.shared.Context;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delivers through a {@link TargetType}'s sender, which it opens on first use. */
public final class SenderCourier implements Courier {
  private static final Logger LOG = LoggerFactory.getLogger(SenderCourier.class);

  private static final Outcome NO_OUTCOME = Outcome.retry("the target's sender gave no outcome");

  private final Context context;
  private final TargetType type;
  private final Subscription subscription;

  /** One for each call under way, and one until it is retired. */
  private final AtomicInteger users = new AtomicInteger(1);

  private TargetType.@Nullable Sender sender;

  public SenderCourier(Context context, TargetType type, Subscription subscription) {
    this.context = context;
    this.type = type;
    this.subscription = subscription;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Neither stage can fail.
  public CompletableFuture<List<@Nullable Outcome>> deliver(List<Item> items) {
    users.incrementAndGet();
    CompletableFuture<Outcome> sent = send(items.get(0));
    CompletableFuture<List<@Nullable Outcome>> result = new CompletableFuture<>();
    sent.whenComplete((outcome, failure) ->
        result.complete(
            Collections.singletonList(
                failure == null
                    ? Objects.requireNonNullElse(outcome, NO_OUTCOME)
                    : classify(failure))));
    result.whenComplete((outcomes, cancelled) -> {
      if (cancelled != null) {
        sent.cancel(true);
      }
      retire();
    });
    return result;
  }

  @Override
  public @Nullable Handler handler() {
    return null;
  }

  @Override
  public void retire() {
    if (users.decrementAndGet() == 0) {
      context.runInBackground(this::close);
    }
  }

  private Outcome classify(Throwable failure) {
    Outcome outcome = Errors.classify(failure, subscription.code());
    if (!(failure instanceof CancellationException)) {
      context
          .failureLog()
          .record(subscription, outcome.detail().orElse(""), failure, context.now());
    }
    return outcome;
  }

  private synchronized CompletableFuture<Outcome> send(Item item) {
    try {
      if (sender == null) {
        sender = type.open(subscription, context.composer().maxBody());
      }
      return requireNonNull(sender.send(item), "the sender returned no future");
    } catch (Exception | Error e) {
      return CompletableFuture.failedFuture(
          sender == null
              ? new UnavailableException("the target cannot be opened: " + e.getMessage(), e)
              : e);
    }
  }

  private synchronized void close() {
    try {
      if (sender != null) {
        sender.close();
      }
    } catch (RuntimeException e) {
      LOG.warn("The target of {} did not close", subscription, e);
    }
    sender = null;
  }
}
