package dev.onward.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** One run of one case: its sizes, its fresh databases, its deadline, and where its figures go. */
public final class Trial {
  /** Work that is timed. */
  @FunctionalInterface
  public interface Work {
    void run() throws Exception;
  }

  private final Order order;
  private final Consumer<Order.Reply> replies;
  private final long deadline;
  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();

  Trial(Order order, Consumer<Order.Reply> replies) {
    this.order = order;
    this.replies = replies;
    deadline = System.nanoTime() + order.limit().toNanos();
  }

  /** The root of the repository. */
  public static Path root() {
    return Path.of(System.getProperty("onward.root", "..")).toAbsolutePath().normalize();
  }

  /** How long the work takes. */
  public static Duration timed(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** The median time of several calls. */
  public static Duration median(int calls, Work work) throws Exception {
    List<Duration> times = new ArrayList<>();
    while (times.size() < calls) {
      times.add(timed(work));
    }
    return times.stream().sorted().toList().get(calls / 2);
  }

  /** Fails the run unless the condition holds. */
  public static void check(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalStateException(otherwise);
    }
  }

  public Size size() {
    return order.size();
  }

  /** The given count, or less in a smoke run or a warm-up. */
  public int count(int full) {
    return order.size().count(full);
  }

  /** The given length of time, or less in any but a full run. */
  public Duration time(Duration full) {
    return order.size().time(full);
  }

  /** What {@code --set} gave for this name. */
  public Optional<String> setting(String name) {
    return Optional.ofNullable(order.settings().get(name));
  }

  /** The flags for a JVM that the case starts: those of {@code --jvm} and {@code --jfr}. */
  public List<String> jvmFlags() {
    List<String> flags = new ArrayList<>(order.jvmFlags());
    if (order.recording() != null) {
      String file = order.recording().replaceFirst("\\.jfr$", "-server.jfr");
      flags.add("-XX:StartFlightRecording=settings=profile,filename=" + file);
    }
    return flags;
  }

  /** A new folder that is deleted after the run. */
  public Path folder() throws IOException {
    return Files.createTempDirectory(Path.of(order.folder()), "run");
  }

  /** A new, empty database that syncs its commits, and is deleted after the run. */
  public Database database(Store store) throws IOException, SQLException {
    return closing(new Database(store, folder(), order.postgresPort()));
  }

  /** Closes the resource when the run ends, the latest first. */
  public <T extends AutoCloseable> T closing(T resource) {
    resources.push(resource);
    return resource;
  }

  /** Adds a figure to the report, and returns it. */
  public Figure report(Figure figure) {
    replies.accept(new Order.Reply(figure, null, null));
    return figure;
  }

  /** Adds a sentence under the table, such as a peer's version. Repeats are printed once. */
  public void note(String sentence) {
    replies.accept(new Order.Reply(null, sentence, null));
  }

  /** Waits until a count reaches its goal. At the time limit it throws, saying how far it got. */
  public void await(String what, long goal, Callable<? extends Number> count) throws Exception {
    long start = System.nanoTime();
    while (true) {
      long asked = System.nanoTime();
      long reached = count.call().longValue();
      long now = System.nanoTime();
      if (reached >= goal) {
        return;
      }
      if (now - deadline > 0) {
        throw new TimeoutException(
            "%s: %,d of %,d at the limit of %d s"
                .formatted(what, reached, goal, order.limit().toSeconds()));
      }
      // Asking must not take the processor from what is measured, nor add over 1% to a long wait.
      LockSupport.parkNanos(Math.max(500_000, Math.max(now - asked, (now - start) / 100)));
    }
  }

  void close() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }
}
