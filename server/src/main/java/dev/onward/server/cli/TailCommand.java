package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "tail", description = "Print messages as they are published. It consumes nothing.")
final class TailCommand extends RemoteCommand {
  private static final int POLL_MILLIS = 250;

  @Parameters(
      paramLabel = "PATTERN",
      arity = "0..1",
      description = "Such as 'order.*'. By default, every topic but Onward's own.")
  String pattern = ">";

  @Option(
      names = {"-n", "--last"},
      paramLabel = "N",
      description = "Start with up to this many earlier messages. By default 10.")
  int last = 10;

  @Option(names = "--no-follow", description = "Stop after the earlier messages.")
  boolean noFollow;

  TailCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) throws InterruptedException {
    if (last < 0 || last > Limits.PAGE_ITEMS) {
      throw new InvalidException("--last is " + last + "; give from 0 to " + Limits.PAGE_ITEMS);
    }
    ObjectNode query = Json.object().put("topic", pattern).put("limit", Math.max(last, 1));
    JsonNode page = api.get(Api.path("tail") + Api.query(query));
    if (last > 0) {
      page.path("items").forEach(this::print);
    }
    while (!noFollow) {
      JsonNode after = page.path("next");
      query.put("limit", Limits.PAGE_ITEMS).set("after", after);
      page = api.get(Api.path("tail") + Api.query(query));
      page.path("items").forEach(this::print);
      if (page.path("items").size() < Limits.PAGE_ITEMS / 10) {
        Thread.sleep(after.equals(page.path("next")) ? POLL_MILLIS : 10);
      }
    }
  }

  private void print(JsonNode message) {
    remote.show(
        message,
        () ->
            shell.print(
                String.join(
                    "  ",
                    Text.time(message.path("publishedAt")),
                    Text.of(message.path("id")),
                    Text.of(message.path("topic")),
                    Text.brief(new String(message.path("bodyBase64").binaryValue(), UTF_8)))));
  }
}
