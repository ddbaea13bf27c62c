package dev.onward.server.cli;

import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(name = "tokens", description = "List, create and delete scoped tokens.")
final class TokensCommand extends RemoteCommand {
  TokensCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) {
    list();
  }

  @Command(description = "List the tokens and their scopes.")
  void list() {
    remote.show(
        remote.api().list(Api.path("tokens"), Json.object(), Integer.MAX_VALUE),
        new Table().text("NAME", "/name").time("CREATED", "/createdAt").text("SCOPES", "/scopes"),
        "No tokens. Add one: onward tokens create NAME SCOPE...");
  }

  @Command(description = "Make a token and print it. It is never shown again.")
  void create(
      @Parameters(index = "0", paramLabel = "NAME", description = "Who will use it.") String name,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "SCOPE",
              description = "publish:PATTERN, consume:SUBSCRIPTION, read or admin.")
          List<String> scopes) {
    ObjectNode request = Json.object().put("name", name);
    scopes.forEach(request.putArray("scopes")::add);
    JsonNode made = remote.api().send("POST", Api.path("tokens"), request);
    remote.show(made, made.path("token").asString());
  }

  @Command(description = "Revoke a token.")
  void delete(@Parameters(paramLabel = "NAME", description = "Its name.") String name) {
    remote.api().send("DELETE", Api.path("tokens", name));
    remote.show(Json.object().put("name", name), "Deleted " + name + ".");
  }
}
