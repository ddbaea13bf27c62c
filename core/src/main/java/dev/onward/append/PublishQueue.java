package dev.onward.append;

import dev.onward.UnavailableException;
import dev.onward.shared.Alarm;
import dev.onward.shared.Context;
import dev.onward.store.Database;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Publishes that wait for the next commit. It is bounded, and refuses what does not fit. */
public final class PublishQueue {
  private static final long COMMIT_BYTES = 8 << 20;
  private static final long LONGEST_GATHER_NANOS = 500_000;
  private static final int TRIES = 2;
  private static final int TRIES_IN_DOUBT = 20;

  private final Deque<Submission> waiting = new ArrayDeque<>();
  private final Alarm engine;
  private long weight;
  private boolean closed;
  private volatile int size;
  private int expected;
  private long gatherUntil;

  public PublishQueue(Alarm engine) {
    this.engine = engine;
  }

  public void add(Submission submission) {
    synchronized (this) {
      if (closed) {
        throw new UnavailableException("Onward is closed");
      }
      if (weight > 0 && weight + submission.weight > Context.MEMORY_SHARE) {
        throw new UnavailableException(
            "too many publishes wait for the database; try again shortly");
      }
      waiting.add(submission);
      weight += submission.weight;
      size = waiting.size();
    }
    engine.ringBy(0);
  }

  public int size() {
    return size;
  }

  /** Says that a commit which took this long is about to answer this many publishes. */
  public void answering(int count, long commitNanos) {
    if (count > 0) {
      expected = size + count;
      gatherUntil = System.nanoTime() + Math.min(commitNanos / 2, LONGEST_GATHER_NANOS);
    }
  }

  /**
   * Takes one commit's worth. Publishers that were just answered tend to come straight back, and a
   * commit costs the same for one as for all, so it gives them a moment. A lone one never waits.
   */
  @SuppressWarnings("ThreadPriorityCheck") // The wait is shorter than the shortest sleep.
  public List<Submission> gather() {
    while (size > 0 && size < expected && System.nanoTime() - gatherUntil < 0) {
      Thread.yield();
    }
    return take();
  }

  /** Takes one commit's worth. */
  public synchronized List<Submission> take() {
    List<Submission> taken = new ArrayList<>();
    long bytes = 0;
    while (!waiting.isEmpty() && bytes < COMMIT_BYTES) {
      bytes += waiting.getFirst().weight;
      taken.add(waiting.removeFirst());
    }
    weight -= bytes;
    size = waiting.size();
    return taken;
  }

  /** Returns submissions to the front, in order. */
  public synchronized void putBack(List<Submission> submissions) {
    for (int i = submissions.size() - 1; i >= 0; i--) {
      waiting.addFirst(submissions.get(i));
      weight += submissions.get(i).weight;
    }
    size = waiting.size();
  }

  /**
   * Tries the submissions of a failed transaction again, or refuses them. Their ids are fixed, so
   * one whose commit may have taken effect is looked for, not stored twice.
   */
  public void failed(List<Submission> submissions, Throwable failure) {
    List<Submission> again = new ArrayList<>();
    for (Submission submission : submissions) {
      submission.inDoubt |= failure.getCause() instanceof Database.CommitUnknown;
      if (++submission.failures < (submission.inDoubt ? TRIES_IN_DOUBT : TRIES)) {
        again.add(submission);
      } else {
        submission.refuse(failure);
      }
    }
    putBack(again);
  }

  /** Refuses new submissions from now on. */
  public synchronized void close() {
    closed = true;
  }

  public void refuseAll() {
    while (size > 0) {
      take().forEach(submission -> submission.refuse(new UnavailableException("Onward is closed")));
    }
  }
}
