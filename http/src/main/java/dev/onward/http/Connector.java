package dev.onward.http;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.proxy.HttpProxyHandler;
import io.netty.handler.proxy.ProxyHandler;
import io.netty.handler.proxy.Socks5ProxyHandler;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.ContextInternal;
import java.io.EOFException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.ClosedChannelException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Establishes the connections of one route: TCP, then the proxy's tunnel, then TLS. */
final class Connector {
  private static final int TIMEOUT_MILLIS = 10_000;

  private final ContextInternal context;
  private final Route route;
  private final Bootstrap bootstrap;
  private final @Nullable TlsEngineFactory tls;

  Connector(Context context, Route route) {
    this.context = (ContextInternal) context;
    this.route = route;
    tls =
        route.url().secure()
            ? new TlsEngineFactory(context.owner(), route.tls(), route.url())
            : null;
    bootstrap =
        new Bootstrap()
            .group(this.context.nettyEventLoop())
            .channelFactory(this.context.owner().transport().channelFactory(false))
            .disableResolver()
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, TIMEOUT_MILLIS)
            .option(ChannelOption.TCP_NODELAY, true)
            // A failed write must not discard a response that has arrived, such as an early 413.
            .option(ChannelOption.AUTO_CLOSE, false);
  }

  /** Completes when the connection can carry a request. */
  Future<Void> connect(HttpConnection connection, boolean sendServerName) {
    ProxyHandler tunnel = createTunnel(connection.getAddress());
    SslHandler tlsHandler = tls == null ? null : new SslHandler(tls.createEngine(sendServerName));
    ChannelInitializer<Channel> initializer =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            if (tunnel != null) {
              tunnel.setConnectTimeoutMillis(TIMEOUT_MILLIS);
              channel.pipeline().addLast(tunnel);
            }
            if (tlsHandler != null) {
              tlsHandler.setHandshakeTimeoutMillis(TIMEOUT_MILLIS);
              channel.pipeline().addLast(tlsHandler);
            }
            channel.pipeline().addLast(connection);
          }
        };
    Future<Void> connected =
        adaptFuture(
            bootstrap
                .clone()
                .handler(initializer)
                .connect(tunnel == null ? connection.getAddress() : getTunnelDestination()));
    if (tunnel != null) {
      connected = connected.compose(_ -> adaptFuture(tunnel.connectFuture()));
    }
    if (tlsHandler != null) {
      connected =
          connected.compose(
              _ -> adaptFuture(tlsHandler.handshakeFuture()).recover(Connector::explainTlsFailure));
    }
    return connected;
  }

  /** Whether the failure may be a Java server's rejection of a name with an underscore. */
  boolean mayHaveRejectedServerName(Throwable failure) {
    return tls != null
        && tls.hasNonStandardHostname()
        && ((failure instanceof SSLException && failure.getCause() == null)
            || failure instanceof EOFException);
  }

  private @Nullable ProxyHandler createTunnel(InetSocketAddress proxyAddress) {
    Url proxy = route.proxy();
    if (proxy == null || route.usesForwardProxy()) {
      return null;
    }
    if (proxy.scheme().equals("socks5")) {
      return new Socks5ProxyHandler(proxyAddress, proxy.user(), proxy.password());
    }
    HttpHeaders headers =
        new DefaultHttpHeaders().set(HttpHeaderNames.USER_AGENT, Request.USER_AGENT);
    route.addProxyAuthorization(headers);
    return new HttpProxyHandler(proxyAddress, headers);
  }

  /** A hostname stays unresolved, because the proxy resolves it. */
  private InetSocketAddress getTunnelDestination() {
    Url url = route.url();
    return url.hasIpLiteral()
        ? new InetSocketAddress(InetAddress.ofLiteral(url.hostName()), url.portOrDefault())
        : InetSocketAddress.createUnresolved(url.hostName(), url.portOrDefault());
  }

  private static Future<Void> explainTlsFailure(Throwable failure) {
    return Future.failedFuture(
        switch (failure) {
          case ClosedChannelException _ ->
              new EOFException("connection closed during the TLS handshake");
          case NotSslRecordException _ ->
              new ProtocolException("the server does not use TLS; check the scheme and port");
          default -> failure;
        });
  }

  private Future<Void> adaptFuture(io.netty.util.concurrent.Future<?> source) {
    Promise<Void> promise = context.promise();
    source.addListener(_ -> promise.complete(null, source.cause()));
    return promise.future();
  }
}
