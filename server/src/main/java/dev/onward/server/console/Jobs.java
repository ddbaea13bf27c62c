package dev.onward.server.console;

import dev.onward.ConflictException;
import dev.onward.NotFoundException;
import dev.onward.server.console.view.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;

/** The bulk actions that this node runs, and its latest finished ones. */
final class Jobs implements AutoCloseable {
  private static final int RUNNING = 4;
  private static final int KEPT = 100;

  private final List<Job> jobs = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool(Console.threads("bulk"));

  synchronized void start(Job job, ToLongFunction<LongConsumer> work) {
    if (running().size() >= RUNNING) {
      throw new ConflictException(
          RUNNING + " bulk actions are running; wait for one to end, or stop it");
    }
    if (jobs.size() >= KEPT) {
      jobs.stream().filter(old -> !old.isRunning()).findFirst().ifPresent(jobs::remove);
    }
    jobs.add(job);
    threads.execute(() -> job.run(work));
  }

  synchronized Job find(String id) {
    return jobs.stream()
        .filter(job -> job.id().equals(id))
        .findFirst()
        .orElseThrow(() ->
            new NotFoundException(
                "this node does not know that bulk action; what it has not done is still parked"));
  }

  synchronized List<Job> running() {
    return jobs.stream().filter(Job::isRunning).toList();
  }

  @Override
  public synchronized void close() {
    jobs.forEach(Job::stop);
    threads.shutdown();
  }
}
