package dev.onward.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an {@link Encoder} wrote. Damaged input throws an {@link IllegalArgumentException}.
 */
public final class Decoder {
  private final ByteBuffer buffer;

  public Decoder(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  public boolean hasMore() {
    return buffer.hasRemaining();
  }

  public long number() {
    long value = 0;
    for (int shift = 0; shift < 70; shift += 7) {
      need(1);
      byte next = buffer.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (value >>> 1) ^ -(value & 1);
      }
    }
    throw new IllegalArgumentException("stored data is damaged: a number does not end");
  }

  public int integer() {
    return (int) number();
  }

  /** Reads how many items follow, each of a byte or more. */
  public int count() {
    return need(number());
  }

  public boolean flag() {
    return number() != 0;
  }

  public UUID id() {
    need(16);
    return new UUID(buffer.getLong(), buffer.getLong());
  }

  public byte[] bytes() {
    byte[] bytes = new byte[count()];
    buffer.get(bytes);
    return bytes;
  }

  public @Nullable String optionalText() {
    long length = number();
    if (length == -1) {
      return null;
    }
    String text = new String(buffer.array(), buffer.position(), need(length), UTF_8);
    buffer.position(buffer.position() + (int) length);
    return text;
  }

  public String text() {
    String text = optionalText();
    if (text == null) {
      throw new IllegalArgumentException("stored data is damaged: a text is missing");
    }
    return text;
  }

  public List<String> texts() {
    String[] texts = new String[count()];
    Arrays.setAll(texts, i -> text());
    return List.of(texts);
  }

  private int need(long length) {
    if (length < 0 || length > buffer.remaining()) {
      throw new IllegalArgumentException("stored data is damaged: it ends early");
    }
    return (int) length;
  }
}
