package dev.onward.server.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "actions", description = "List what operators did, newest first.")
final class ActionsCommand extends RemoteCommand {
  @Option(names = "--limit", paramLabel = "N", description = "By default 50.")
  int limit = 50;

  ActionsCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    remote.show(
        api.list(Api.path("actions"), Json.object(), limit),
        new Table()
            .time("AT", "/at")
            .text("WHO", "/actor")
            .text("ACTION", "/action")
            .text("SUBJECT", "/subject"),
        "No actions yet.");
  }
}
