package dev.onward.bridges.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Outcome;
import dev.onward.bridges.broker.BrokerWriter;
import dev.onward.bridges.broker.Endpoint;
import dev.onward.bridges.broker.OutgoingHeaders;
import dev.onward.bridges.broker.Template;
import dev.onward.bridges.broker.WireHeaders;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Publishes at QoS 1, and reads the reason code of each acknowledgement. */
final class MqttWriter implements BrokerWriter {
  /** The most that a packet holds beside its body and the values of its topic and properties. */
  private static final int PACKET_OVERHEAD = 32;

  private static final int PROPERTY_OVERHEAD = 5;
  private static final WireHeaders HEADERS =
      new WireHeaders((name, value) -> carries(value), WireHeaders.CONTENT_TYPE);

  private final Template topics;
  private final boolean retain;
  private final Mqtt5AsyncClient client;
  private final int largestPacket;

  MqttWriter(Endpoint endpoint, Template topics, boolean retain) throws Exception {
    this.topics = topics;
    this.retain = retain;
    client = MqttClients.create(endpoint, "onward-" + UUID.randomUUID(), cause -> {});
    largestPacket =
        MqttClients.connect(client, endpoint, Mqtt5Connect.builder())
            .getRestrictions()
            .getMaximumPacketSize();
  }

  /** A broker may close the connection on a control character or a non-character. */
  static boolean carries(String text) {
    return text.codePoints()
        .noneMatch(c ->
            Character.isISOControl(c)
                || !Character.isDefined(c)
                || Character.getType(c) == Character.SURROGATE);
  }

  @Override
  public CompletableFuture<Outcome> write(Delivery delivery) {
    String topic = topics.fill(delivery);
    String type = delivery.contentType().filter(MqttWriter::carries).orElse(null);
    Mqtt5PublishBuilder.Complete builder =
        Mqtt5Publish.builder()
            .topic(topic)
            .qos(MqttQos.AT_LEAST_ONCE)
            .retain(retain)
            .payload(delivery.body())
            .contentType(type);
    OutgoingHeaders headers = new OutgoingHeaders(delivery);
    builder = MqttProperties.write(delivery, headers, builder);
    long size = PACKET_OVERHEAD + delivery.size() + length(topic) + length(type);
    List<Mqtt5UserProperty> properties = new ArrayList<>();
    for (Map.Entry<String, String> header : HEADERS.of(delivery, headers).entrySet()) {
      properties.add(Mqtt5UserProperty.of(header.getKey(), header.getValue()));
      size += PROPERTY_OVERHEAD + length(header.getKey()) + length(header.getValue());
    }
    Mqtt5Publish publish = builder.userProperties(Mqtt5UserProperties.of(properties)).build();
    size +=
        length(publish.getResponseTopic().map(Object::toString).orElse(null))
            + publish.getCorrelationData().map(ByteBuffer::remaining).orElse(0);
    if (size > largestPacket) {
      // The client would make the packet fit by leaving out the headers.
      throw new InvalidException(
          "the message is %d bytes with its headers, over the broker's packet limit of %d"
              .formatted(size, largestPacket));
    }
    return client.publish(publish).thenApply(result -> outcome(topic, result));
  }

  private Outcome outcome(String topic, Mqtt5PublishResult result) {
    Throwable error = result.getError().orElse(null);
    if (error != null && !(error instanceof Mqtt5PubAckException)) {
      throw new CompletionException(error);
    }
    Mqtt5PubAckReasonCode code =
        ((Mqtt5PublishResult.Mqtt5Qos1Result) result).getPubAck().getReasonCode();
    String refusal = "the broker answered " + code;
    return switch (code) {
      case SUCCESS -> Outcome.done();
      // MQTT calls this a success, but unless the message is retained, it is gone.
      case NO_MATCHING_SUBSCRIBERS ->
          retain
              ? Outcome.done()
              : Outcome.retry("no session subscribes to " + Limits.quote(topic));
      case QUOTA_EXCEEDED -> Outcome.unavailable(refusal);
      case TOPIC_NAME_INVALID, PAYLOAD_FORMAT_INVALID -> Outcome.park(refusal);
      default -> Outcome.retry(refusal);
    };
  }

  private static long length(@Nullable String text) {
    return text == null ? 0 : text.getBytes(UTF_8).length;
  }

  @Override
  public boolean usable() {
    return client.getState().isConnected();
  }

  @Override
  public void close() throws Exception {
    MqttClients.close(client);
  }
}
