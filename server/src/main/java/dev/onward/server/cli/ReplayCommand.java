package dev.onward.server.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "replay", description = "Deliver a time range of kept messages again.")
final class ReplayCommand extends RemoteCommand {
  @Parameters(paramLabel = "SUBSCRIPTION", description = "The one that gets them.")
  String name = "";

  @Option(
      names = "--since",
      required = true,
      paramLabel = "TIME",
      description = "An RFC 3339 time, or how long ago, such as 2h.")
  String since = "";

  @Option(names = "--until", paramLabel = "TIME", description = "By default, now.")
  @Nullable String until;

  @Option(
      names = "--new-key",
      description = "Send new idempotency keys, so that the target acts on them again.")
  boolean newKey;

  ReplayCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    ObjectNode range =
        Json.object()
            .put("since", Values.pastTime("--since", since))
            .put("until", Values.pastTime("--until", until))
            .put("newKey", newKey);
    JsonNode answer =
        api.patient().send("POST", Api.path("subscriptions", name, "replay"), Json.given(range));
    String count = Text.count(answer.path("count").asLong(), "message");
    remote.show(answer, "Replaying " + count + " to " + name + ".");
  }
}
