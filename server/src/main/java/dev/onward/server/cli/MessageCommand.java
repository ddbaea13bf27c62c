package dev.onward.server.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "message", description = "Show a message, and each delivery's attempts.")
final class MessageCommand extends RemoteCommand {
  @Parameters(paramLabel = "ID", description = "The message's id.")
  String id = "";

  @Option(names = "--body", description = "Print only the body.")
  boolean body;

  MessageCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    if (body) {
      remote.copy(api, Api.path("messages", id, "body"));
      return;
    }
    JsonNode message = api.get(Api.path("messages", id));
    remote.show(message, () -> print(message));
  }

  private void print(JsonNode message) {
    Details.fields(
        shell,
        message,
        "id",
        "topic",
        "key",
        "contentType",
        "size",
        "publishedAt",
        "dueAt",
        "ttl",
        "replyTo",
        "correlationId");
    if (message.path("deliveries").isEmpty()) {
      shell.printLines("\nNo subscription has taken it.");
    }
    for (JsonNode delivery : message.path("deliveries")) {
      shell.print("");
      Details.fields(
          shell, delivery, "subscription", "state", "nextAttemptAt", "heldBy", "parkedId");
      Details.attempts(shell, delivery.path("attempts"));
    }
  }
}
