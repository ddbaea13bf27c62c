package dev.onward.server.console;

import dev.onward.InvalidException;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.ParkedDeliveries;
import dev.onward.ParkedFilter;
import dev.onward.UnavailableException;
import dev.onward.server.api.ParkedExport;
import dev.onward.server.console.Routes.Access;
import dev.onward.server.console.view.Job;
import dev.onward.server.console.view.Params;
import dev.onward.server.console.view.Show;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Parked deliveries by the many: groups, search, export and bulk actions. */
final class ParkedPages {
  private static final int PAGE = 25;
  private static final int SAMPLE = 5;

  private final Jobs jobs;

  ParkedPages(Jobs jobs) {
    this.jobs = jobs;
  }

  void addTo(Routes routes) {
    routes.get(
        "/parked",
        visit ->
            visit.attempt(
                () -> search(visit),
                () -> list(visit, List.of(), new Page<>(List.of(), null), "")));
    routes.get("/parked/export", ParkedPages::export);
    for (String verb : List.of("retry", "discard")) {
      routes.get("/parked/bulk/" + verb, Access.ADMIN, visit -> dryRun(visit, verb));
      routes.post("/parked/bulk/" + verb, visit -> start(visit, verb));
    }
    routes.get(
        "/jobs/:id", visit -> visit.render("job", Map.of("job", jobs.find(visit.part("id")))));
    routes.post(
        "/jobs/:id/stop",
        visit -> {
          Job job = jobs.find(visit.part("id"));
          job.stop();
          visit.redirect(job.path());
        });
  }

  private void search(Visit visit) {
    Params conditions = ParkedQuery.conditions(visit.query());
    ParkedFilter filter = ParkedQuery.filter(conditions);
    ParkedDeliveries parked = visit.onward().parked();
    Page<Parked> page = parked.search(filter, PAGE, visit.after());
    boolean first = visit.after() == null;
    // Groups know only their subscription and reason, so they fit no narrower filter.
    boolean grouped = first && conditions.without("subscription").without("reason").isEmpty();
    List<Parked.Group> groups =
        !grouped
            ? List.of()
            : parked.groups().stream()
                .filter(group ->
                    filter.subscription().stream()
                        .allMatch(name -> name.equals(group.subscription())))
                .filter(group -> filter.reason().stream().allMatch(group.reason()::equals))
                .toList();
    String total;
    if (first && page.next() == null) {
      total = Show.deliveries(page.items().size());
    } else if (filter.text().isPresent()
        || !filter.fields().isEmpty()
        || !filter.headers().isEmpty()) {
      // Counting would read every body, where a page stops at its last match.
      total = "Matching deliveries";
    } else {
      total = Show.deliveries(parked.count(filter));
    }
    list(visit, groups, page, total);
  }

  private void list(Visit visit, List<Parked.Group> groups, Page<Parked> page, String total) {
    visit.render(
        "parked",
        Map.of(
            "query",
            visit.query(),
            "filter",
            ParkedQuery.conditions(visit.query()),
            "fields",
            ParkedQuery.FIELDS,
            "groups",
            groups,
            "page",
            page,
            "total",
            total,
            "jobs",
            jobs.running()));
  }

  private static void dryRun(Visit visit, String verb) {
    Params asked = visit.query();
    ParkedFilter filter = ParkedQuery.filter(asked);
    ParkedDeliveries parked = visit.onward().parked();
    List<Parked> newest = new ArrayList<>();
    String after = null;
    do {
      Page<Parked> page = parked.search(filter, SAMPLE, after);
      newest.addAll(page.items());
      after = page.next();
    } while (newest.isEmpty() && after != null);
    if (newest.isEmpty()) {
      visit.redirect(asked.link("/parked"));
      return;
    }
    // Both ends are fixed now, so that the action takes no more than the person was shown.
    Instant end =
        newest.stream().map(Parked::parkedAt).max(Instant::compareTo).orElseThrow().plusMillis(1);
    Params fixed =
        asked
            .with("since", filter.since().map(Instant::toString).orElse(null))
            .with("until", filter.until().filter(end::isAfter).orElse(end).toString());
    visit.render(
        "bulk",
        Map.of(
            "verb", verb,
            "asked", asked,
            "filter", fixed,
            "count", parked.count(ParkedQuery.filter(fixed)),
            "sample", newest,
            "newKey", ParkedQuery.NEW_KEY));
  }

  private void start(Visit visit, String verb) {
    Params conditions = visit.query();
    String count = visit.form().get("count");
    if (!conditions.has("until") || !count.matches("\\d{1,18}")) {
      throw new InvalidException(
          "a bulk action starts from its dry run; open it from the parked deliveries");
    }
    ParkedFilter filter = ParkedQuery.filter(conditions);
    ParkedDeliveries parked = visit.onward().parked();
    boolean newKey = visit.form().has("newKey");
    Job job = new Job(verb, visit.caller().name(), conditions, Long.parseLong(count));
    jobs.start(
        job,
        progress ->
            verb.equals("retry")
                ? parked.retryAll(filter, newKey, progress)
                : parked.discardAll(filter, progress));
    visit.redirect(job.path());
  }

  private static void export(Visit visit) {
    ParkedFilter filter = ParkedQuery.filter(visit.query());
    HttpServerResponse response = visit.attachment("parked.ndjson").setChunked(true);
    ParkedExport.write(visit.onward().parked(), filter, lines -> send(response, lines));
    response.end();
  }

  /** Waits for the write, which keeps one page in memory however slow the browser is. */
  private static void send(HttpServerResponse response, byte[] lines) {
    try {
      response
          .write(Buffer.buffer(lines))
          .toCompletionStage()
          .toCompletableFuture()
          .orTimeout(1, TimeUnit.MINUTES)
          .join();
    } catch (CompletionException e) {
      throw new UnavailableException("the browser stopped reading the export", e);
    }
  }
}
