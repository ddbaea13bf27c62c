package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.ADMIN;
import static dev.onward.server.api.Route.Access.OPEN;
import static dev.onward.server.api.Route.Access.READ;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.onward.Durations;
import dev.onward.Limits;
import dev.onward.Operations;
import dev.onward.Page;
import dev.onward.SubscriptionStatus;
import dev.onward.UnavailableException;
import dev.onward.server.UnassignedParkedCounts;
import dev.onward.server.UrlMasking;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The node as a whole: health, totals, metrics, the record of actions, backup and OpenAPI. */
record NodeRoutes(Api.Parts parts, Workers workers, Workers bulkWorkers, Capacity capacity) {
  private static final int PIECE_BYTES = 256 << 10;

  List<Route> routes() {
    return List.of(
        Route.of("GET /healthz", OPEN, call -> completedFuture(state("alive"))),
        Route.of("GET /readyz", OPEN, call -> completedFuture(ready())),
        Route.of("GET /openapi.json", OPEN, workers.blocking(call -> openApi())),
        Route.of("GET /metrics", READ, workers.blocking(call -> metrics())),
        Route.of("GET /v1/status", READ, workers.blocking(this::status)),
        Route.of("GET /v1/actions?limit&after", READ, workers.blocking(this::actions)),
        Route.of("GET /v1/backup", ADMIN, bulkWorkers.blocking(this::backup)));
  }

  private Reply ready() {
    if (!parts.onward().operations().ready()) {
      throw new Problem(503, "publishes cannot be stored now; /v1/status and the log say why");
    }
    return state("ready");
  }

  private static Reply state(String state) {
    return Reply.ok(Json.object().put("status", state));
  }

  private static Reply openApi() {
    try (InputStream in = requireNonNull(NodeRoutes.class.getResourceAsStream("openapi.json"))) {
      return Reply.of(200, Reply.JSON, in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Reply metrics() {
    return Reply.of(
        200, "text/plain; version=0.0.4; charset=utf-8", parts.metrics().get().getBytes(UTF_8));
  }

  private Reply status(Call call) {
    Operations.Health health = parts.onward().operations().health();
    List<SubscriptionStatus> all = health.ready() ? subscriptions() : List.of();
    UnassignedParkedCounts parked = UnassignedParkedCounts.read(parts.onward(), health);
    List<String> problems =
        Stream.concat(health.problems().stream(), parts.sources().problems().stream())
            .map(problem -> UrlMasking.maskUrlsInText(call.caller(), problem))
            .toList();
    return Reply.ok(
        Json.object()
            .put("ready", health.ready())
            .set("problems", Views.texts(problems))
            .put("published", health.published())
            .put("unrouted", health.unrouted())
            .put("parkedUnrouted", parked.unrouted())
            .put("invalid", parked.invalid())
            .put("outboxLag", Durations.format(health.outboxLag()))
            .put("maxBody", parts.onward().operations().maxBody())
            .put("subscriptions", all.size())
            .set(
                "counts",
                Views.counts(state -> all.stream().mapToLong(s -> s.count(state)).sum())));
  }

  private List<SubscriptionStatus> subscriptions() {
    List<SubscriptionStatus> all = new ArrayList<>();
    String after = null;
    do {
      Page<SubscriptionStatus> page = parts.onward().subscriptions().list(Limits.PAGE_ITEMS, after);
      all.addAll(page.items());
      after = page.next();
    } while (after != null);
    return all;
  }

  private Reply actions(Call call) {
    capacity.requireRoomToAnswer();
    return Reply.page(
        parts.onward().operations().actions(call.limit(), call.after()), Views::action);
  }

  /** The copy is made in an owner-only folder, and deleted once it is sent. */
  private Reply backup(Call call) {
    try {
      Path folder = Files.createTempDirectory(parts.scratch(), "onward-backup");
      Path copy = folder.resolve("onward.db");
      try {
        call.on(parts.onward()).operations().backup(copy);
        return send(call, copy);
      } finally {
        Files.deleteIfExists(copy);
        Files.delete(folder);
      }
    } catch (IOException e) {
      throw new UnavailableException("the server cannot write the copy: " + e.getMessage(), e);
    }
  }

  private Reply send(Call call, Path file) throws IOException {
    Download download =
        new Download(
            call.exchange(),
            capacity.patience(),
            Map.of(
                "Content-Type", "application/vnd.sqlite3",
                "Content-Length", String.valueOf(Files.size(file)),
                "Cache-Control", "no-store"));
    try (InputStream in = Files.newInputStream(file)) {
      for (byte[] piece = in.readNBytes(PIECE_BYTES);
          piece.length > 0;
          piece = in.readNBytes(PIECE_BYTES)) {
        download.write(Buffer.buffer(piece));
      }
    }
    return download.end();
  }
}
