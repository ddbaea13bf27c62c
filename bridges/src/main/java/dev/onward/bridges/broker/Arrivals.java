package dev.onward.bridges.broker;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Hands messages from a client's thread to the source's. It holds one batch, and then blocks the
 * client, so the next batch gathers while the last is stored and memory stays bounded.
 *
 * @param <T> what the client needs to acknowledge a message
 */
public final class Arrivals<T> {
  private List<Received> messages = new ArrayList<>();
  private List<T> receipts = new ArrayList<>();
  private List<T> taken = List.of();
  private long bytes;
  private @Nullable Throwable failure;

  /** Adds a message, waiting for room. After a failure it is dropped, unacknowledged. */
  public synchronized void add(Received message, T receipt) {
    try {
      while (failure == null
          && (messages.size() >= BrokerReader.BATCH || bytes >= BrokerReader.BATCH_BYTES)) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      fail(e);
    }
    if (failure == null) {
      messages.add(message);
      receipts.add(receipt);
      bytes += message.size();
      notifyAll();
    }
  }

  /** Ends it, and frees the client's thread. The first cause is the one that is reported. */
  public synchronized void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
    notifyAll();
  }

  /** Ends it, before the client is closed. Returns whether nothing had failed. */
  public synchronized boolean close() {
    boolean healthy = failure == null;
    fail(new IOException("the source was closed"));
    return healthy;
  }

  /** What has arrived, as {@link BrokerReader#read} gives it. */
  @SuppressWarnings("WaitNotInLoop") // Waking early only gives an empty batch.
  public synchronized List<Received> take() throws InterruptedException, ExecutionException {
    if (messages.isEmpty() && failure == null) {
      wait(BrokerReader.WAIT.toMillis());
    }
    if (failure != null) {
      throw new ExecutionException(failure);
    }
    List<Received> batch = messages;
    taken = receipts;
    messages = new ArrayList<>();
    receipts = new ArrayList<>();
    bytes = 0;
    notifyAll();
    return batch;
  }

  /** The receipts of what the last {@link #take} gave, in order of arrival. */
  public synchronized List<T> taken() {
    return taken;
  }
}
