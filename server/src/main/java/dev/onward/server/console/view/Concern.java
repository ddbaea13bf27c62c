package dev.onward.server.console.view;

import dev.onward.Operations;
import dev.onward.Parked;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import dev.onward.bridges.SourceStatus;
import dev.onward.server.UnassignedParkedCounts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * Something that needs a person's attention.
 *
 * @param rank how urgent its kind is; the lowest comes first
 * @param size how many deliveries or messages it is about
 * @param link where to deal with it, or empty
 * @param action the link's label
 */
public record Concern(
    int rank,
    long size,
    String tone,
    String icon,
    String title,
    String detail,
    String link,
    String action) {
  public static final Comparator<Concern> URGENT_FIRST =
      Comparator.comparingInt(Concern::rank).thenComparingLong(concern -> -concern.size());

  public static List<Concern> of(Operations.Health health, UnassignedParkedCounts parked) {
    List<Concern> all = new ArrayList<>();
    String title =
        health.ready() ? "The health check reports a problem" : "Publishes cannot be stored";
    for (String problem : health.problems()) {
      all.add(new Concern(0, 0, "bad", "problem", title, problem, "", ""));
    }
    if (parked.invalid() > 0) {
      all.add(
          new Concern(
              2,
              parked.invalid(),
              "bad",
              "Parked",
              Show.count(parked.invalid(), "message") + " could not be accepted",
              "From an outbox or a source, and parked for repair.",
              "/parked?reason=invalid",
              "Review"));
    }
    if (parked.unrouted() > 0) {
      all.add(
          new Concern(
              2,
              parked.unrouted(),
              "bad",
              "Parked",
              Show.count(parked.unrouted(), "message") + " parked as unrouted",
              "No subscription took them within the retention. Add one, then retry them.",
              "/parked?reason=unrouted",
              "Review"));
    }
    if (health.unrouted() > 0) {
      all.add(
          new Concern(
              4,
              health.unrouted(),
              "calm",
              "Messages",
              Show.count(health.unrouted(), "message") + " matched no subscription",
              "A new subscription that matches takes them. Look for a mistyped topic.",
              "/messages",
              "See messages"));
    }
    return all;
  }

  /** A source's failure, and a gap that it detected recently. */
  public static List<Concern> of(SourceStatus source) {
    List<Concern> all = new ArrayList<>();
    if (source.error() != null) {
      all.add(ofSource("Source " + source.name() + " is failing", Condition.of(source).meaning()));
    }
    source
        .findRecentGap()
        .ifPresent(gap ->
            all.add(ofSource("Source " + source.name() + " detected a gap", gap.description())));
    return all;
  }

  private static Concern ofSource(String title, String detail) {
    return new Concern(1, 0, "bad", "Sources", title, detail, "/sources", "Inspect");
  }

  /** What is wrong with a subscription, naming the largest of its groups among those given. */
  public static List<Concern> of(SubscriptionStatus status, List<Parked.Group> groups) {
    List<Concern> all = new ArrayList<>();
    String name = status.subscription().name();
    Condition condition = Condition.of(status);
    if (!condition.meaning().isEmpty()) {
      boolean down = condition.tone().equals("bad");
      String error = status.lastError();
      all.add(
          new Concern(
              down ? 1 : 3,
              status.unfinished(),
              condition.tone(),
              "problem",
              name
                  + ": "
                  + condition.label().toLowerCase(Locale.ROOT)
                  + ", with "
                  + Show.count(status.unfinished())
                  + " in its backlog",
              down && error != null ? Show.line(error) : condition.meaning(),
              Links.subscription(name),
              "Inspect"));
    }
    long parked = status.count(State.PARKED);
    if (parked > 0) {
      String cause =
          groups.stream()
              .filter(group -> name.equals(group.subscription()))
              .map(group ->
                  (group.count() < parked ? Show.count(group.count()) + " × " : "") + group.cause())
              .findFirst()
              .orElse("");
      all.add(
          new Concern(
              2,
              parked,
              "bad",
              "Parked",
              name + ": " + Show.deliveries(parked) + " parked",
              cause,
              Links.parkedOf(name),
              "Review"));
    }
    return all;
  }
}
