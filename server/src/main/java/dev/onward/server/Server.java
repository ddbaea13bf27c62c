package dev.onward.server;

import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.OnwardException;
import dev.onward.bridges.Sources;
import dev.onward.bridges.table.TableSourceType;
import dev.onward.http.HttpTargetType;
import dev.onward.server.api.Api;
import dev.onward.server.api.Capacity;
import dev.onward.server.console.Console;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server: an engine node, its sources, the HTTP API and the console. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  /** How long requests in progress have, at a shutdown, before the engine stops under them. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final Deque<AutoCloseable> parts;
  private final Port port;
  private final Onward onward;
  private final Tokens tokens;
  private final Console console;
  private final Api api;
  private final String linkBase;

  private Server(ServerSettings settings, Deque<AutoCloseable> parts) {
    this.parts = parts;
    Config config =
        settings.config == null ? Config.EMPTY : Config.load(settings.config, System.getenv());
    Vertx vertx = vertx();
    parts.push(() -> await(vertx.close(), GRACE));
    Capacity capacity = Capacity.of(settings.bufferBytes, settings.clientTimeout);
    CompletableFuture<Api> ready = new CompletableFuture<>();
    port = new Port(vertx, settings, capacity, ready);
    String publicUrl = port.publicUrl();
    linkBase = settings.publicUrl == null ? port.url() : publicUrl;

    Database database = closeLater(Database.open(settings));
    String adminToken =
        settings.token == null ? AdminToken.findOrCreate(settings.dataFolder) : settings.token;
    Metrics metrics = closeLater(new Metrics());
    OnwardBuilder builder =
        database
            .builder()
            .targetType(new HttpTargetType(vertx, () -> publicUrl))
            .extension(metrics.extension())
            .maxBody(settings.maxBody)
            .dropUnrouted(
                Stream.concat(settings.dropUnrouted.stream(), config.dropUnrouted().stream())
                    .toArray(String[]::new))
            .shutdownTimeout(settings.shutdownTimeout);
    config.subscriptions().forEach(builder::subscribe);
    onward =
        closeLater(
            (settings.retention == null ? builder : builder.retention(settings.retention)).start());
    Sources sources =
        closeLater(
            new Sources(onward, config.sources(), new TableSourceType(database.urlSchema())));
    metrics.watch(sources, capacity);

    tokens = new Tokens(onward, adminToken);
    console =
        closeLater(
            new Console(onward, tokens, sources, linkBase.regionMatches(true, 0, "https:", 0, 6)));
    Router pages = Router.router(vertx);
    console.mount(pages);
    api =
        closeLater(
            new Api(
                new Api.Parts(
                    onward,
                    tokens,
                    sources,
                    metrics::scrape,
                    database.scratch(),
                    (caller, origin) ->
                        Objects.toString(settings.publicUrl, origin) + console.signInPath(caller)),
                capacity,
                pages));
    ready.complete(api);
    LOG.info("Storing messages in {}", database.name());
  }

  /**
   * Starts a server, and returns once it accepts publishes.
   *
   * @throws OnwardException with one line that says what failed and what to do
   */
  public static Server start(ServerSettings settings) {
    Deque<AutoCloseable> parts = new ArrayDeque<>();
    try {
      return new Server(settings, parts);
    } catch (RuntimeException | Error e) {
      closeUntil(parts, 0);
      throw e;
    }
  }

  /** Where it listens, such as {@code http://127.0.0.1:7470}. */
  public String url() {
    return port.url();
  }

  /** Its engine node. */
  public Onward onward() {
    return onward;
  }

  /** A new link that signs in to the console as admin, once. */
  public String signInLink() {
    return linkBase + console.signInPath(tokens.admin());
  }

  /**
   * Stops taking connections, answers the requests in progress, lets running attempts finish up to
   * the shutdown time-out, and hands the rest back.
   */
  @Override
  public synchronized void close() {
    if (parts.isEmpty()) {
      return;
    }
    Future<?> drained = port.drain(Duration.ofDays(1));
    api.stopWaiting();
    await(drained, GRACE);
    closeUntil(parts, 1);
    // Requests that still waited for a reply were answered when the engine stopped.
    await(drained, GRACE);
    closeUntil(parts, 0);
  }

  private static Vertx vertx() {
    FileSystemOptions noCache =
        new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(Math.max(2, Runtime.getRuntime().availableProcessors()))
            .setFileSystemOptions(noCache));
  }

  private <T extends AutoCloseable> T closeLater(T part) {
    parts.push(part);
    return part;
  }

  /** Closes the parts, last made first, until so many are left. */
  private static void closeUntil(Deque<AutoCloseable> parts, int left) {
    while (parts.size() > left) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("A part of the server did not stop cleanly", e);
      }
    }
  }

  private static void await(Future<?> future, Duration limit) {
    future
        .toCompletionStage()
        .toCompletableFuture()
        .handle((result, failure) -> true)
        .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
