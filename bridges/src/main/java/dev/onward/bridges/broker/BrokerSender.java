package dev.onward.bridges.broker;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Outcome;
import dev.onward.Subscription;
import dev.onward.TargetType;
import dev.onward.bridges.Secrets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends one subscription's deliveries on a thread of its own, since clients block when they connect
 * and when a broker pushes back. It writes without waiting for confirms, and connects on demand.
 */
final class BrokerSender implements TargetType.Sender {
  private static final Logger log = LoggerFactory.getLogger(BrokerSender.class);

  /** After a failed connect, attempts fail at once for this long. */
  private static final Duration RECONNECT_WAIT = Duration.ofMillis(250);

  private record Waiting(Delivery delivery, CompletableFuture<Outcome> outcome) {}

  private final Subscription subscription;
  private final BrokerWriter.Opener opener;
  private final BlockingQueue<Waiting> queue = new LinkedBlockingQueue<>();
  private final Thread thread;
  private volatile boolean closed;
  private @Nullable BrokerWriter writer;
  private @Nullable Exception connectFailure;
  private long connectFailedAt;

  BrokerSender(Subscription subscription, BrokerWriter.Opener opener) {
    this.subscription = subscription;
    this.opener = opener;
    thread = new Thread(this::run, "onward-target-" + subscription.name());
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public CompletableFuture<Outcome> send(Delivery delivery) {
    // While a broker blocks the thread, attempts that timed out must not pile up.
    for (Waiting oldest; (oldest = queue.peek()) != null && oldest.outcome().isDone(); ) {
      queue.remove(oldest);
    }
    Waiting waiting = new Waiting(delivery, new CompletableFuture<>());
    queue.add(waiting);
    return waiting.outcome();
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }

  private void run() {
    List<Waiting> batch = new ArrayList<>();
    while (!closed) {
      try {
        batch.add(queue.take());
        queue.drainTo(batch, BrokerReader.BATCH);
        BrokerWriter connected = connected();
        for (Waiting waiting : batch) {
          write(connected, waiting);
        }
        connected.flush();
      } catch (Throwable failure) { // Even after an Error, every attempt must get its answer.
        Outcome unavailable = unavailable(failure);
        batch.forEach(waiting -> waiting.outcome().complete(unavailable));
        disconnect();
      }
      batch.clear();
    }
    disconnect();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The result goes to the attempt's own future.
  private void write(BrokerWriter connected, Waiting waiting) throws Exception {
    CompletableFuture<Outcome> outcome = waiting.outcome();
    if (outcome.isDone()) {
      return;
    }
    try {
      connected
          .write(waiting.delivery())
          .whenComplete(
              (said, failure) -> outcome.complete(failure == null ? said : unavailable(failure)));
    } catch (InvalidException | IllegalArgumentException e) {
      outcome.complete(Outcome.park(describe(e)));
    }
  }

  private BrokerWriter connected() throws Exception {
    if (writer != null && writer.usable()) {
      return writer;
    }
    disconnect();
    if (connectFailure != null && System.nanoTime() - connectFailedAt < RECONNECT_WAIT.toNanos()) {
      throw connectFailure;
    }
    try {
      writer = opener.open(subscription.timeout());
      return writer;
    } catch (Exception e) {
      connectFailure = e;
      connectFailedAt = System.nanoTime();
      throw e;
    }
  }

  private void disconnect() {
    // Only close interrupts this thread, and it sets a flag too. A client needs to wait as it
    // closes.
    Thread.interrupted();
    try (BrokerWriter old = writer) {
      writer = null;
    } catch (Exception e) {
      log.debug("Subscription \"{}\" closed its connection: {}", subscription.name(), describe(e));
    }
  }

  private Outcome unavailable(Throwable failure) {
    return Outcome.unavailable(describe(failure));
  }

  private String describe(Throwable failure) {
    return Secrets.describe(failure, subscription.target().settings());
  }
}
