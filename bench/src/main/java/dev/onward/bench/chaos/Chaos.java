package dev.onward.bench.chaos;

import dev.onward.fixtures.Programs;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@code scripts/chaos}. */
@Command(
    name = "scripts/chaos",
    showDefaultValues = true,
    sortOptions = false,
    description = "Runs nodes under load and faults, and checks that every promise held.")
public final class Chaos implements Callable<Integer> {
  @Option(
      names = "--sqlite",
      description = "Two processes on one SQLite file, not three on PostgreSQL.")
  boolean sqlite;

  @Option(names = "--messages", description = "Go on until this many are acknowledged.")
  long messages = 20_000;

  @Option(names = "--faults", description = "Go on until this many have taken place.")
  int faults = 20;

  @Option(names = "--seconds", description = "Stop the faults after this long, in any case.")
  int seconds = 1_800;

  @Option(names = "--rate", description = "Messages a second, offered by all nodes together.")
  int rate = 3_000;

  @Option(names = "--gap", description = "Milliseconds between faults, on average.")
  int gap = 1_000;

  @Option(names = "--only", split = ",", description = "Only these faults, such as kill,freeze.")
  List<String> only = List.of();

  @Option(names = "--poison", description = "Add a message that halts the JVM whenever it runs.")
  boolean poison;

  @Option(names = "--full-disk", description = "Fill the store's disk at times. Needs root.")
  boolean fullDisk;

  @Option(names = "--power-loss", description = "Drop what was not synced at times. Needs root.")
  boolean powerLoss;

  @Option(names = "--postgres", description = "A setting of the server, such as fsync=off.")
  List<String> postgres = List.of();

  @Option(names = "--seed", description = "Chooses the faults. Their timing is not repeatable.")
  long seed = new Random().nextInt(1_000_000);

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  volatile boolean interrupted;

  /** Ctrl-C ends the faults and waits for the run, so that no server or mount is left behind. */
  public static void main(String[] arguments) {
    Chaos chaos = new Chaos();
    CompletableFuture<Integer> status = new CompletableFuture<>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              chaos.interrupted = true;
              status.join();
            }));
    try {
      status.complete(new CommandLine(chaos).execute(arguments));
    } finally {
      status.complete(1);
    }
    System.exit(status.join());
  }

  static int run(String... arguments) {
    return new CommandLine(new Chaos()).execute(arguments);
  }

  @Override
  public Integer call() throws Exception {
    if ((fullDisk || powerLoss) && !Programs.isRoot()) {
      System.err.println("--full-disk and --power-loss mount an image; run them as root");
      return 2;
    }
    if (rate < 1 || gap < 1) {
      System.err.println("--rate and --gap must be 1 or more");
      return 2;
    }
    Path folder = Programs.temporaryFolder("chaos");
    System.out.println("Seed " + seed + ". The journal and the nodes' logs are in " + folder);
    int nodes = sqlite ? 2 : 3;
    List<String> violations;
    try (Disk disk = fullDisk || powerLoss ? new Disk() : null;
        Site site =
            sqlite
                ? new SqliteSite((disk == null ? folder : disk.root()).resolve("onward.db"))
                : new PostgresSite(nodes, postgres, disk);
        Journal journal = new Journal(folder.resolve("journal"))) {
      try (Connection connection = site.connect()) {
        Bank.open(connection);
      }
      try (Cluster cluster = new Cluster(site, folder, nodes, rate)) {
        violations = new Ordeal(this, site, disk, cluster, journal).run();
      }
    }
    violations.forEach(violation -> System.out.println("BROKEN: " + violation));
    if (!violations.isEmpty()) {
      return 1;
    }
    System.out.println("Every promise held.");
    Programs.delete(folder);
    return 0;
  }
}
