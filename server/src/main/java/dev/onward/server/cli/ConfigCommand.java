package dev.onward.server.cli;

import dev.onward.InvalidException;
import dev.onward.Subscription;
import dev.onward.server.Config;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "config", description = "Check a configuration file.")
final class ConfigCommand {
  private final Shell shell;

  ConfigCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Read the file as serve would, and connect to nothing.")
  void check(
      @Parameters(paramLabel = "FILE", arity = "0..1", description = "By default ONWARD_CONFIG.")
          @Nullable Path given,
      @Option(names = "--json", description = "Print JSON, for scripts.") boolean json) {
    Path file =
        Optional.ofNullable(given)
            .or(() -> shell.variable("ONWARD_CONFIG").map(Path::of))
            .orElseThrow(() -> new InvalidException("give the file, or set ONWARD_CONFIG"));
    Logging.start(LogLayout.Format.TEXT, Level.WARN);
    Config config = Config.load(file, shell.variables());
    // Targets and sources hold secrets, so only their types are shown.
    ObjectNode summary = Json.object().put("valid", true);
    ArrayNode subscriptions = summary.putArray("subscriptions");
    for (Subscription each : config.subscriptions()) {
      ObjectNode definition = each.toJson();
      definition.putObject("target").put("type", each.target().type());
      subscriptions.add(definition);
    }
    ArrayNode sources = summary.putArray("sources");
    config
        .sources()
        .forEach((name, source) ->
            sources.addObject().put("name", name).set("type", source.get("type")));
    config.dropUnrouted().forEach(summary.putArray("dropUnrouted")::add);
    if (json) {
      shell.print(summary.toString());
      return;
    }
    shell.print(file + " is valid.");
    new Table()
        .text("SUBSCRIPTION", "/name")
        .text("TOPICS", "/topics")
        .text("TARGET", "/target/type")
        .print(shell, subscriptions, "No subscriptions.");
    new Table().text("SOURCE", "/name").text("TYPE", "/type").print(shell, sources, "No sources.");
  }
}
