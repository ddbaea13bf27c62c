package dev.onward.http;

import dev.onward.Limits;
import dev.onward.OnwardException;
import dev.onward.Published;
import dev.onward.UnavailableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Sends a client's publishes in the order that they were made. One request is under way at a time,
 * and the calls that arrive meanwhile share the next.
 */
final class Publisher {
  private static final int SHARED_BYTES = 1 << 20;
  private static final int QUEUE_BYTES = Limits.BATCH_BYTES;

  private record Call(Batch batch, CompletableFuture<List<Published>> result) {}

  private final ServerCalls server;
  private final Deque<Call> queue = new ArrayDeque<>();
  private final Thread thread = new Thread(this::run, "onward-client-publisher");
  private long queuedBytes;
  private boolean started;
  private boolean closed;

  Publisher(ServerCalls server) {
    this.server = server;
    thread.setDaemon(true);
  }

  synchronized CompletableFuture<List<Published>> submit(Batch batch) {
    if (closed) {
      throw new OnwardException(ServerCalls.CLOSED);
    }
    if (batch.count() == 0) {
      return CompletableFuture.completedFuture(List.of());
    }
    if (queuedBytes + batch.bytes() > QUEUE_BYTES) {
      throw new UnavailableException(
          "64 MiB of publishes are waiting for the server; wait for them to finish, or use a spool");
    }
    if (!started) {
      started = true;
      thread.start();
    }
    Call call = new Call(batch, new CompletableFuture<>());
    queue.add(call);
    queuedBytes += batch.bytes();
    notifyAll();
    return call.result;
  }

  /** Refuses a wait for a publish on the thread that would have to send it. */
  void checkMayBlock() {
    if (Thread.currentThread().equals(thread)) {
      throw new IllegalStateException(
          "publish would wait for itself in a callback of publishAsync; use publishAsync");
    }
  }

  /** Waits until each accepted publish has succeeded or failed. */
  void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    try {
      if (!Thread.currentThread().equals(thread)) {
        thread.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    for (List<Call> calls = take(); !calls.isEmpty(); calls = take()) {
      try {
        send(calls);
      } catch (RuntimeException e) {
        // Those behind fail too. If they went on, they would overtake one that is published again.
        calls.addAll(takeAll());
        calls.forEach(call -> call.result.completeExceptionally(e));
      }
    }
  }

  private void send(List<Call> calls) {
    Batch all = new Batch();
    calls.forEach(call -> all.addAll(call.batch));
    try {
      List<Published> published = all.publish(server, server::retrying);
      int from = 0;
      for (Call call : calls) {
        int to = from + call.batch.count();
        call.result.complete(List.copyOf(published.subList(from, to)));
        from = to;
      }
    } catch (RuntimeException e) {
      if (!Batch.blamesAMessage(e)) {
        throw e;
      }
      if (calls.size() == 1) {
        calls.get(0).result.completeExceptionally(e);
      } else {
        send(calls.subList(0, calls.size() / 2));
        send(calls.subList(calls.size() / 2, calls.size()));
      }
    }
  }

  /** The next calls, or none once it is closed. */
  private synchronized List<Call> take() {
    while (queue.isEmpty() && !closed) {
      try {
        wait();
      } catch (InterruptedException e) {
        closed = true;
      }
    }
    List<Call> calls = new ArrayList<>();
    long bytes = 0;
    int count = 0;
    while (!queue.isEmpty()) {
      Batch next = queue.element().batch;
      bytes += next.bytes();
      count += next.count();
      if (!calls.isEmpty() && (bytes > SHARED_BYTES || count > Limits.BATCH_MESSAGES)) {
        break;
      }
      queuedBytes -= next.bytes();
      calls.add(queue.remove());
    }
    return calls;
  }

  private synchronized List<Call> takeAll() {
    List<Call> calls = List.copyOf(queue);
    queue.clear();
    queuedBytes = 0;
    return calls;
  }
}
