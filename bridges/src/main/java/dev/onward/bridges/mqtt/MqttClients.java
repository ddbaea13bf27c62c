package dev.onward.bridges.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5SimpleAuth;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Tls;
import io.reactivex.schedulers.Schedulers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes clients that do not reconnect, each with one thread that reads and calls back. */
final class MqttClients {
  private static final int KEEP_ALIVE_SECONDS = 15;

  private MqttClients() {}

  static Mqtt5AsyncClient create(Endpoint endpoint, String id, Consumer<Throwable> disconnected)
      throws IOException, GeneralSecurityException {
    InetSocketAddress host = endpoint.hosts().get(0);
    Tls tls = endpoint.tls();
    MqttClientSslConfig ssl =
        tls == null
            ? null
            : MqttClientSslConfig.builder()
                .trustManagerFactory(tls.trust())
                .keyManagerFactory(tls.identity())
                .build();
    return Mqtt5Client.builder()
        .identifier(id)
        .transportConfig(
            MqttClientTransportConfig.builder()
                .serverHost(host.getHostString())
                .serverPort(host.getPort())
                .sslConfig(ssl)
                .socketConnectTimeout(Endpoint.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .mqttConnectTimeout(Endpoint.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .build())
        .executorConfig()
        .nettyExecutor(new OwnThread())
        .nettyThreads(1)
        .applicationScheduler(Schedulers.from(Runnable::run))
        .applyExecutorConfig()
        .addConnectedListener(DecoderAdapter::install)
        .addDisconnectedListener(context -> disconnected.accept(context.getCause()))
        .buildAsync();
  }

  static Mqtt5ConnAck connect(Mqtt5AsyncClient client, Endpoint endpoint, Mqtt5ConnectBuilder how)
      throws IOException {
    Mqtt5Connect connect = how.keepAlive(KEEP_ALIVE_SECONDS).simpleAuth(auth(endpoint)).build();
    try {
      // The client's time-outs end this wait.
      return client.connect(connect).join();
    } catch (CompletionException e) {
      throw new IOException("cannot connect to " + endpoint, e);
    }
  }

  /** A clean start discards the session, and the new one expires at the disconnect. */
  static void deleteSession(Endpoint endpoint, String clientId) throws Exception {
    Mqtt5AsyncClient client = create(endpoint, clientId, _ -> {});
    connect(client, endpoint, Mqtt5Connect.builder().cleanStart(true).sessionExpiryInterval(0));
    close(client);
  }

  static void close(Mqtt5AsyncClient client) throws Exception {
    if (client.getState().isConnected()) {
      client.disconnect().get(Endpoint.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  /** Clients that share an executor share its threads, so each is given its own. */
  private static final class OwnThread implements Executor {
    @Override
    public void execute(Runnable task) {
      Thread thread = new Thread(task, "onward-mqtt");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private static @Nullable Mqtt5SimpleAuth auth(Endpoint endpoint) {
    String username = endpoint.username();
    String password = endpoint.password();
    if (password == null) {
      return username == null ? null : Mqtt5SimpleAuth.builder().username(username).build();
    }
    var auth = Mqtt5SimpleAuth.builder().password(password.getBytes(UTF_8));
    return (username == null ? auth : auth.username(username)).build();
  }
}
