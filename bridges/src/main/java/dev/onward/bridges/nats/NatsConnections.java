package dev.onward.bridges.nats;

import dev.onward.bridges.broker.Endpoint;
import io.nats.client.AuthHandler;
import io.nats.client.AuthenticationException;
import io.nats.client.Connection;
import io.nats.client.ConnectionListener;
import io.nats.client.ErrorListener;
import io.nats.client.JetStreamSubscription;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.support.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens connections that report their first trouble, and do not reconnect. */
final class NatsConnections {
  private static final Duration PING = Duration.ofSeconds(10);

  private NatsConnections() {}

  static Connection open(NatsSettings settings, Consumer<Throwable> trouble) throws Exception {
    Endpoint endpoint = settings.endpoint();
    Listener listener = new Listener(trouble);
    Options.Builder options =
        Options.builder()
            .servers(endpoint.addresses().toArray(String[]::new))
            .connectionName("onward")
            .connectionTimeout(Endpoint.TIMEOUT)
            .pingInterval(PING)
            .noReconnect()
            // The certificate is checked against the name, so it must not be replaced by an
            // address.
            .hostnameResolveMode(Options.HostnameResolveMode.HappyEyeballs)
            .supportUTF8Subjects()
            .reportNoResponders()
            .executor(new Threads(trouble))
            .errorListener(listener)
            .connectionListener(listener);
    String username = endpoint.username();
    String password = endpoint.password();
    String token = settings.token() == null ? username : settings.token();
    if (username != null && password != null) {
      options.userInfo(username, password);
    } else if (token != null) {
      options.token(token.toCharArray());
    }
    if (settings.credentialsFile() != null) {
      options.authHandler(credentials(settings.credentialsFile()));
    }
    if (endpoint.tls() != null) {
      options.sslContext(endpoint.tls().context());
    }
    try {
      return Nats.connect(options.build());
    } catch (AuthenticationException e) {
      throw new IOException(
          "NATS refused the sign-in; check the password, token or credentialsFile", e);
    } catch (IOException e) {
      // The client's own exception names no cause.
      throw new IOException(e.getMessage(), listener.first.get());
    }
  }

  /** The client would report a bad file as a server that it cannot reach. */
  private static AuthHandler credentials(Path file) throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new IOException("cannot read " + file + "; give a credentials file on this node");
    }
    AuthHandler credentials = Nats.credentials(file.toString());
    try {
      var _ = credentials.getID();
      return credentials;
    } catch (IllegalStateException e) {
      throw new IOException(
          file + " does not hold a user's JWT and seed; make it with nsc generate creds", e);
    }
  }

  /** The client's reader dies without a word on a header that is not ASCII. This reports it. */
  private static final class Threads extends ThreadPoolExecutor {
    private final Consumer<Throwable> trouble;

    Threads(Consumer<Throwable> trouble) {
      super(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>());
      this.trouble = trouble;
      setThreadFactory(task -> {
        Thread thread = new Thread(task, "onward-nats");
        thread.setDaemon(true);
        return thread;
      });
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
      return new FutureTask<>(task, result) {
        @Override
        protected void setException(Throwable failure) {
          super.setException(failure);
          trouble.accept(failure);
        }
      };
    }
  }

  private static final class Listener implements ErrorListener, ConnectionListener {
    private final Consumer<Throwable> trouble;
    private final AtomicReference<@Nullable Throwable> first = new AtomicReference<>();

    Listener(Consumer<Throwable> trouble) {
      this.trouble = trouble;
    }

    @Override
    public void exceptionOccurred(Connection connection, Exception failure) {
      first.compareAndSet(null, failure);
      trouble.accept(failure);
    }

    @Override
    public void errorOccurred(Connection connection, String error) {
      exceptionOccurred(connection, new IOException("NATS: " + error));
    }

    @Override
    public void pullStatusError(Connection connection, JetStreamSubscription from, Status status) {
      errorOccurred(connection, status.getMessageWithCode());
    }

    @Override
    public void pullStatusWarning(
        Connection connection, JetStreamSubscription from, Status status) {
      // An existing consumer's limits can refuse every request for messages.
      if (status.getMessage().startsWith("Exceeded")) {
        pullStatusError(connection, from, status);
      }
    }

    @Override
    public void heartbeatAlarm(
        Connection connection, JetStreamSubscription from, long streamSequence, long sequence) {
      errorOccurred(connection, "the consumer has fallen silent");
    }

    @Override
    @SuppressWarnings("deprecation") // The interface's one abstract method.
    public void connectionEvent(Connection connection, Events event) {
      if (event == Events.DISCONNECTED || event == Events.CLOSED) {
        trouble.accept(new IOException("the connection to NATS was lost"));
      }
    }
  }
}
