package dev.onward.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Message;
import java.util.Base64;
import java.util.Random;

/** JSON bodies of a fixed size, each of which carries its number and the time that it was made. */
public final class Bodies {
  /** The 256 bytes that workloads use unless they say otherwise. */
  public static final Bodies SMALL = new Bodies(256);

  private static final String HEAD = "{\"n\":\"00000000\",\"at\":\"0000000000000000\",\"pad\":\"";
  private static final int NUMBER_AT = 6;
  private static final int TIME_AT = 22;

  private final byte[] template;

  public Bodies(int size) {
    // Random, so that no store gains by compressing it.
    byte[] noise = new byte[size];
    new Random(size).nextBytes(noise);
    String pad =
        Base64.getUrlEncoder().encodeToString(noise).substring(0, size - HEAD.length() - 2);
    template = (HEAD + pad + "\"}").getBytes(UTF_8);
  }

  /** The body with this number, stamped now. */
  public byte[] body(int number) {
    byte[] body = template.clone();
    write(body, NUMBER_AT, 8, number);
    write(body, TIME_AT, 16, System.nanoTime());
    return body;
  }

  /** A message with that body. */
  public Message message(String topic, int number) {
    return Message.to(topic).bytes(body(number));
  }

  public static int number(byte[] body) {
    return (int) read(body, NUMBER_AT, 8);
  }

  /** How long ago this process made the body. */
  public static long ageNanos(byte[] body) {
    return System.nanoTime() - read(body, TIME_AT, 16);
  }

  private static void write(byte[] body, int at, int digits, long value) {
    for (int i = 0; i < digits; i++) {
      body[at + digits - 1 - i] = (byte) Character.forDigit((int) (value >>> (4 * i)) & 15, 16);
    }
  }

  private static long read(byte[] body, int at, int digits) {
    long value = 0;
    for (int i = 0; i < digits; i++) {
      value = value << 4 | Character.digit(body[at + i], 16);
    }
    return value;
  }
}
