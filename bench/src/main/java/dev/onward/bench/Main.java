package dev.onward.bench;

import dev.onward.bench.harness.Runner;
import dev.onward.bench.harness.Size;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code scripts/bench}. */
@Command(
    name = "scripts/bench",
    sortOptions = false,
    description = "Measures Onward, and prints Markdown tables. Exits with 1 if a case failed.")
public final class Main implements Callable<Integer> {
  @Parameters(paramLabel = "SUITE", description = "The suites to run, or all. Default: peers.")
  private List<String> suites = List.of("peers");

  @Option(names = "--list", description = "Name the chosen workloads and systems, and run nothing.")
  private boolean list;

  @Option(names = "--quick", description = "Fewer and shorter runs.")
  private boolean quick;

  @Option(
      names = "--smoke",
      description = "Tiny sizes and no warm-up: checks, but no real figures.")
  private boolean smoke;

  @Option(names = "--workload", split = ",", description = "Only these. * matches any text.")
  private List<String> workloads = List.of("*");

  @Option(names = "--system", split = ",", description = "Only these. * matches any text.")
  private List<String> systems = List.of("*");

  @Option(names = "--runs", description = "Measured runs of each case.")
  private @Nullable Integer runs;

  @Option(names = "--jvm", description = "A flag for the measured JVMs, as in --jvm=-Xmx1g.")
  private List<String> jvmFlags = List.of();

  @Option(names = "--jfr", description = "Record each measured run into bench/target/runs.")
  private boolean jfr;

  @Option(names = "--set", description = "A suite's setting, such as length=2m or rate=2000.")
  private Map<String, String> settings = Map.of();

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(run(arguments));
  }

  static int run(String... arguments) {
    return new CommandLine(new Main()).execute(arguments);
  }

  @Override
  public Integer call() throws Exception {
    List<String> known = Suites.ALL.stream().map(Suite::name).toList();
    List<String> names = suites.contains("all") ? known : suites;
    if (!known.containsAll(names)) {
      return refuse("the suites are " + String.join(", ", known) + " and all");
    }
    if (runs != null && runs < 1) {
      return refuse("--runs is " + runs + "; give 1 or more");
    }
    Map<Suite, List<Workload>> chosen = new LinkedHashMap<>();
    for (String name : names) {
      Suite suite = Suites.ALL.get(known.indexOf(name));
      chosen.put(suite, choose(suite));
    }
    chosen.values().removeIf(List::isEmpty);
    if (chosen.isEmpty()) {
      return refuse("no case matches; see scripts/bench all --list");
    }
    if (list) {
      chosen.forEach((suite, all) ->
          all.forEach(each ->
              System.out.printf("%-10s %-28s %s%n", suite.name(), each.name(), each.systems())));
      return 0;
    }
    Size size = smoke ? Size.SMOKE : quick ? Size.QUICK : Size.FULL;
    boolean passed = true;
    try (Runner runner = new Runner(size, jvmFlags, jfr, settings)) {
      for (Map.Entry<Suite, List<Workload>> entry : chosen.entrySet()) {
        Suite suite = entry.getKey();
        passed &=
            runner.run(suite, entry.getValue(), runs != null ? runs : smoke ? 1 : suite.runs(size));
      }
    }
    return passed ? 0 : 1;
  }

  private List<Workload> choose(Suite suite) {
    return suite.workloads().stream()
        .filter(workload -> matches(workloads, workload.name()))
        .map(workload -> workload.only(system -> matches(systems, system)))
        .filter(workload -> !workload.systems().isEmpty())
        .toList();
  }

  private static boolean matches(List<String> patterns, String name) {
    return patterns.stream()
        .anyMatch(each -> name.matches(Pattern.quote(each).replace("*", "\\E.*\\Q")));
  }

  private static int refuse(String reason) {
    System.err.println("scripts/bench: " + reason);
    return 2;
  }
}
