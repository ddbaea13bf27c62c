package dev.onward.server.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
    name = "cancel",
    description = "Cancel a message's deliveries, and prevent further attempts.")
final class CancelCommand extends RemoteCommand {
  @Parameters(paramLabel = "ID", description = "The message's id.")
  String id = "";

  CancelCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    JsonNode answer = api.send("DELETE", Api.path("messages", id));
    remote.show(
        answer,
        () -> {
          shell.print(
              "Cancelled " + Text.count(answer.path("cancelled").asLong(), "delivery") + ".");
          if (hasAttemptInProgress(api)) {
            shell.print("An attempt is in progress. It may succeed, but is not retried.");
          }
        });
  }

  private boolean hasAttemptInProgress(Api api) {
    return api.get(Api.path("messages", id))
        .path("deliveries")
        .valueStream()
        .anyMatch(delivery -> delivery.path("state").asString().matches("running|awaiting"));
  }
}
