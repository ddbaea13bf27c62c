package dev.onward.server.api;

import dev.onward.Onward;
import dev.onward.bridges.Sources;
import dev.onward.server.Caller;
import dev.onward.server.Tokens;
import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Every route of the HTTP API, and the threads that they share. */
public final class Api implements AutoCloseable {
  private final Workers workers = new Workers("onward-api", 8, 4_096);

  /** Replays, exports and bulk changes take minutes, and must not hold up the rest. */
  private final Workers bulkWorkers = new Workers("onward-api-bulk", 4, 64);

  private final Capacity capacity;
  private final Handler<HttpServerRequest> console;
  private final ConsumeRoutes consume;
  private final List<Route> routes;
  private final Gate gate;

  /**
   * What the routes work on.
   *
   * @param onward the node
   * @param tokens who may call
   * @param sources the node's sources
   * @param metrics gives the metrics in Prometheus's text form, and may block
   * @param scratch a folder with room for a copy of the store
   * @param signInLinks creates a sign-in link for a caller, given the origin that the request used
   */
  public record Parts(
      Onward onward,
      Tokens tokens,
      Sources sources,
      Supplier<String> metrics,
      Path scratch,
      BiFunction<Caller, String, String> signInLinks) {}

  /** The API of a node. Requests for other paths go to the console. */
  public Api(Parts parts, Capacity capacity, Handler<HttpServerRequest> console) {
    this.capacity = capacity;
    this.console = console;
    Onward onward = parts.onward();
    consume = new ConsumeRoutes(onward, parts.tokens(), workers, capacity);
    routes =
        Stream.of(
                new PublishRoutes(onward, workers).routes(),
                consume.routes(),
                new MessageRoutes(onward, workers, capacity).routes(),
                new SubscriptionRoutes(onward, workers, bulkWorkers).routes(),
                // First, so that /v1/parked/export is not taken for an id.
                new BulkRoutes(onward, bulkWorkers, capacity).routes(),
                new ParkedRoutes(onward, workers, capacity).routes(),
                new TokenRoutes(parts.tokens(), parts.signInLinks(), workers).routes(),
                new SourceRoutes(onward, parts.sources(), workers).routes(),
                new NodeRoutes(parts, workers, bulkWorkers, capacity).routes())
            .flatMap(List::stream)
            .toList();
    gate =
        new Gate(routes, new Authenticator(parts.tokens(), workers), onward.operations().maxBody());
  }

  List<Route> routes() {
    return routes;
  }

  void handle(HttpServerRequest request, Client client, Context loop, boolean paused) {
    String path = request.path();
    if (path != null && gate.owns(path)) {
      gate.handle(new Exchange(request, client, loop, capacity), paused);
    } else {
      client.expectBody(capacity.patience().toNanos(), client::close);
      request.end().onComplete(read -> client.bodyEnded());
      request.response().bodyEndHandler(sent -> loop.runOnContext(ignored -> client.end()));
      console.handle(request);
      request.resume();
    }
  }

  /** Ends the long-polls, which would otherwise hold up a shutdown. */
  public void stopWaiting() {
    consume.stopWaiting();
  }

  @Override
  public void close() {
    workers.close();
    bulkWorkers.close();
  }
}
