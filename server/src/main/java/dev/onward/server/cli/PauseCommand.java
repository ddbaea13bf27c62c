package dev.onward.server.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "pause", description = "Stop a subscription's attempts. Its messages wait.")
final class PauseCommand extends RemoteCommand {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "Its name.")
  String name = "";

  PauseCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    remote.show(api.send("POST", Api.path("subscriptions", name, "pause")), "Paused " + name + ".");
  }
}
