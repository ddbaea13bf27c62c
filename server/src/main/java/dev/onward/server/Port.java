package dev.onward.server;

import static java.util.Objects.requireNonNull;

import dev.onward.OnwardException;
import dev.onward.server.api.Api;
import dev.onward.server.api.Capacity;
import dev.onward.server.api.Listener;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;

/** The address that a server listens at, with its TLS. */
final class Port {
  private final ServerSettings settings;
  private final InetAddress address;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();

  /** Binds the port. Requests wait until the API is there. */
  Port(Vertx vertx, ServerSettings settings, Capacity capacity, CompletableFuture<Api> api) {
    this.settings = settings;
    try {
      address = InetAddress.getByName(settings.host);
    } catch (UnknownHostException e) {
      throw cannotListen("the host is unknown", e);
    }
    SocketAddress socket =
        settings.port == 0
            ? SocketAddress.sharedRandomPort(1, address.getHostAddress())
            : SocketAddress.inetSocketAddress(settings.port, address.getHostAddress());
    HttpServerOptions options = new HttpServerOptions();
    if (settings.tls != null) {
      options.setSsl(true).setKeyCertOptions(settings.tls.load(vertx));
    }
    // The other half of the cores is left to the engine and the database.
    int count = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    try {
      vertx
          .deployVerticle(
              () -> {
                Listener listener = new Listener(socket, options, capacity, api);
                listeners.add(listener);
                return listener;
              },
              new DeploymentOptions().setInstances(count))
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (CompletionException e) {
      Throwable cause = requireNonNull(e.getCause());
      throw cannotListen(String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT), cause);
    }
  }

  /** Where this machine reaches it. */
  String url() {
    return url(address.isAnyLocalAddress() ? "127.0.0.1" : settings.host);
  }

  /** Where others reach it, as far as can be known. */
  String publicUrl() {
    if (settings.publicUrl != null) {
      return settings.publicUrl;
    }
    try {
      return address.isAnyLocalAddress() ? url(InetAddress.getLocalHost().getHostName()) : url();
    } catch (UnknownHostException e) {
      return url();
    }
  }

  /** Takes no more connections, and closes each one once it is answered, or at the time-out. */
  Future<?> drain(Duration timeout) {
    return Future.join(listeners.stream().map(listener -> listener.drain(timeout)).toList());
  }

  private String url(String host) {
    return (settings.tls == null ? "http://" : "https://")
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + listeners.get(0).port();
  }

  private OnwardException cannotListen(String reason, Throwable cause) {
    return new OnwardException(
        "cannot listen on "
            + settings.host
            + ":"
            + settings.port
            + ": "
            + reason
            + "; give --listen another address",
        cause);
  }
}
