package dev.onward.bridges.amqp;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import dev.onward.bridges.broker.Endpoint;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Opens connections that do not recover by themselves. */
final class AmqpConnections {
  private static final int HEARTBEAT_SECONDS = 10;
  private static final int TIMEOUT_MILLIS = (int) Endpoint.TIMEOUT.toMillis();

  private AmqpConnections() {}

  /** What to do with a new channel before it is used. */
  interface Setup {
    void run(Channel channel) throws IOException;
  }

  /** The one channel of a new connection. */
  static Channel open(Endpoint endpoint, Setup setup) throws Exception {
    Address[] hosts =
        endpoint.addresses().stream().map(Address::parseAddress).toArray(Address[]::new);
    Connection connection;
    try {
      connection = factory(endpoint).newConnection(new ReadingThread(), hosts, "onward");
    } catch (IOException | TimeoutException e) {
      throw new IOException("cannot connect to " + endpoint, e);
    }
    try {
      Channel channel = connection.createChannel();
      setup.run(channel);
      return channel;
    } catch (IOException | RuntimeException e) {
      connection.abort(TIMEOUT_MILLIS);
      throw e;
    }
  }

  static void close(Channel channel) {
    channel.getConnection().abort(TIMEOUT_MILLIS);
  }

  private static ConnectionFactory factory(Endpoint endpoint)
      throws IOException, GeneralSecurityException {
    ConnectionFactory factory =
        new ConnectionFactory() {
          @Override
          protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
            return HeaderCheckingFrameHandler.createFactory(this);
          }
        };
    factory.setAutomaticRecoveryEnabled(false);
    factory.setConnectionTimeout(TIMEOUT_MILLIS);
    factory.setChannelRpcTimeout(6 * TIMEOUT_MILLIS);
    factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
    // The client would drop its connection on a larger message each time, where Onward parks it.
    factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
    factory.setExceptionHandler(
        new ForgivingExceptionHandler() {
          @Override
          protected void log(String message, Throwable failure) {
            // A lost connection is reported by the source's status or by the attempt.
          }
        });
    if (endpoint.username() != null) {
      factory.setUsername(endpoint.username());
    }
    if (endpoint.password() != null) {
      factory.setPassword(endpoint.password());
    }
    if (!endpoint.path().isEmpty()) {
      factory.setVirtualHost(endpoint.path());
    }
    if (endpoint.tls() != null) {
      factory.useSslProtocol(endpoint.tls().context());
    }
    return factory;
  }

  /**
   * Runs consumers on the thread that reads the socket, so one that waits holds the broker back.
   */
  private static final class ReadingThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
