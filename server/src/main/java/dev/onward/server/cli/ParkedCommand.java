package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(
    name = "parked",
    description = "Find, repair, retry and discard parked deliveries.",
    subcommands = {ParkedEdit.class})
final class ParkedCommand {
  private static final int SHOWN_BODY_BYTES = 4096;

  private final Shell shell;

  ParkedCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Count them by subscription and cause, largest group first.")
  void groups(
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "100",
              description = "By default 100.")
          int limit,
      @Mixin Remote remote) {
    remote.show(
        remote.api().list(Api.path("parked", "groups"), Json.object(), limit),
        new Table()
            .number("COUNT", "/count")
            .text("SUBSCRIPTION", "/subscription")
            .text("REASON", "/reason")
            .time("LATEST", "/lastAt")
            .text("CAUSE", "/cause"),
        "Nothing is parked.");
  }

  @Command(description = "List those that match, newest first.", abbreviateSynopsis = true)
  void list(
      @Mixin ParkedOptions filter,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "50",
              description = "By default 50.")
          int limit,
      @Mixin Remote remote) {
    remote.show(
        remote.api().patient().list(Api.path("parked"), filter.query(), limit),
        new Table()
            .text("ID", "/id")
            .time("PARKED", "/parkedAt")
            .text("SUBSCRIPTION", "/subscription")
            .text("TOPIC", "/topic")
            .text("REASON", "/reason")
            .column("ERROR", item -> Text.brief(Text.of(item.path("error")))),
        filter.body().isEmpty() ? "Nothing is parked." : "No parked delivery matches.");
  }

  @Command(description = "Show one, with its error, attempts and body.")
  void show(
      @Parameters(paramLabel = "ID", description = "Its id, from list.") String id,
      @Option(names = "--body", description = "Print only the body, whole.") boolean body,
      @Mixin Remote remote) {
    Api api = remote.api();
    if (body) {
      remote.copy(api, Api.path("parked", id, "body"));
      return;
    }
    JsonNode parked = api.get(Api.path("parked", id));
    remote.show(
        parked,
        () -> {
          Details.fields(
              shell,
              parked,
              "id",
              "messageId",
              "subscription",
              "topic",
              "key",
              "reason",
              "parkedAt",
              "contentType",
              "size");
          shell.printLines("\nError:\n" + Text.of(parked.path("error")) + "\n\n");
          Details.attempts(shell, parked.path("attempts"));
          byte[] start =
              api.get(Api.path("parked", id, "body"), in -> in.readNBytes(SHOWN_BODY_BYTES));
          shell.printLines("\nBody:\n" + new String(start, UTF_8));
          if (parked.path("size").asInt(0) > start.length) {
            shell.print("... (--body prints all of it)");
          }
        });
  }

  @Command(
      description = "Deliver them again, through each subscription's limits.",
      abbreviateSynopsis = true)
  void retry(
      @Mixin ParkedSelection selection,
      @Option(
              names = "--new-key",
              description = "Send new idempotency keys, so that the target acts on them again.")
          boolean newKey,
      @Mixin Remote remote) {
    selection.apply(remote, ParkedSelection.Action.RETRY, newKey);
  }

  @Command(description = "Delete them for good.", abbreviateSynopsis = true)
  void discard(@Mixin ParkedSelection selection, @Mixin Remote remote) {
    selection.apply(remote, ParkedSelection.Action.DISCARD, false);
  }

  @Command(
      description = "Print those that match as NDJSON, which publish reads.",
      abbreviateSynopsis = true)
  void export(
      @Mixin ParkedOptions filter,
      @Option(
              names = {"-o", "--output"},
              paramLabel = "FILE",
              description = "Save to a new file, whole or not at all.")
          @Nullable Path file,
      @Mixin Remote remote) {
    String path = Api.path("parked", "export") + Api.query(filter.query());
    if (file == null) {
      remote.copy(remote.api().patient(), path);
    } else {
      remote.download(remote.api(), path, file);
    }
  }
}
