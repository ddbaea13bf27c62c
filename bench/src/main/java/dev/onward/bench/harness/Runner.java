package dev.onward.bench.harness;

import static java.util.Objects.requireNonNull;

import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts PostgreSQL, runs suites against it, and prints a report for each. */
public final class Runner implements AutoCloseable {

  private final Size size;
  private final List<String> jvmFlags = new ArrayList<>();
  private final boolean jfr;
  private final Map<String, String> settings;
  private final Path output = Files.createDirectories(Trial.root().resolve("bench/target/runs"));
  private final Path scratch = Programs.temporaryFolder("bench");
  private final Postgres postgres =
      Postgres.create("max_connections=400", "shared_buffers=512MB", "max_wal_size=4GB");
  private final Map<String, WorkerProcess> workers = new ConcurrentHashMap<>();

  public Runner(Size size, List<String> jvmFlags, boolean jfr, Map<String, String> settings)
      throws IOException {
    this.size = size;
    this.jfr = jfr;
    this.settings = settings;
    if (size == Size.SMOKE) {
      this.jvmFlags.add("-XX:TieredStopAtLevel=1");
    }
    if (jfr) {
      this.jvmFlags.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"));
    }
    this.jvmFlags.addAll(jvmFlags);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    FileStore disk = Files.getFileStore(scratch);
    System.out.printf(
        "%d cores, %s, Java %s, %s, files on %s. Size: %s.%n",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        System.getProperty("java.version"),
        postgres
            .tool("postgres", "--version")
            .strip()
            .replace("postgres (PostgreSQL)", "PostgreSQL"),
        disk.type(),
        size.name().toLowerCase(Locale.ROOT));
  }

  /** Runs the workloads of a suite, and prints the report. Returns whether every run finished. */
  public boolean run(Suite suite, List<Workload> workloads, int runs) throws InterruptedException {
    if (workloads.stream().anyMatch(workload -> workload.needsServer)) {
      buildServer();
    }
    long start = System.nanoTime();
    Report report = new Report(workloads);
    boolean together = suite.together(settings);
    List<Thread> running = new ArrayList<>();
    for (Workload workload : workloads) {
      List<String> systems = new ArrayList<>(workload.systems());
      if (together) {
        for (String system : systems) {
          Case each = new Case(suite, workload, system, report, workload.name() + "-" + system);
          running.add(new Thread(() -> IntStream.rangeClosed(1, runs).forEach(each::measure)));
        }
        continue;
      }
      for (int run = 1; run <= runs; run++) {
        for (String system : systems) {
          new Case(suite, workload, system, report, system).measure(run);
        }
        // No system always follows the same other one.
        Collections.reverse(systems);
      }
    }
    running.forEach(Thread::start);
    for (Thread thread : running) {
      thread.join();
    }
    stopWorkers();
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
    System.out.printf(
        "%n## %s%n%nRuns of each case: %d. Took %d s.%n%n%s",
        suite.name(), runs, seconds, report.markdown());
    return report.allFinished();
  }

  /** If the build fails, so does each case that needs it, and the others still run. */
  private static void buildServer() throws InterruptedException {
    try {
      new ProcessBuilder(Trial.root().resolve("onward").toString(), "--version")
          .redirectOutput(Redirect.DISCARD)
          .redirectError(Redirect.INHERIT)
          .start()
          .waitFor();
    } catch (IOException e) {
      System.err.println("Cannot build the server: " + e.getMessage());
    }
  }

  private final class Case {
    private final Suite suite;
    private final Workload workload;
    private final String system;
    private final Report report;
    private final String processKey;
    private final Path log;

    Case(Suite suite, Workload workload, String system, Report report, String process) {
      this.suite = suite;
      this.workload = workload;
      this.system = system;
      this.report = report;
      processKey = process + workload.jvmFlags;
      log = output.resolve(suite.name() + "-" + process + ".log");
    }

    void measure(int run) {
      if (report.failed(workload, system)) {
        return;
      }
      Optional<String> failure;
      try {
        WorkerProcess worker = worker();
        failure = warmUp(worker);
        if (failure.isEmpty()) {
          Path recording = output.resolve(workload.name() + "-" + system + "-" + run + ".jfr");
          failure = order(worker, size, jfr ? recording.toString() : null, this::collect);
          if (jfr) {
            progress("recorded in " + recording);
          }
        }
      } catch (IOException | InterruptedException e) {
        failure = Optional.of(e.toString());
      }
      failure.ifPresent(reason -> {
        progress("FAILED: " + reason + "; see " + log);
        report.fail(workload, system, reason);
        Optional.ofNullable(workers.remove(processKey)).ifPresent(WorkerProcess::close);
      });
    }

    private WorkerProcess worker() throws IOException {
      WorkerProcess worker = workers.get(processKey);
      if (worker == null) {
        worker =
            new WorkerProcess(
                Stream.concat(workload.jvmFlags.stream(), jvmFlags.stream()).toList(), log);
        workers.put(processKey, worker);
      }
      return worker;
    }

    private Optional<String> warmUp(WorkerProcess worker) throws IOException, InterruptedException {
      Optional<String> failure = Optional.empty();
      if (worker.needsWarmUp(workload.name())) {
        long end = System.nanoTime() + workload.warmUpFor(size).toNanos();
        while (failure.isEmpty() && System.nanoTime() - end < 0) {
          failure = order(worker, Size.WARM_UP, null, reply -> {});
        }
      }
      return failure;
    }

    private Optional<String> order(
        WorkerProcess worker, Size size, @Nullable String recording, Consumer<Order.Reply> listener)
        throws IOException, InterruptedException {
      Path folder = Files.createTempDirectory(scratch, "case");
      Duration limit = suite.limit(workload.limit, size, settings);
      Optional<String> failure =
          worker.run(
              new Order(
                  suite.getClass().getName(),
                  workload.name(),
                  system,
                  size,
                  limit,
                  settings,
                  jvmFlags,
                  postgres.port(),
                  folder.toString(),
                  recording),
              listener);
      if (failure.isEmpty()) {
        Programs.delete(folder);
      }
      return failure;
    }

    private void collect(Order.Reply reply) {
      Figure figure = reply.figure();
      if (figure != null) {
        progress(figure.label() + " " + Figure.format(figure.value()));
        report.add(workload, system, figure);
      } else {
        report.note(requireNonNull(reply.note()));
      }
    }

    private void progress(String text) {
      System.err.printf("%s, %s: %s%n", workload.name(), system, text);
    }
  }

  private void stopWorkers() {
    workers.values().forEach(WorkerProcess::close);
    workers.clear();
  }

  @Override
  public synchronized void close() {
    stopWorkers();
    postgres.close();
    Programs.delete(scratch);
  }
}
