package dev.onward.server.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "resume", description = "Let a paused subscription deliver again.")
final class ResumeCommand extends RemoteCommand {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "Its name.")
  String name = "";

  ResumeCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    JsonNode resumed = api.send("POST", Api.path("subscriptions", name, "resume"));
    remote.show(resumed, "Resumed " + name + ".");
  }
}
