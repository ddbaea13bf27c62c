package dev.onward.bridges.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PayloadFormatIndicator;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishBuilder;
import dev.onward.Delivery;
import dev.onward.bridges.broker.OutgoingHeaders;
import dev.onward.bridges.broker.Received;
import java.nio.ByteBuffer;
import java.util.Base64;

/** Maps the properties of an MQTT publish to headers, and back. */
final class MqttProperties {
  static final String RESPONSE_TOPIC = "mqtt-response-topic";
  static final String PAYLOAD_FORMAT = "mqtt-payload-format";

  private static final String CORRELATION_DATA = "mqtt-correlation-data";
  private static final String MESSAGE_EXPIRY = "mqtt-message-expiry";
  private static final String UTF_8_FORMAT = "utf-8";

  private MqttProperties() {}

  /** Copies a received publish's properties. */
  static void read(Mqtt5Publish publish, Received received) {
    publish
        .getUserProperties()
        .asList()
        .forEach(it -> received.header(it.getName().toString(), it.getValue().toString()));
    publish.getContentType().ifPresent(type -> received.contentType(type.toString()));
    publish.getResponseTopic().ifPresent(topic -> received.property(RESPONSE_TOPIC, topic));
    publish
        .getCorrelationData()
        .ifPresent(data -> received.property(CORRELATION_DATA, encodeBase64(data)));
    publish
        .getMessageExpiryInterval()
        .ifPresent(seconds -> received.property(MESSAGE_EXPIRY, seconds));
    publish
        .getPayloadFormatIndicator()
        .filter(format -> format == Mqtt5PayloadFormatIndicator.UTF_8)
        .ifPresent(_ -> received.property(PAYLOAD_FORMAT, UTF_8_FORMAT));
  }

  /** Moves the headers that {@link #read} adds to the properties of a publish. */
  static Mqtt5PublishBuilder.Complete write(
      Delivery delivery, OutgoingHeaders headers, Mqtt5PublishBuilder.Complete builder) {
    MqttTopic responseTopic =
        headers
            .removeParsed(
                RESPONSE_TOPIC, value -> MqttWriter.carries(value) ? MqttTopic.of(value) : null)
            .orElse(null);
    byte[] correlationData =
        headers.removeParsed(CORRELATION_DATA, Base64.getDecoder()::decode).orElse(null);
    boolean utf8 =
        headers
            .removeIf(
                PAYLOAD_FORMAT,
                value -> value.equals(UTF_8_FORMAT) && Received.utf8(delivery.body()).isPresent())
            .isPresent();
    Mqtt5PublishBuilder.Complete result =
        builder
            .responseTopic(responseTopic)
            .correlationData(correlationData)
            .payloadFormatIndicator(utf8 ? Mqtt5PayloadFormatIndicator.UTF_8 : null);
    return headers
        .removeParsed(
            MESSAGE_EXPIRY, value -> Integer.toUnsignedLong(Integer.parseUnsignedInt(value)))
        .map(result::messageExpiryInterval)
        .orElse(result);
  }

  private static String encodeBase64(ByteBuffer data) {
    byte[] bytes = new byte[data.remaining()];
    data.duplicate().get(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }
}
