package dev.onward.server.console;

import dev.onward.Operations;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import dev.onward.bridges.SourceStatus;
import dev.onward.bridges.Sources;
import dev.onward.server.UnassignedParkedCounts;
import dev.onward.server.UrlMasking;
import dev.onward.server.console.view.Concern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The pages about the server as a whole: the overview, sources and operators' actions. */
final class OverviewPages {
  private static final int CONCERNS = 6;
  private static final int SUBSCRIPTIONS = 8;
  private static final int ACTIONS = 50;
  private static final Comparator<SubscriptionStatus> BUSIEST_FIRST =
      Comparator.<SubscriptionStatus>comparingLong(
              status -> status.unfinished() + status.count(State.PARKED))
          .reversed();

  private final Pulse pulse;
  private final Sources sources;

  OverviewPages(Pulse pulse, Sources sources) {
    this.pulse = pulse;
    this.sources = sources;
  }

  void addTo(Routes routes) {
    routes.get("/", this::overview);
    routes.get("/sources", visit -> visit.render("sources", Map.of("sources", listSources(visit))));
    routes.get(
        "/actions",
        visit ->
            visit.render(
                "actions",
                Map.of(
                    "query",
                    visit.query(),
                    "page",
                    visit.onward().operations().actions(ACTIONS, visit.after()))));
  }

  private List<SourceStatus> listSources(Visit visit) {
    return sources.list().stream()
        .map(source -> UrlMasking.maskSource(visit.caller(), source))
        .toList();
  }

  private void overview(Visit visit) {
    Operations.Health health = visit.onward().operations().health();
    Pulse.Reading reading = health.ready() ? pulse.read() : new Pulse.Reading(List.of(), List.of());
    List<Concern> concerns =
        new ArrayList<>(Concern.of(health, UnassignedParkedCounts.read(visit.onward(), health)));
    listSources(visit).forEach(source -> concerns.addAll(Concern.of(source)));
    reading
        .subscriptions()
        .forEach(status -> concerns.addAll(Concern.of(status, reading.groups())));
    concerns.sort(Concern.URGENT_FIRST);
    // Shown by name, so that rows do not swap under the pointer at each refresh.
    List<SubscriptionStatus> busiest =
        reading.subscriptions().stream()
            .sorted(BUSIEST_FIRST)
            .limit(SUBSCRIPTIONS)
            .sorted(Comparator.comparing(status -> status.subscription().name()))
            .toList();
    visit.render(
        "overview",
        Map.of(
            "health", health,
            "concerns", concerns.stream().limit(CONCERNS).toList(),
            "moreConcerns", Math.max(0, concerns.size() - CONCERNS),
            "charts", pulse.charts(),
            "busiest", busiest,
            "subscriptions", reading.subscriptions().size()));
  }
}
