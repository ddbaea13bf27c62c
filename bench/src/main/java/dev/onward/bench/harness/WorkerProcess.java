package dev.onward.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.fixtures.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import tools.jackson.databind.json.JsonMapper;

/** The runner's end of a {@link Worker}. */
final class WorkerProcess implements AutoCloseable {
  /** Lets a run that noticed its own time limit say how far it got. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  private final Process process;
  private final BufferedReader replies;
  private final Writer orders;
  private final Path log;
  private final Set<String> warmedUp = new HashSet<>();

  WorkerProcess(List<String> jvmFlags, Path log) throws IOException {
    this.log = log;
    List<String> command = Programs.buildJavaCommand();
    command.add("-XX:+ExitOnOutOfMemoryError");
    command.add("-XX:+DisplayVMOutputToStderr");
    command.add("-Donward.root=" + Trial.root());
    command.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    command.addAll(jvmFlags);
    command.add(Worker.class.getName());
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(Redirect.appendTo(log.toFile()));
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    process = builder.directory(Trial.root().toFile()).start();
    replies = process.inputReader(UTF_8);
    orders = process.outputWriter(UTF_8);
  }

  private static String jdkProgram(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** True the first time that it is asked about a workload. */
  boolean needsWarmUp(String workload) {
    return warmedUp.add(workload);
  }

  /**
   * Runs the order, passing on figures and notes as they come. Returns why it failed, if it did.
   */
  Optional<String> run(Order order, Consumer<Order.Reply> listener)
      throws IOException, InterruptedException {
    orders.write(JsonMapper.shared().writeValueAsString(order) + "\n");
    orders.flush();
    Duration patience = order.limit().plus(GRACE);
    try {
      return CompletableFuture.supplyAsync(() -> read(listener), work -> new Thread(work).start())
          .get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      new ProcessBuilder(jdkProgram("jstack"), "" + process.pid())
          .redirectOutput(Redirect.appendTo(log.toFile()))
          .start()
          .waitFor(GRACE.toSeconds(), TimeUnit.SECONDS);
      return Optional.of("not done at the limit of " + order.limit().toSeconds() + " s");
    } catch (ExecutionException e) {
      return Optional.of(String.valueOf(e.getCause()));
    }
  }

  private Optional<String> read(Consumer<Order.Reply> listener) {
    for (Iterator<String> lines = replies.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      if (!line.startsWith("{")) {
        // The JVM's own output, such as that of -Xlog.
        System.err.println(line);
        continue;
      }
      Order.Reply reply = JsonMapper.shared().readValue(line, Order.Reply.class);
      if (reply.figure() == null && reply.note() == null) {
        return Optional.ofNullable(reply.failure());
      }
      listener.accept(reply);
    }
    return Optional.of("its process ended with status " + process.onExit().join().exitValue());
  }

  /** Gives it a moment to clean up, then ends it and whatever it started. */
  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    try {
      orders.close();
      process.waitFor(3, TimeUnit.SECONDS);
    } catch (IOException e) {
      System.err.println("A worker had already gone: " + e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
