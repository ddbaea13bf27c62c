package dev.onward.bench.load;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The ways in which numbered messages are sent: in batches, flat out, or at a steady pace. */
public final class Load {
  /** Messages to a call in bulk publishing. */
  public static final int BATCH = 1_000;

  /** Publishers in a live workload. */
  public static final int PUBLISHERS = 16;

  /** Messages a second while latency is measured. */
  public static final int GENTLE_RATE = 100;

  /** Sends the message with this number, and returns once it is acknowledged. */
  @FunctionalInterface
  public interface Sender {
    void send(int number) throws Exception;
  }

  /** Sends several, and returns once they are acknowledged. */
  @FunctionalInterface
  public interface BatchSender<T> {
    void send(List<T> batch) throws Exception;
  }

  private Load() {}

  /** Sends those numbered from zero to {@code count}, a thousand to a call. */
  public static <T> void bulk(int count, IntFunction<T> make, BatchSender<T> sender)
      throws Exception {
    bulk(count, BATCH, make, sender);
  }

  /** Sends those numbered from zero to {@code count}, {@code batch} to a call. */
  public static <T> void bulk(int count, int batch, IntFunction<T> make, BatchSender<T> sender)
      throws Exception {
    for (int from = 0; from < count; from += batch) {
      sender.send(IntStream.range(from, Math.min(count, from + batch)).mapToObj(make).toList());
    }
  }

  /** Sends flat out from several threads, numbering from {@code first}. Returns the next number. */
  public static int flatOut(int threads, Duration time, int first, Sender sender) throws Exception {
    AtomicInteger next = new AtomicInteger(first);
    long end = System.nanoTime() + time.toNanos();
    inParallel(
        threads,
        thread -> {
          do {
            sender.send(next.getAndIncrement());
          } while (System.nanoTime() - end < 0);
        });
    return next.get();
  }

  /** Sends at an even pace, numbering from {@code first}. Returns the next number. */
  public static int paced(double perSecond, Duration time, int first, Sender sender)
      throws Exception {
    long start = System.nanoTime();
    int sent = 0;
    do {
      sleepUntil(start + (long) (sent * 1e9 / perSecond));
      sender.send(first + sent++);
    } while (System.nanoTime() - start < time.toNanos());
    return first + sent;
  }

  /** Returns once the time has passed. */
  public static void sleep(Duration time) {
    sleepUntil(System.nanoTime() + time.toNanos());
  }

  private static void sleepUntil(long nanoTime) {
    for (long left; (left = nanoTime - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left);
    }
  }

  /** Runs the work once on each of several threads, giving each its number. Fails if any does. */
  public static void inParallel(int threads, Sender work) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      ExecutorCompletionService<Integer> done = new ExecutorCompletionService<>(pool);
      IntStream.range(0, threads)
          .forEach(thread -> {
            var _ =
                done.submit(() -> {
                  work.send(thread);
                  return thread;
                });
          });
      for (int i = 0; i < threads; i++) {
        done.take().get();
      }
    } finally {
      pool.shutdownNow();
    }
  }
}
