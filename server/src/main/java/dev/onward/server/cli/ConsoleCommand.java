package dev.onward.server.cli;

import dev.onward.server.Server;
import picocli.CommandLine.Command;
import tools.jackson.databind.JsonNode;

@Command(
    name = "console",
    description = "Print a new single-use link that signs in to the console.")
final class ConsoleCommand extends RemoteCommand {
  /** What a starting server prints in place of a link. */
  static final String HINT = "For a link that signs in to the console, run: onward console";

  ConsoleCommand(Shell shell) {
    super(shell);
  }

  /**
   * The start-up line about the console. A link grants admin access, so only a terminal gets one.
   */
  static String formatStartupLine(Shell shell, Server server) {
    return shell.outIsTerminal() ? "Console (this link works once): " + server.signInLink() : HINT;
  }

  @Override
  void run(Api api) {
    JsonNode link = api.send("POST", Api.path("sign-in-links"));
    remote.show(link, link.path("url").asString());
  }
}
