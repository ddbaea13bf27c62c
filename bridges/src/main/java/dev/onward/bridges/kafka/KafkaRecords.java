package dev.onward.bridges.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Delivery;
import dev.onward.bridges.broker.OutgoingHeaders;
import dev.onward.bridges.broker.Received;
import dev.onward.bridges.broker.WireHeaders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Converts Kafka records to messages, and back. */
final class KafkaRecords {
  private static final String TOMBSTONE = "kafka-tombstone";

  /** The record's key in Base64, if the message's key is not those very bytes. */
  private static final String RAW_KEY = "kafka-raw-key";

  /** The values of repeated, null and binary headers, as a JSON object of Base64 lists. */
  private static final String RAW_HEADERS = "kafka-raw-headers";

  private static final TypeReference<Map<String, List<byte @Nullable []>>> RAW_HEADERS_TYPE =
      new TypeReference<>() {};
  private static final WireHeaders HEADERS = new WireHeaders((_, _) -> true, WireHeaders.KEY);

  private KafkaRecords() {}

  static Received read(String topicId, ConsumerRecord<byte[], byte[]> record) {
    Received received =
        new Received(record.topic(), record.value())
            .position(topicId + "/" + record.partition() + "/" + record.offset());
    Map<String, List<byte @Nullable []>> rawHeaders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : record.headers()) {
      received.header(header.key(), formatValue(header.value()));
      rawHeaders.computeIfAbsent(header.key(), _ -> new ArrayList<>()).add(header.value());
    }
    rawHeaders.values().removeIf(KafkaRecords::isSingleText);
    if (!rawHeaders.isEmpty()) {
      received.typeHint(RAW_HEADERS, JsonMapper.shared().writeValueAsString(rawHeaders));
    }
    if (record.key() != null) {
      String key = Received.keyOf(record.key());
      received.key(key);
      if (key.isEmpty() || !Arrays.equals(key.getBytes(UTF_8), record.key())) {
        received.typeHint(RAW_KEY, Base64.getEncoder().encodeToString(record.key()));
      }
    }
    return received.property(TOMBSTONE, record.value() == null ? "true" : null);
  }

  /** A raw value is restored only while it matches the message, which an edit may have changed. */
  static ProducerRecord<byte[], byte[]> create(String topic, Delivery delivery) {
    OutgoingHeaders headers = new OutgoingHeaders(delivery);
    boolean tombstone =
        headers.removeIf(TOMBSTONE, "true"::equals).isPresent() && delivery.size() == 0;
    byte[] key =
        headers
            .removeParsed(RAW_KEY, Base64.getDecoder()::decode)
            .filter(raw -> Received.keyOf(raw).equals(delivery.key().orElse("")))
            .or(() -> delivery.key().map(text -> text.getBytes(UTF_8)))
            .orElse(null);
    Map<String, List<byte @Nullable []>> rawHeaders =
        headers
            .removeParsed(
                RAW_HEADERS, json -> JsonMapper.shared().readValue(json, RAW_HEADERS_TYPE))
            .orElse(Map.of());
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, key, tombstone ? null : delivery.body());
    HEADERS
        .of(delivery, headers)
        .forEach((name, text) -> {
          List<byte @Nullable []> raw = rawHeaders.get(name);
          if (raw != null && formatValues(raw).equals(text)) {
            raw.forEach(value -> record.headers().add(name, value));
          } else {
            record.headers().add(name, text.getBytes(UTF_8));
          }
        });
    return record;
  }

  private static boolean isSingleText(List<byte @Nullable []> values) {
    byte[] first = values.getFirst();
    return values.size() == 1 && first != null && Received.utf8(first).isPresent();
  }

  private static String formatValues(List<byte @Nullable []> values) {
    return values.stream().map(KafkaRecords::formatValue).collect(Collectors.joining(", "));
  }

  private static String formatValue(byte @Nullable [] value) {
    return value == null ? "" : Received.text(value);
  }
}
