package dev.onward.http;

import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connections to one host. Callers bound their count, by bounding their concurrent requests.
 * Confined to one event loop.
 */
final class ConnectionPool {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionPool.class);
  private static final int MAX_IDLE_SECONDS = 60;
  private static final Pattern KEEP_ALIVE_TIMEOUT = Pattern.compile("(?i)timeout=(\\d{1,9})");

  private final EventLoop eventLoop;
  private final Url url;
  private final Set<HttpConnection> connections = new HashSet<>();

  /** The idle connections, least recently used first, each with its idle timer. */
  private final SequencedMap<HttpConnection, Future<?>> idleTimers = new LinkedHashMap<>();

  private boolean reuseDisabled;

  ConnectionPool(EventLoop eventLoop, Url url) {
    this.eventLoop = eventLoop;
    this.url = url;
  }

  /** Creates a connection that is not yet connected. */
  HttpConnection createConnection(InetSocketAddress address) {
    HttpConnection connection = new HttpConnection(this, address);
    connections.add(connection);
    return connection;
  }

  /** Takes the most recently used idle connection to one of the host's current addresses. */
  @Nullable HttpConnection pollIdle(List<InetSocketAddress> addresses) {
    while (!idleTimers.isEmpty()) {
      Map.Entry<HttpConnection, Future<?>> idle = idleTimers.pollLastEntry();
      idle.getValue().cancel(false);
      if (!reuseDisabled && addresses.contains(idle.getKey().getAddress())) {
        return idle.getKey();
      }
      idle.getKey().close();
    }
    return null;
  }

  /** Keeps the connection for as long as the {@code Keep-Alive} of its last response allows. */
  void release(HttpConnection connection, Response lastResponse) {
    int idleSeconds =
        reuseDisabled
            ? 0
            : lastResponse
                .header("Keep-Alive")
                .map(KEEP_ALIVE_TIMEOUT::matcher)
                .filter(Matcher::find)
                .map(timeout -> Math.min(Integer.parseInt(timeout.group(1)), MAX_IDLE_SECONDS))
                .orElse(MAX_IDLE_SECONDS);
    Runnable expire =
        () -> {
          remove(connection);
          connection.close();
        };
    idleTimers.put(connection, eventLoop.schedule(expire, idleSeconds, TimeUnit.SECONDS));
  }

  /** Forgets a connection that is closing. */
  void remove(HttpConnection connection) {
    connections.remove(connection);
    Future<?> idleTimer = idleTimers.remove(connection);
    if (idleTimer != null) {
      idleTimer.cancel(false);
    }
  }

  /**
   * Gives each later request its own connection. HTTP/1.1 cannot tell an extra response that
   * arrives after the next request from that request's own.
   */
  void disableReuse() {
    if (!reuseDisabled) {
      reuseDisabled = true;
      LOG.warn("{} sent a response without a request; connections to it are no longer reused", url);
    }
  }

  void closeConnections() {
    for (HttpConnection connection : List.copyOf(connections)) {
      if (idleTimers.containsKey(connection)) {
        connection.close();
      } else {
        connection.abort();
      }
    }
  }
}
