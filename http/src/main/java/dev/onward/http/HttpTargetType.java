package dev.onward.http;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Subscription;
import dev.onward.TargetType;
import io.vertx.core.Vertx;
import java.security.GeneralSecurityException;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The target type {@code http}. A node finds it by itself when this module is on the class path.
 * {@link HttpTarget} builds its settings.
 */
public final class HttpTargetType implements TargetType {
  private final boolean ownsVertx;
  private final @Nullable Supplier<String> publicUrl;
  private final InstantSource clock;
  private @Nullable Vertx vertx;

  /** A type that starts its own threads when they are first needed. */
  public HttpTargetType() {
    this(null, null, InstantSource.system());
  }

  /**
   * A type that runs on the caller's Vert.x, and never closes it.
   *
   * @param publicUrl gives the URL under which this node serves {@code /v1/callbacks}
   */
  public HttpTargetType(Vertx vertx, Supplier<String> publicUrl) {
    this(vertx, publicUrl, InstantSource.system());
  }

  HttpTargetType(@Nullable Vertx vertx, @Nullable Supplier<String> publicUrl, InstantSource clock) {
    this.ownsVertx = vertx == null;
    this.vertx = vertx;
    this.publicUrl = publicUrl;
    this.clock = clock;
  }

  @Override
  public String name() {
    return "http";
  }

  @Override
  public ObjectNode prepare(ObjectNode given, @Nullable ObjectNode stored) {
    ObjectNode json = given.deepCopy();
    Fields fields = HttpSettings.fields(json);
    Url url = HttpSettings.url(fields);
    Credentials.restore(json, stored == null ? json.objectNode() : stored);
    HttpSettings settings = HttpSettings.read(json);
    settings.route().tls().checkKey(this::vertx);
    callbackBase(settings);
    SigningSecrets before =
        Optional.ofNullable(stored)
            .map(HttpSettings::fields)
            .filter(old -> HttpSettings.url(old).host().equals(url.host()))
            .map(SigningSecrets::read)
            .orElse(null);
    settings.secrets().replacing(before, clock.instant()).writeTo(json, UnaryOperator.identity());
    return json.put("format", settings.cloudEvents() ? "cloudevents" : "raw")
        .put("deferOn202", settings.deferOn202());
  }

  @Override
  public ObjectNode mask(ObjectNode stored) {
    ObjectNode json = stored.deepCopy();
    Credentials.mask(json);
    SigningSecrets.read(HttpSettings.fields(stored)).writeTo(json, SigningSecrets::mask);
    return json;
  }

  @Override
  public Sender open(Subscription subscription, int maxBody) throws GeneralSecurityException {
    HttpSettings settings = HttpSettings.read(subscription.target().settings());
    PushHeaders headers = new PushHeaders(settings, callbackBase(settings));
    return new HttpSender(
        EventLoops.next(vertx()), subscription, settings, headers, maxBody, clock);
  }

  @Override
  public synchronized void close() {
    if (ownsVertx && vertx != null) {
      vertx.close();
      vertx = null;
    }
  }

  private @Nullable Supplier<String> callbackBase(HttpSettings settings) {
    if (!settings.deferOn202()) {
      return null;
    }
    if (settings.publicUrl() != null) {
      return settings.publicUrl()::text;
    }
    if (publicUrl == null) {
      throw new InvalidException(
          "target.deferOn202 needs an address for callbacks, and an embedded engine has none; set"
              + " target.publicUrl to what serves /v1/callbacks");
    }
    return publicUrl;
  }

  private synchronized Vertx vertx() {
    if (vertx == null) {
      vertx = EventLoops.start(Runtime.getRuntime().availableProcessors());
    }
    return vertx;
  }
}
