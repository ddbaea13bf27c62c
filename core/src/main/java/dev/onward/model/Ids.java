package dev.onward.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/** Message ids: UUIDs that are time-ordered (version 7) or derived from names (version 8). */
public final class Ids {
  private static final Pattern FORM =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final RandomGenerator random;
  private final AtomicLong last = new AtomicLong();

  public Ids(RandomGenerator random) {
    this.random = random;
  }

  /** A new id. A counter in the twelve bits after the time keeps one node's ids rising. */
  public UUID next(long now) {
    long tick = last.updateAndGet(before -> Math.max(before + 1, now << 12));
    return new UUID((tick >>> 12) << 16 | 0x7000 | (tick & 0xFFF), variant(random.nextLong()));
  }

  /** The id that these names always give. Names hold no control character. */
  public static UUID derived(String... names) {
    ByteBuffer hash = ByteBuffer.wrap(sha256(String.join("\0", names).getBytes(UTF_8)));
    return new UUID((hash.getLong() & ~0xF000L) | 0x8000, variant(hash.getLong()));
  }

  /** The id under which the replies to a message are found. */
  public static UUID ofReplyTo(UUID request) {
    return derived("", "reply", request.toString());
  }

  public static boolean isDerived(UUID id) {
    return id.version() != 7;
  }

  public static long millis(UUID id) {
    return id.getMostSignificantBits() >>> 16;
  }

  public static Optional<UUID> parse(String text) {
    return FORM.matcher(text).matches() ? Optional.of(UUID.fromString(text)) : Optional.empty();
  }

  /** Sixty-four bits that stand for the bytes. */
  public static long digest(byte[] bytes) {
    return ByteBuffer.wrap(sha256(bytes)).getLong();
  }

  static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static long variant(long bits) {
    return (bits >>> 2) | Long.MIN_VALUE;
  }
}
