package dev.onward.server.cli;

import dev.onward.OnwardException;
import dev.onward.State;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "status",
    description = "Show each subscription's counts, and what needs attention.")
final class StatusCommand extends RemoteCommand {
  @Parameters(paramLabel = "SUBSCRIPTION", arity = "0..1", description = "Only this one.")
  @Nullable String name;

  @Option(
      names = {"-w", "--watch"},
      description = "Refresh every second, until Ctrl-C.")
  boolean watch;

  StatusCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run(Api api) throws InterruptedException {
    show(fetch(api));
    while (watch) {
      Thread.sleep(1000);
      ObjectNode status;
      try {
        status = fetch(api);
      } catch (OnwardException e) {
        // A watch is often kept through a restart, so it reports the gap and goes on.
        status = Json.object().put("ready", false);
        status.putArray("problems").add(e.getMessage());
      }
      show(status);
    }
  }

  private ObjectNode fetch(Api api) {
    ObjectNode status = api.get(Api.path("status")).asObject();
    if (name != null) {
      status.putArray("subscriptions").add(api.get(Api.path("subscriptions", name)));
    } else if (status.path("ready").asBoolean(true)) {
      JsonNode all = api.list(Api.path("subscriptions"), Json.object(), Integer.MAX_VALUE);
      status.set("subscriptions", all.path("items"));
    } else {
      status.putNull("subscriptions");
    }
    return status;
  }

  private void show(JsonNode status) {
    remote.show(status, () -> print(status));
  }

  private void print(JsonNode status) {
    if (watch) {
      shell.newScreen();
    }
    if (status.hasNonNull("subscriptions")) {
      shell.print(
          "Ready. %s published, %s unrouted, %s invalid. Outbox lag %s."
              .formatted(
                  Text.of(status.path("published")),
                  Text.of(status.path("unrouted")),
                  Text.of(status.path("invalid")),
                  Text.of(status.path("outboxLag"))));
    } else {
      shell.print("Not ready.");
    }
    status.path("problems").forEach(problem -> shell.print("! " + problem.asString()));
    long parkedUnrouted = status.path("parkedUnrouted").asLong(0);
    if (parkedUnrouted > 0) {
      shell.print(
          "! "
              + Text.count(parkedUnrouted, "message")
              + " parked as unrouted; see onward parked list --reason unrouted");
    }
    if (status.hasNonNull("subscriptions")) {
      shell.print("");
      print(status.path("subscriptions").asArray());
    }
  }

  private void print(ArrayNode subscriptions) {
    Table table =
        new Table()
            .text("SUBSCRIPTION", "/name")
            .column("STATE", each -> state(each.path("status")));
    Set<State> rare = Set.of(State.SCHEDULED, State.AWAITING, State.DROPPED, State.CANCELLED);
    for (State state : State.values()) {
      String count = "/status/counts/" + state.name().toLowerCase(Locale.ROOT);
      if (!rare.contains(state)
          || subscriptions.valueStream().anyMatch(each -> each.at(count).asLong(0) > 0)) {
        table.number(state.name(), count);
      }
    }
    table
        .column("OLDEST", each -> Text.age(each.at("/status/oldestWaiting")))
        .text("TOPICS", "/topics")
        .print(
            shell, subscriptions, "No subscriptions. Add one: onward subscribe NAME PATTERN URL");
    for (JsonNode each : subscriptions) {
      JsonNode status = each.path("status");
      long troubled =
          status.at("/counts/retrying").asLong(0) + status.at("/counts/parked").asLong(0);
      if (status.hasNonNull("lastError") && (troubled > 0 || state(status).startsWith("breaker"))) {
        shell.print(
            "! "
                + Text.of(each.path("name"))
                + " last failed with: "
                + Text.brief(Text.of(status.path("lastError"))));
      }
    }
  }

  private static String state(JsonNode status) {
    String breaker = Text.of(status.path("breaker"));
    if (status.path("paused").asBoolean(false)) {
      return "paused";
    }
    return breaker.equals("closed") ? "active" : "breaker " + breaker;
  }
}
