package dev.onward.server.cli;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The parked deliveries that a retry or a discard is for: some ids, a filter, or all. */
final class ParkedSelection {
  @Parameters(
      paramLabel = "ID",
      arity = "0..*",
      description = "Ids from list, in place of filters.")
  List<String> ids = new ArrayList<>();

  @Mixin ParkedOptions options = new ParkedOptions();

  @Option(names = "--all", description = "Every parked delivery.")
  boolean all;

  @Option(names = "--dry-run", description = "Only count them.")
  boolean dryRun;

  enum Action {
    RETRY("retry", "Retrying", "Retried"),
    DISCARD("discard", "Discarding", "Discarded");

    private final String verb;
    private final String doing;
    private final String done;

    Action(String verb, String doing, String done) {
      this.verb = verb;
      this.doing = doing;
      this.done = done;
    }
  }

  private long count;

  void apply(Remote remote, Action action, boolean newKey) {
    ObjectNode filter = options.body();
    boolean byFilter = all || !filter.isEmpty();
    if (byFilter != ids.isEmpty()) {
      throw new InvalidException(
          "say what to "
              + action.verb
              + " with either ids, filters such as --subscription, or --all");
    }
    Api api = remote.api().patient();
    try {
      if (!byFilter) {
        // A mistyped id stops the command before it changes anything.
        ids.forEach(id -> api.get(Api.path("parked", id)));
        ids.stream().distinct().forEach(id -> one(api, action, id, newKey));
      } else if (dryRun) {
        count = matching(api, action, filter);
      } else {
        many(api, remote.shell, action, filter, newKey);
      }
    } catch (OnwardException e) {
      throw count == 0
          ? e
          : new OnwardException(
              e.getMessage()
                  + ". "
                  + action.done
                  + " "
                  + Text.count(count, "delivery")
                  + " by then.",
              e);
    }
    remote.show(
        Json.object().put("count", count),
        (dryRun ? "Would " + action.verb : action.done)
            + " "
            + Text.count(count, "delivery")
            + ".");
  }

  private void one(Api api, Action action, String id, boolean newKey) {
    if (!dryRun && action == Action.RETRY) {
      api.send("POST", Api.path("parked", id, "retry") + (newKey ? "?newKey=true" : ""));
    } else if (!dryRun) {
      api.send("DELETE", Api.path("parked", id));
    }
    count++;
  }

  private static ObjectNode request(ObjectNode filter) {
    return filter.isEmpty() ? Json.object().put("all", true) : filter.deepCopy();
  }

  private static long matching(Api api, Action action, ObjectNode filter) {
    return api.send("POST", Api.path("parked", action.verb), request(filter).put("dryRun", true))
        .path("count")
        .asLong();
  }

  private void many(Api api, Shell shell, Action action, ObjectNode filter, boolean newKey) {
    ObjectNode request = newKey ? request(filter).put("newKey", true) : request(filter);
    try (Progress progress =
        new Progress(shell, action.doing, "", () -> matching(api, action, filter))) {
      api.call(
          "POST",
          Api.path("parked", action.verb),
          Map.of("Accept", "application/x-ndjson"),
          Json.MAPPER.writeValueAsBytes(request),
          steps -> follow(new Lines(steps), progress));
    }
  }

  private long follow(Lines steps, Progress progress) throws IOException {
    for (byte[] line = steps.next(); line != null; line = steps.next()) {
      JsonNode step = Json.MAPPER.readTree(line);
      if (step.has("detail")) {
        throw new OnwardException(step.get("detail").asString());
      }
      count = step.path("count").asLong(count);
      progress.reach(count);
      if (step.has("done")) {
        return count;
      }
    }
    throw new IOException("it was cut short");
  }
}
