package dev.onward.bench.features;

import dev.onward.Target;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Control;
import dev.onward.bench.load.Launcher;
import dev.onward.bench.load.Server;
import java.io.BufferedWriter;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The command line, from the start of {@code ./onward} to its exit. */
final class Commands {
  private static final int CALLS = 3;

  private final Server server;

  private Commands(Server server) {
    this.server = server;
  }

  static void measure(Trial trial, Store store) throws Exception {
    Server server = new Server(trial, trial.database(store).url());
    Control control = server.subscribe(Feature.NAME, Target.PULL);
    Commands commands = new Commands(server);
    trial.report(commands.time("--version", "--version"));
    trial.report(commands.time("status", "status"));
    trial.report(commands.time("publish one", "publish", Feature.NAME, "hello"));

    int count = trial.count(200_000);
    Path file = trial.folder().resolve("messages.ndjson");
    try (BufferedWriter lines = Files.newBufferedWriter(file)) {
      for (int number = 0; number < count; number++) {
        lines.write(Bodies.SMALL.message(Feature.NAME, number).toJson() + "\n");
      }
    }
    Duration took = Trial.timed(() -> commands.run(Redirect.from(file.toFile()), "publish"));
    Trial.check(control.unfinished() == count + CALLS, "a published message is missing");
    trial.report(Figure.rate("publish NDJSON", count, took));
  }

  private Figure time(String name, String... arguments) throws Exception {
    return Figure.millis(name, Trial.median(CALLS, () -> run(Redirect.PIPE, arguments)));
  }

  private void run(Redirect input, String... arguments) throws Exception {
    ProcessBuilder builder = Launcher.command(arguments);
    builder.environment().put("ONWARD_URL", server.url());
    int status =
        builder
            .redirectInput(input)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT)
            .start()
            .waitFor();
    Trial.check(status == 0, builder.command() + " ended with status " + status);
  }
}
