package dev.onward.http;

import io.netty.channel.EventLoop;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Predicate;

/** Provides connections to one host, shared with no other caller. Confined to one event loop. */
final class Endpoint {
  private static final int MAX_CAUSE_DEPTH = 10;

  private final Route route;
  private final EventLoop eventLoop;
  private final ConnectionPool pool;
  private final Connector connector;
  private final HostAddresses host;
  private final HostAddresses firstHop;
  private final Redactor redactor;
  private boolean closed;

  Endpoint(Context context, Route route) {
    this.route = route;
    eventLoop = ((ContextInternal) context).nettyEventLoop();
    pool = new ConnectionPool(eventLoop, route.url());
    redactor = new Redactor(route, List.of());
    connector = new Connector(context, route);
    host = new HostAddresses(context, route.url(), route.allowLinkLocal());
    Url proxy = route.proxy();
    firstHop = proxy == null ? host : new HostAddresses(context, proxy, route.allowLinkLocal());
  }

  Route getRoute() {
    return route;
  }

  /**
   * Takes an idle connection, or connects to the first of the host's addresses that accepts.
   *
   * @param claim is offered each connection before it is used, so that the caller can abort it. It
   *     returns false if the caller no longer needs one
   */
  Future<HttpConnection> acquireConnection(boolean allowReuse, Predicate<HttpConnection> claim) {
    return resolveFirstHop()
        .compose(addresses -> {
          HttpConnection idle = allowReuse ? pool.pollIdle(addresses) : null;
          if (idle == null) {
            return connect(addresses, true, claim);
          }
          return claim.test(idle) ? Future.succeededFuture(idle) : discardConnection(idle);
        });
  }

  /** Describes a failure and its root cause. Of the URL, it holds only the origin. */
  String describe(Throwable failure) {
    String description = describeException(failure);
    Throwable root = failure;
    for (int depth = 0; depth < MAX_CAUSE_DEPTH && root.getCause() != null; depth++) {
      root = root.getCause();
    }
    if (!description.contains(describeException(root))) {
      description += ": " + describeException(root);
    }
    String proxy = route.proxy() == null ? "" : " through the proxy " + route.proxy();
    return "no answer from " + route.url() + proxy + ": " + redactor.redact(description);
  }

  /** May be called on any thread. */
  void close() {
    try {
      eventLoop.execute(() -> {
        closed = true;
        pool.closeConnections();
      });
    } catch (RejectedExecutionException e) {
      // The event loop has shut down, and has closed its channels.
    }
  }

  private Future<List<InetSocketAddress>> resolveFirstHop() {
    if (route.proxy() == null) {
      return host.get();
    }
    // The address guard cannot check a name that only the proxy can resolve.
    return host.get()
        .transform(checked ->
            checked.succeeded() || checked.cause() instanceof UnknownHostException
                ? firstHop.get()
                : Future.failedFuture(checked.cause()));
  }

  private Future<HttpConnection> connect(
      List<InetSocketAddress> addresses, boolean sendServerName, Predicate<HttpConnection> claim) {
    HttpConnection connection = pool.createConnection(addresses.getFirst());
    if (closed || !claim.test(connection)) {
      return discardConnection(connection);
    }
    return connector
        .connect(connection, sendServerName)
        .map(connection)
        .recover(failure -> {
          pool.remove(connection);
          connection.abort();
          if (sendServerName && connector.mayHaveRejectedServerName(failure)) {
            return connect(addresses, false, claim);
          }
          firstHop.demote(connection.getAddress());
          boolean unreachable =
              failure instanceof SocketException
                  || failure instanceof UnsupportedAddressTypeException;
          return unreachable && addresses.size() > 1
              ? connect(addresses.subList(1, addresses.size()), true, claim)
              : Future.failedFuture(failure);
        });
  }

  private Future<HttpConnection> discardConnection(HttpConnection connection) {
    pool.remove(connection);
    connection.close();
    return Future.failedFuture("the request was cancelled");
  }

  private static String describeException(Throwable failure) {
    return switch (failure) {
      case UnknownHostException _ -> "cannot resolve " + failure.getMessage();
      case ClosedChannelException _ -> "connection closed";
      default ->
          Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    };
  }
}
