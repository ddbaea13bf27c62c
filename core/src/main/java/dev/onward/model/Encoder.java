package dev.onward.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes the stored form of values: variable-length numbers, and bytes behind their length. */
public final class Encoder {
  private byte[] buffer;
  private int size;

  public Encoder(int capacity) {
    buffer = new byte[capacity];
  }

  /** Writes a number in one byte if it is from -64 to 63, and in up to ten. */
  public Encoder number(long value) {
    reserve(10);
    long rest = (value << 1) ^ (value >> 63);
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      buffer[size++] = (byte) (rest | 0x80);
    }
    buffer[size++] = (byte) rest;
    return this;
  }

  public Encoder flag(boolean value) {
    return number(value ? 1 : 0);
  }

  public Encoder id(UUID id) {
    reserve(16);
    ByteBuffer.wrap(buffer, size, 16)
        .putLong(id.getMostSignificantBits())
        .putLong(id.getLeastSignificantBits());
    size += 16;
    return this;
  }

  public Encoder bytes(byte[] bytes) {
    number(bytes.length);
    reserve(bytes.length);
    System.arraycopy(bytes, 0, buffer, size, bytes.length);
    size += bytes.length;
    return this;
  }

  public Encoder text(@Nullable String text) {
    return text == null ? number(-1) : bytes(text.getBytes(UTF_8));
  }

  public Encoder texts(Collection<String> texts) {
    number(texts.size());
    texts.forEach(this::text);
    return this;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(buffer, size);
  }

  private void reserve(int more) {
    if (size + more > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + more + 16, buffer.length * 2));
    }
  }
}
