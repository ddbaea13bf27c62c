package dev.onward.server.console.view;

import dev.onward.OnwardException;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A bulk retry or discard, and how far it has come. Safe for use by many threads. */
public final class Job {
  private static final Logger LOG = LoggerFactory.getLogger(Job.class);
  private static final Condition RUNNING =
      new Condition("Running", "info", "Working through them, oldest first.");

  private final String id = UUID.randomUUID().toString();
  private final String verb;
  private final String actor;
  private final Params filter;
  private final long total;
  private volatile long done;
  private volatile boolean stopping;
  private volatile Condition condition = RUNNING;

  public Job(String verb, String actor, Params filter, long total) {
    this.verb = verb;
    this.actor = actor;
    this.filter = filter;
    this.total = total;
  }

  /** Does the work on this thread. The work reports its count so far, and returns the last. */
  public void run(ToLongFunction<LongConsumer> work) {
    try {
      done = work.applyAsLong(this::progress);
      String meaning =
          verb.equals("retry")
              ? "They are on their way again. Any that fail are parked anew."
              : "They are discarded.";
      String rest = " The rest are still invalid, or were dealt with in the meantime.";
      condition = new Condition("Finished", "good", done < total ? meaning + rest : meaning);
    } catch (CancellationException e) {
      condition = new Condition("Stopped", "warn", "The rest are still parked.");
    } catch (RuntimeException e) {
      LOG.warn("A bulk {} failed after {} deliveries", verb, done, e);
      String why = e instanceof OnwardException ? e.getMessage() : "see the server's log";
      condition = new Condition("Failed", "bad", "The rest are still parked: " + why);
    }
  }

  /** Ends it after the step in hand. */
  public void stop() {
    stopping = true;
  }

  public String id() {
    return id;
  }

  public String path() {
    return "/jobs/" + id;
  }

  public String verb() {
    return verb;
  }

  public String actor() {
    return actor;
  }

  public Params filter() {
    return filter;
  }

  public long total() {
    return total;
  }

  public long done() {
    return done;
  }

  public Condition condition() {
    return condition;
  }

  public boolean isRunning() {
    return condition.equals(RUNNING);
  }

  private void progress(long count) {
    done = count;
    if (stopping) {
      throw new CancellationException();
    }
  }
}
