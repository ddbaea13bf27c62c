package dev.onward.bridges.amqp;

import com.rabbitmq.client.LongString;
import com.rabbitmq.client.impl.ValueReader;
import com.rabbitmq.client.impl.ValueWriter;
import dev.onward.bridges.broker.Received;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Converts the values of an AMQP header table to text, and preserves their types. */
final class AmqpFields {
  private AmqpFields() {}

  /** The value as text. A table or an array becomes JSON. */
  static String format(@Nullable Object value) {
    return value instanceof Map || value instanceof List
        ? JsonMapper.shared().writeValueAsString(toJsonValue(value))
        : Objects.toString(toJsonValue(value), "");
  }

  private static @Nullable Object toJsonValue(@Nullable Object value) {
    return switch (value) {
      case LongString string -> Received.text(string.getBytes());
      case byte[] bytes -> Received.text(bytes);
      case Date time -> time.toInstant().toString();
      case List<?> array -> array.stream().map(AmqpFields::toJsonValue).toList();
      case Map<?, ?> table -> {
        Map<String, @Nullable Object> sorted = new TreeMap<>();
        table.forEach((name, item) -> sorted.put(String.valueOf(name), toJsonValue(item)));
        yield sorted;
      }
      case null, default -> value;
    };
  }

  /** The headers whose values are not UTF-8 text, as an AMQP table in Base64. */
  static Optional<String> encodeTyped(Map<String, Object> headers) {
    Map<String, Object> typed = new TreeMap<>(headers);
    typed
        .values()
        .removeIf(value ->
            value instanceof LongString text && Received.utf8(text.getBytes()).isPresent());
    if (typed.isEmpty()) {
      return Optional.empty();
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new ValueWriter(new DataOutputStream(bytes)).writeTable(typed);
    } catch (IOException | IllegalArgumentException notEncodable) {
      // The text form of each header is stored regardless.
      return Optional.empty();
    }
    return Optional.of(Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }

  /** Reads what {@link #encodeTyped} wrote. */
  static Map<String, Object> decodeTyped(String base64) {
    ByteArrayInputStream bytes = new ByteArrayInputStream(Base64.getDecoder().decode(base64));
    try {
      return new ValueReader(new DataInputStream(bytes)).readTable();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
