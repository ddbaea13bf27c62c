package dev.onward.bench.features;

import dev.onward.Outcome;
import dev.onward.Target;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Server;
import dev.onward.http.HttpTarget;
import dev.onward.http.OnwardClient;
import dev.onward.http.OnwardHeaders;
import dev.onward.http.Pulled;
import dev.onward.http.Spool;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The features of the server, through the Java client and an endpoint in this process. */
final class HttpFeatures {
  private static final Logger LOG = LoggerFactory.getLogger(HttpFeatures.class);

  private final Trial trial;
  private final Server server;
  private final OnwardClient client;
  private final Vertx vertx = Vertx.vertx();
  private final Arrivals arrivals = new Arrivals();

  /** One of this class's features. */
  @FunctionalInterface
  interface Choice {
    Feature of(HttpFeatures features) throws Exception;
  }

  private HttpFeatures(Trial trial, Store store) throws Exception {
    this.trial = trial;
    AutoCloseable stop = () -> vertx.close().await();
    trial.closing(stop);
    server = new Server(trial, trial.database(store).url());
    client = server.client();
  }

  static Feature.Setup served(Choice choice) {
    return (trial, store) -> choice.of(new HttpFeatures(trial, store)).warmedUp(trial);
  }

  private HttpTarget endpoint(BiConsumer<HttpServerRequest, Buffer> answer) {
    int port =
        vertx
            .createHttpServer()
            .requestHandler(
                request -> request.body().onSuccess(body -> answer.accept(request, body)))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    return HttpTarget.to("http://127.0.0.1:" + port + "/hook");
  }

  private Channel channel(Target target) {
    return new Channel(trial, server.subscribe(Feature.NAME, target), arrivals);
  }

  private void accept(HttpServerRequest request, Buffer body, int status) {
    arrivals.add(body.getBytes());
    request.response().setStatusCode(status).end();
  }

  Feature push() {
    return new Feature(
        channel(endpoint((request, body) -> accept(request, body, 204)).build()),
        client::publish,
        true);
  }

  Feature spool() throws IOException {
    Channel channel = push().channel();
    Spool spool = trial.closing(Spool.open(client, trial.folder().resolve("spool.db"), 4L << 30));
    return new Feature(channel, spool::publish, false);
  }

  Feature pull() {
    Channel channel = channel(Target.PULL);
    Consumers.start(
        trial,
        () -> {
          List<Pulled> pulled = client.pull(Feature.NAME, Consumers.BATCH, Consumers.WAIT);
          pulled.forEach(delivery -> arrivals.add(delivery.body()));
          if (!pulled.isEmpty()) {
            client.settle(
                Feature.NAME,
                pulled.stream().map(each -> each.settlement(Outcome.done())).toList());
          }
        });
    return new Feature(channel, client::publish, true);
  }

  /** The endpoint answers 202, and calls back at once. */
  Feature callback() {
    HttpClient caller = vertx.createHttpClient(new PoolOptions().setHttp1MaxSize(64));
    HttpTarget target =
        endpoint((request, body) -> {
          accept(request, body, 202);
          String url = request.getHeader(OnwardHeaders.CALLBACK);
          caller
              .request(new RequestOptions().setMethod(HttpMethod.POST).setAbsoluteURI(url))
              .compose(call -> call.send().compose(HttpClientResponse::body))
              .onFailure(cause -> LOG.error("a callback failed", cause));
        });
    return new Feature(channel(target.deferOn202().build()), client::publish, true);
  }

  /** The endpoint echoes, and a message has arrived when its sender has the reply. */
  Feature request() {
    return new Feature(
        channel(endpoint((request, body) -> request.response().end(body)).build()),
        message ->
            arrivals.add(
                client.request(message, Duration.ofSeconds(20)).reply().orElseThrow().body()),
        false);
  }
}
