package dev.onward.server.cli;

import dev.onward.OnwardException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "unsubscribe", description = "Delete a subscription.")
final class UnsubscribeCommand extends RemoteCommand {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "Its name.")
  String name = "";

  @Option(names = "--force", description = "Delete its unfinished and parked deliveries too.")
  boolean force;

  UnsubscribeCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    try {
      api.send("DELETE", Api.path("subscriptions", name) + (force ? "?force=true" : ""));
    } catch (Api.Refusal e) {
      throw e.status == 409
          ? new OnwardException(
              name + " has unfinished or parked deliveries; add --force to delete them too", e)
          : e;
    }
    remote.show(Json.object().put("name", name), "Deleted " + name + ".");
  }
}
