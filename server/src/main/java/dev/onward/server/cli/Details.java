package dev.onward.server.cli;

import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Shows one message or parked delivery in full. */
final class Details {
  private Details() {}

  /** Prints the named fields that have a value, then the headers. */
  static void fields(Shell shell, JsonNode item, String... names) {
    for (String name : names) {
      if (item.hasNonNull(name)) {
        field(shell, name, item.get(name).asString());
      }
    }
    for (Map.Entry<String, JsonNode> header : item.path("headers").properties()) {
      field(shell, "header", header.getKey() + ": " + header.getValue().asString());
    }
  }

  private static void field(Shell shell, String name, String value) {
    shell.print(String.format(Locale.ROOT, "%-15s%s", name, value));
  }

  static void attempts(Shell shell, JsonNode attempts) {
    new Table()
        .time("ATTEMPT AT", "/at")
        .text("OUTCOME", "/outcome")
        .number("STATUS", "/status")
        .number("MS", "/durationMs")
        .column(
            "DETAIL",
            attempt ->
                Text.brief(
                    Text.of(attempt.path(attempt.hasNonNull("error") ? "error" : "response"))))
        .print(shell, attempts, "No attempts.");
  }
}
