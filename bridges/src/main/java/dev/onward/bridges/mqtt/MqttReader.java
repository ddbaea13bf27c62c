package dev.onward.bridges.mqtt;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAckReasonCode;
import dev.onward.Limits;
import dev.onward.bridges.RemoteSubscription;
import dev.onward.bridges.SourceState;
import dev.onward.bridges.broker.Arrivals;
import dev.onward.bridges.broker.BrokerReader;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.Received;
import dev.onward.bridges.broker.Template;
import io.reactivex.disposables.Disposable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Reads a session that never expires: the broker keeps what arrives while Onward is away, and sends
 * what was not acknowledged again at the next connect.
 *
 * <p>It holds the broker back by not reading the socket. A Receive Maximum would not do: Mosquitto
 * 2.0.11 exceeds it in a session that it has restored, and the client then disconnects.
 */
final class MqttReader implements BrokerReader {
  private final Arrivals<Mqtt5Publish> arrivals = new Arrivals<>();
  private final Template topics;
  private final String clientId;
  private final Mqtt5AsyncClient client;
  private final Disposable flow;
  private final CompletableFuture<Mqtt5SubAck> subscribed;

  MqttReader(Endpoint endpoint, Template topics, String clientId, SourceState state)
      throws Exception {
    this.clientId = clientId;
    this.topics = topics;
    client = MqttClients.create(endpoint, clientId, arrivals::fail);
    // The session's messages follow the connect at once, and unclaimed ones are acknowledged.
    flow =
        client
            .toRx()
            .publishes(MqttGlobalPublishFilter.ALL, true)
            .subscribe(this::arrived, arrivals::fail);
    boolean sessionPresent;
    try {
      sessionPresent =
          MqttClients.connect(
                  client, endpoint, Mqtt5Connect.builder().cleanStart(false).noSessionExpiry())
              .isSessionPresent();
    } catch (IOException e) {
      flow.dispose();
      throw e;
    }
    subscribed =
        client
            .subscribeWith()
            .topicFilter(topics.filter())
            .qos(MqttQos.AT_LEAST_ONCE)
            .retainHandling(Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST)
            .send();
    try {
      trackSession(state, endpoint + "/" + clientId, sessionPresent);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void trackSession(SourceState state, String resourceId, boolean sessionPresent) {
    if (!sessionPresent) {
      state.markResourceMissing(
          resourceId,
          "the broker lost session %s, with its unread messages and those published until now"
              .formatted(Limits.quote(clientId)));
    }
    state.markResourcePresent(resourceId);
  }

  @Override
  public Optional<RemoteSubscription> getSubscription() {
    return Optional.of(new RemoteSubscription(clientId, Map.of("filter", topics.filter())));
  }

  @Override
  public Future<?> unsubscribe(RemoteSubscription obsolete) {
    return subscribed.thenCompose(
        _ -> client.unsubscribeWith().topicFilter(obsolete.getAttribute("filter")).send());
  }

  private void arrived(Mqtt5Publish publish) {
    try {
      arrivals.add(received(publish), publish);
    } catch (RuntimeException e) {
      // Throwing would end the flow, and the client would acknowledge what follows.
      arrivals.fail(e);
    }
  }

  private Received received(Mqtt5Publish publish) {
    String topic = publish.getTopic().toString();
    Received received = new Received(topic, publish.getPayloadAsBytes());
    MqttProperties.read(publish, received);
    return topics.describe(received, topic);
  }

  @Override
  public List<Received> read() throws Exception {
    // The answer to the subscription can come behind the session's messages.
    List<Received> batch = arrivals.take();
    if ((batch.isEmpty() || subscribed.isDone())
        && !subscribed
            .get(Endpoint.TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .getReasonCodes()
            .contains(Mqtt5SubAckReasonCode.GRANTED_QOS_1)) {
      throw new IOException("the broker does not grant QoS 1, so messages could be lost");
    }
    return batch;
  }

  @Override
  public void acknowledge() {
    arrivals.taken().forEach(Mqtt5Publish::acknowledge);
  }

  @Override
  public void close() throws Exception {
    arrivals.close();
    MqttClients.close(client);
    // This frees the thread. Any sooner, and the client would acknowledge what nobody takes.
    flow.dispose();
  }
}
