package dev.onward.bridges.broker;

import static dev.onward.bridges.TestNode.patiently;
import static dev.onward.fixtures.brokers.BrokerServer.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PayloadFormatIndicator;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.bridges.SourceStatus;
import dev.onward.fixtures.brokers.MosquittoServer;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MosquittoIT extends UrlBridgeSuite<MosquittoServer> {
  MosquittoIT() {
    super(new MosquittoServer());
  }

  @Test
  void eachDeviceHasATopicThatItsKeyCannotLeave() {
    node.sendTo("mqtt", broker.target("device/{key}"));
    node.sources.put("from", with(definition(), "remoteTopic", "device/+"));

    node.onward.publish(Message.to("out.a").key("aa:bb"));
    node.onward.publish(Message.to("out.a").key("7/../#"));
    node.onward.publish(Message.to("out.a").text("no key"));

    assertThat(node.awaitArrivals(2))
        .extracting(delivery -> delivery.headers().get("remote-topic"))
        .containsExactlyInAnyOrder("device/aa:bb", "device/7%2F..%2F%23");
    assertThat(node.awaitParked(1).get(0).error()).contains("needs a key");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "$share/onward/"})
  void aSourceTakesTheKeyFromTheTopic(String share) throws Exception {
    node.sources.put("from", with(definition(), "remoteTopic", share + "fleet/{key}/status"));
    node.awaitSource("from", SourceStatus.State.RUNNING);

    channel = "fleet/truck-9/status";
    send(plain("moving"));

    assertThat(node.awaitArrivals(1).get(0).key()).contains("truck-9");
  }

  @Test
  void aRetainedMessageNeedsNoSubscriber() {
    node.sendTo("mqtt", with(broker.target("config/{key}"), "retain", true));
    Published sent = node.onward.publish(Message.to("out.a").key("7").text("on"));
    assertThat(node.awaitAttempt(sent).outcome()).isEqualTo(Outcome.Kind.DONE);

    node.sources.put("from", with(definition(), "remoteTopic", "config/7"));

    assertThat(node.awaitTexts(1)).containsExactly("on");
  }

  @Test
  void lostSessionIsReported() throws Exception {
    read();
    node.awaitSource("from", SourceStatus.State.RUNNING);

    broker.stop();
    broker.deleteData();
    broker.start();

    assertThat(node.awaitGap("from").path("description").asString())
        .contains("lost session", channel);
    patiently().until(() -> hasSubscriber(channel));
    node.awaitArrivals(1);
  }

  @Test
  void subscriptionIsRemovedWhenTheSourceChangesOrIsDeleted() throws Exception {
    String prefix = channel + "fleet/";
    Map<String, Object> definition = with(definition(), "remoteTopic", prefix + "#");
    node.sources.put("from", definition);
    node.awaitSource("from", SourceStatus.State.RUNNING);
    assertThat(hasSubscriber(prefix + "vans")).isTrue();

    node.sources.put("from", with(definition, "remoteTopic", prefix + "trucks"));
    patiently().until(() -> !hasSubscriber(prefix + "vans"));
    assertThat(hasSubscriber(prefix + "trucks")).isTrue();

    node.sources.put(
        "from", with(with(definition, "remoteTopic", prefix + "cars"), "clientId", null));
    patiently().until(() -> !hasSubscriber(prefix + "trucks"));
    assertThat(hasSubscriber(prefix + "cars")).isTrue();
    assertThat(node.getLastGap("from").isObject()).isFalse();

    node.sources.delete("from");
    patiently().until(() -> !hasSubscriber(prefix + "cars"));
  }

  @Test
  void deletionDuringABrokerOutageIsCompletedAfterARestart() throws Exception {
    read();
    node.awaitSource("from", SourceStatus.State.RUNNING);
    broker.stop();
    node.sources.delete("from");
    node.close();
    broker.start();
    assertThat(hasSubscriber(channel)).isTrue();

    node = start(builder());

    patiently().until(() -> !hasSubscriber(channel));
    assertThat(node.sources.list()).isEmpty();
  }

  @Test
  void sessionThatAnotherSourceUsesSurvivesDeletion() throws Exception {
    read();
    node.awaitSource("from", SourceStatus.State.RUNNING);
    node.sources.put("renamed", definition());
    patiently().until(() -> node.onward.registry("source-subscriptions").all().size() == 2);

    node.sources.delete("from");

    patiently().until(() -> node.onward.registry("source-subscriptions").all().size() == 1);
    send(plain("one"));
    assertThat(node.awaitTexts(1)).containsExactly("one");
    assertThat(node.getLastGap("renamed").isObject()).isFalse();
  }

  @Test
  void propertiesCrossFromBrokerToBroker() throws Exception {
    Mqtt5Publish sent =
        Mqtt5Publish.builder()
            .topic(channel)
            .qos(MqttQos.AT_LEAST_ONCE)
            .payload("on".getBytes(UTF_8))
            .payloadFormatIndicator(Mqtt5PayloadFormatIndicator.UTF_8)
            .responseTopic("replies/7")
            .correlationData(new byte[] {0, -1})
            .messageExpiryInterval(3_600)
            .build();
    CompletableFuture<Mqtt5Publish> received = new CompletableFuture<>();
    Mqtt5AsyncClient client = broker.newClient("observer");
    client.publishes(MqttGlobalPublishFilter.ALL, received::complete);
    client.connect().get();
    client.subscribeWith().topicFilter(forwardToNewChannel()).send().get();

    client.publish(sent).get();

    Mqtt5Publish copy = received.get(2, TimeUnit.MINUTES);
    client.disconnect().get();
    assertThat(copy.getResponseTopic()).isEqualTo(sent.getResponseTopic());
    assertThat(copy.getCorrelationData()).isEqualTo(sent.getCorrelationData());
    assertThat(copy.getPayloadFormatIndicator()).isEqualTo(sent.getPayloadFormatIndicator());
    assertThat(copy.getMessageExpiryInterval().orElseThrow()).isBetween(3_000L, 3_600L);
  }

  /** The Java client can neither send nor decode these properties, but Mosquitto forwards them. */
  @ParameterizedTest
  @CsvSource({
    "080003722f23, mqtt-response-topic, r/#",
    "080000, mqtt-response-topic, ''",
    "0102, mqtt-payload-format, 2"
  })
  void invalidPropertyDoesNotBlockTheSession(String propertyHex, String header, String value)
      throws Exception {
    HexFormat hex = HexFormat.of();
    String connect = "100d" + "00044d515454" + "0502003c00" + "0000";
    String topic = "%04x%s".formatted(channel.length(), hex.formatHex(channel.getBytes(UTF_8)));
    String publish =
        "%s0001%02x%s%s".formatted(topic, propertyHex.length() / 2, propertyHex, "78".repeat(90));
    send(plain("before"));
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), broker.port())) {
      socket
          .getOutputStream()
          .write(hex.parseHex("%s32%02x%se000".formatted(connect, publish.length() / 2, publish)));
      // The broker closes the connection at the final DISCONNECT.
      assertThat(hex.formatHex(socket.getInputStream().readAllBytes())).endsWith("40020001");
    }
    send(plain("after"));

    read();

    assertThat(node.awaitTexts(3)).containsExactlyInAnyOrder("before", "x".repeat(90), "after");
    assertThat(node.arrived).extracting(Delivery::headers).contains(Map.of(header, value));
  }

  /** Publishes an empty message, and returns whether a session's filter matched it. */
  private boolean hasSubscriber(String topic) throws Exception {
    Mqtt5AsyncClient client = broker.newClient("probe");
    client.connect().get();
    var result =
        (Mqtt5PublishResult.Mqtt5Qos1Result)
            client.publishWith().topic(topic).qos(MqttQos.AT_LEAST_ONCE).send().get();
    client.disconnect().get();
    return result.getPubAck().getReasonCode() == Mqtt5PubAckReasonCode.SUCCESS;
  }
}
