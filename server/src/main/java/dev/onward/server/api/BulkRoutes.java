package dev.onward.server.api;

import static dev.onward.server.api.Route.Access.ADMIN;
import static dev.onward.server.api.Route.Access.READ;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Onward;
import dev.onward.OnwardException;
import dev.onward.ParkedFilter;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Retrying, discarding and exporting all the parked deliveries that match a filter. */
record BulkRoutes(Onward onward, Workers workers, Capacity capacity) {
  List<Route> routes() {
    return List.of(
        Route.of("POST /v1/parked/retry", ADMIN, workers.blocking(this::retry)),
        Route.of("POST /v1/parked/discard", ADMIN, workers.blocking(this::discard)),
        Route.of(
            "GET /v1/parked/export?" + ParkedRoutes.FILTERS, READ, workers.blocking(this::export)));
  }

  private Reply retry(Call call) {
    ObjectNode body = object(call);
    boolean newKey = takeFlag(body, "newKey");
    return apply(
        call,
        body,
        (filter, progress) -> call.on(onward).parked().retryAll(filter, newKey, progress));
  }

  private Reply discard(Call call) {
    return apply(call, object(call), call.on(onward).parked()::discardAll);
  }

  private Reply apply(
      Call call, ObjectNode body, BiFunction<ParkedFilter, LongConsumer, Long> action) {
    boolean dryRun = takeFlag(body, "dryRun");
    boolean all = takeFlag(body, "all");
    ParkedFilter filter = ParkedFilter.fromJson(body);
    if (filter.toJson().isEmpty() && !all) {
      throw new InvalidException("no filter is given; add one, or \"all\": true to take them all");
    }
    Function<LongConsumer, Long> work =
        progress -> dryRun ? onward.parked().count(filter) : action.apply(filter, progress);
    return Objects.toString(call.headers().get("Accept"), "").contains(Download.NDJSON)
        ? withProgress(download(call), work)
        : Reply.ok(Views.count(work.apply(count -> {})));
  }

  private static Reply withProgress(Download download, Function<LongConsumer, Long> work) {
    JsonNode last;
    try {
      long total = work.apply(count -> download.write(line(Views.count(count))));
      last = Views.count(total).put("done", true);
    } catch (OnwardException e) {
      if (!download.begun()) {
        throw e;
      }
      last = Problem.of(e).toJson();
    }
    download.write(line(last));
    return download.end();
  }

  private Reply export(Call call) {
    ParkedFilter filter = ParkedRoutes.filter(call);
    Download download = download(call);
    ParkedExport.write(onward.parked(), filter, lines -> download.write(Buffer.buffer(lines)));
    return download.end();
  }

  private static Buffer line(JsonNode json) {
    return Buffer.buffer(Json.bytes(json)).appendString("\n");
  }

  private Download download(Call call) {
    return new Download(
        call.exchange(), capacity.patience(), Map.of("Content-Type", Download.NDJSON));
  }

  private static ObjectNode object(Call call) {
    if (call.json() instanceof ObjectNode object) {
      return object;
    }
    throw new InvalidException("the body must be an object of filters");
  }

  private static boolean takeFlag(ObjectNode body, String name) {
    return Fields.of("", Json.object().set(name, body.remove(name)), name).bool(name).orElse(false);
  }
}
