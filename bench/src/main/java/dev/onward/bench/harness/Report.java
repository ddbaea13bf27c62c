package dev.onward.bench.harness;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The figures of one suite, as Markdown: medians, their spread, and ratios to the best peer. */
final class Report {
  private record Case(Workload workload, String system) {}

  /** One figure of one case, over its runs. */
  private record Samples(Figure figure, List<Double> values) {
    double median() {
      List<Double> sorted = values.stream().sorted().toList();
      return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** Higher is better. */
    double merit() {
      return figure.higherIsBetter() ? median() : 1 / median();
    }

    String cell() {
      String spread =
          values.size() == 1
              ? ""
              : " (%s–%s)"
                  .formatted(
                      Figure.format(Collections.min(values)),
                      Figure.format(Collections.max(values)));
      return Figure.format(median()) + spread + (figure.meetsGoal(median()) ? "" : " **missed**");
    }
  }

  private final List<Workload> workloads;
  private final Map<Case, Map<String, Samples>> figures = new HashMap<>();
  private final Map<Case, String> failures = new LinkedHashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();

  Report(List<Workload> workloads) {
    this.workloads = workloads;
  }

  synchronized void add(Workload workload, String system, Figure figure) {
    of(workload, system)
        .computeIfAbsent(figure.label(), label -> new Samples(figure, new ArrayList<>()))
        .values()
        .add(figure.value());
  }

  synchronized void note(String sentence) {
    notes.add(sentence);
  }

  synchronized void fail(Workload workload, String system, String reason) {
    failures.put(new Case(workload, system), reason);
  }

  synchronized boolean failed(Workload workload, String system) {
    return failures.containsKey(new Case(workload, system));
  }

  synchronized boolean allFinished() {
    return failures.isEmpty();
  }

  synchronized String markdown() {
    List<String> lines = new ArrayList<>(notes);
    failures.forEach((each, reason) ->
        lines.add(
            "**Failed**: %s on %s: %s"
                .formatted(each.workload().name(), each.system(), reason.replaceAll("\\s+", " "))));
    return Stream.of(
            medians(),
            ratios(),
            lines.stream().map(line -> "- " + line + "\n").collect(Collectors.joining()))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining("\n"));
  }

  private Map<String, Samples> of(Workload workload, String system) {
    return figures.computeIfAbsent(new Case(workload, system), each -> new LinkedHashMap<>());
  }

  private String medians() {
    List<String> systems =
        workloads.stream().flatMap(each -> each.systems().stream()).distinct().toList();
    List<List<String>> rows = new ArrayList<>();
    for (Workload workload : workloads) {
      Map<String, String> goals = new LinkedHashMap<>();
      for (String system : systems) {
        of(workload, system)
            .forEach((label, samples) ->
                goals.merge(label, samples.figure().goal(), (a, b) -> a.isEmpty() ? b : a));
      }
      goals.forEach((label, goal) -> {
        List<String> row = new ArrayList<>(List.of(workload.name(), label, goal));
        for (String system : systems) {
          Samples samples = of(workload, system).get(label);
          String cell = samples == null ? "" : samples.cell();
          row.add(failed(workload, system) ? (cell + " **failed**").strip() : cell);
        }
        rows.add(row);
      });
    }
    return table(
        Stream.concat(Stream.of("Workload", "Figure", "Goal"), systems.stream()).toList(), rows);
  }

  private String ratios() {
    List<List<String>> rows = new ArrayList<>();
    for (Workload workload : workloads) {
      for (Workload.Comparison comparison : workload.comparisons) {
        of(workload, comparison.system())
            .forEach(
                (label, ours) -> ratio(workload, comparison, label, ours).ifPresent(rows::add));
      }
    }
    return table(
        List.of("Workload", "Figure", "System", "Best peer", "Times as good", "Goal"), rows);
  }

  private Optional<List<String>> ratio(
      Workload workload, Workload.Comparison comparison, String label, Samples ours) {
    Function<String, Double> merit = peer -> requireNonNull(of(workload, peer).get(label)).merit();
    // Beating the peers that are left says nothing when the best may be the one that failed.
    boolean whole =
        !failed(workload, comparison.system())
            && comparison.peers().stream().allMatch(peer -> of(workload, peer).containsKey(label));
    return comparison.peers().stream()
        .filter(peer -> of(workload, peer).containsKey(label))
        .max(Comparator.comparing(merit))
        .map(best -> {
          double ratio = ours.merit() / merit.apply(best);
          String verdict = ratio < comparison.goal() ? " **missed**" : whole ? "" : " (incomplete)";
          return List.of(
              workload.name(),
              label,
              comparison.system(),
              best,
              Figure.format(ratio) + verdict,
              Figure.format(comparison.goal()));
        });
  }

  private static String table(List<String> head, List<List<String>> rows) {
    return rows.isEmpty()
        ? ""
        : Stream.concat(Stream.of(head, Collections.nCopies(head.size(), "---")), rows.stream())
            .map(row -> "| " + String.join(" | ", row) + " |\n")
            .collect(Collectors.joining());
  }
}
