package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.BiConsumer;

/** The names of Onward's HTTP headers, and the encoding of their values. */
public final class OnwardHeaders {
  /** On a publish, the publisher's idempotency key; on a push, the delivery's. */
  public static final String IDEMPOTENCY_KEY = "Idempotency-Key";

  /** The ordering key. */
  public static final String KEY = "Onward-Key";

  /** How long after its publish a message becomes due. */
  public static final String DELAY = "Onward-Delay";

  /** When a message becomes due. */
  public static final String DELIVER_AT = "Onward-Deliver-At";

  /** The time to live. */
  public static final String TTL = "Onward-Ttl";

  /** The reply topic. */
  public static final String REPLY_TO = "Onward-Reply-To";

  /** What stands before the name of each of a message's own headers. */
  public static final String HEADER_PREFIX = "Onward-Header-";

  /** The topic of a pushed message. */
  public static final String TOPIC = "Onward-Topic";

  /** The number of the attempt, from 1. */
  public static final String ATTEMPT = "Onward-Attempt";

  /** On a reply, the id of its request. */
  public static final String CORRELATION_ID = "Onward-Correlation-Id";

  /** On a reply, {@code ok} or {@code failed}. */
  public static final String REPLY_STATUS = "Onward-Reply-Status";

  /** The URL that settles a deferred delivery. */
  public static final String CALLBACK = "Onward-Callback";

  /** On a push, the message's id, which no edit or replay changes. */
  public static final String MESSAGE_ID = "Onward-Message-Id";

  /** On a publish, the name of the producer whose idempotency keys the server retains. */
  public static final String PRODUCER = "Onward-Producer";

  /** The id in Standard Webhooks, which is the delivery's idempotency key. */
  public static final String WEBHOOK_ID = "webhook-id";

  /** When the attempt was signed, in seconds of Unix time. */
  public static final String WEBHOOK_TIMESTAMP = "webhook-timestamp";

  /** The signatures, one for each secret. */
  public static final String WEBHOOK_SIGNATURE = "webhook-signature";

  /** W3C trace context, under the same name in HTTP and in a message's headers. */
  public static final String TRACEPARENT = "traceparent";

  /** W3C trace state, under the same name in HTTP and in a message's headers. */
  public static final String TRACESTATE = "tracestate";

  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private OnwardHeaders() {}

  /**
   * Percent-encodes the UTF-8 of a space, a double quote, a percent sign and all that is not
   * printable ASCII, as CloudEvents does: {@code € 1%} becomes {@code %E2%82%AC%201%25}.
   */
  public static String encode(String text) {
    int safe = 0;
    while (safe < text.length() && isSafe(text.charAt(safe))) {
      safe++;
    }
    if (safe == text.length()) {
      return text;
    }
    StringBuilder encoded = new StringBuilder();
    for (byte b : text.getBytes(UTF_8)) {
      if (isSafe(b)) {
        encoded.append((char) b);
      } else {
        HEX.toHexDigits(encoded.append('%'), b);
      }
    }
    return encoded.toString();
  }

  /**
   * Undoes {@link #encode}, once. The value is as an HTTP parser gives it, a character to a byte,
   * so UTF-8 that was sent unencoded is read too. A percent sign without two hex digits is itself.
   *
   * @param name the header's name, for an error
   * @throws InvalidException if the bytes are not UTF-8
   */
  public static String decode(String name, String value) {
    if (value.indexOf('%') < 0 && isPrintable(value)) {
      return value;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(value.length());
    for (int i = 0; i < value.length(); i++) {
      if (value.charAt(i) == '%'
          && i + 2 < value.length()
          && HexFormat.isHexDigit(value.charAt(i + 1))
          && HexFormat.isHexDigit(value.charAt(i + 2))) {
        bytes.write(HexFormat.fromHexDigits(value, i + 1, i + 3));
        i += 2;
      } else {
        bytes.write(value.charAt(i));
      }
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.toByteArray())).toString();
    } catch (CharacterCodingException e) {
      throw new InvalidException(
          "header " + Limits.quote(name) + " is not percent-encoded UTF-8; write a % sign as %25");
    }
  }

  /** Whether the text can be a header's value as it is. */
  static boolean isPrintable(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
        return false;
      }
    }
    return true;
  }

  /** Writes one of a message's headers. Trace context keeps its own name and syntax. */
  static void write(String name, String value, BiConsumer<String, String> out) {
    if ((name.equalsIgnoreCase(TRACEPARENT) || name.equalsIgnoreCase(TRACESTATE))
        && isPrintable(value)) {
      out.accept(name.toLowerCase(Locale.ROOT), value.strip());
    } else {
      out.accept(HEADER_PREFIX + name, encode(value));
    }
  }

  /** A media type as a header's value. Its spaces and quotes are syntax, so they stay. */
  static String mediaType(String type) {
    return isPrintable(type)
        ? type.strip()
        : encode(type.strip()).replace("%20", " ").replace("%22", "\"");
  }

  private static boolean isSafe(int c) {
    return c > ' ' && c <= '~' && c != '"' && c != '%';
  }
}
