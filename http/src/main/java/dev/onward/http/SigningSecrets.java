package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Durations;
import dev.onward.Fields;
import dev.onward.InvalidException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The secrets that a target signs with.
 *
 * @param replaced secrets that left {@code current}, and when. They sign for the grace period, so
 *     that a receiver can change over at its own pace
 */
record SigningSecrets(List<String> current, Map<String, Instant> replaced, Duration grace) {
  private static final String PREFIX = "whsec_";
  private static final int MOST = 10;
  private static final SecureRandom RANDOM = new SecureRandom();

  static SigningSecrets read(Fields target) {
    List<String> current =
        target.texts("secrets").orElse(List.of()).stream().map(String::strip).toList();
    if (current.size() > MOST) {
      throw new InvalidException(
          "target.secrets has over " + MOST + " secrets; remove the old ones");
    }
    Map<String, Instant> replaced = new LinkedHashMap<>();
    target
        .textMap("replacedSecrets")
        .forEach((secret, at) ->
            replaced.put(secret, Durations.parseTime("target.replacedSecrets", at)));
    return new SigningSecrets(
        current, replaced, target.duration("secretGrace").orElse(Duration.ofDays(1)));
  }

  static String make() {
    byte[] key = new byte[32];
    RANDOM.nextBytes(key);
    return PREFIX + Base64.getEncoder().encodeToString(key);
  }

  static byte[] key(String secret) {
    String base64 = secret.startsWith(PREFIX) ? secret.substring(PREFIX.length()) : secret;
    try {
      byte[] key = Base64.getDecoder().decode(base64);
      if (key.length > 0) {
        return key;
      }
    } catch (IllegalArgumentException e) {
      // Reported below, without the decoder's quotation from the secret.
    }
    throw new InvalidException(
        "target.secrets holds one that is not whsec_ and then Base64; give one in that form, or leave"
            + " the field out to have one made");
  }

  /** These, as a user gave them, in place of those stored for the same host. */
  SigningSecrets replacing(@Nullable SigningSecrets stored, Instant now) {
    List<String> before = stored == null ? List.of() : stored.current;
    List<String> after = current.stream().flatMap(each -> unmask(each, before)).distinct().toList();
    if (after.isEmpty()) {
      after = before.isEmpty() ? List.of(make()) : before;
    }
    after.forEach(SigningSecrets::key);
    Map<String, Instant> left = new LinkedHashMap<>();
    if (stored != null) {
      before.forEach(secret -> left.put(secret, now));
      stored.replaced.forEach((secret, at) -> {
        if (left.size() < 2 * MOST && at.plus(stored.grace).isAfter(now)) {
          left.put(secret, at);
        }
      });
    }
    after.forEach(left::remove);
    left.values().removeIf(at -> !at.plus(grace).isAfter(now));
    return new SigningSecrets(after, left, grace);
  }

  Map<String, Instant> validUntil() {
    Map<String, Instant> all = new LinkedHashMap<>();
    current.forEach(secret -> all.put(secret, Instant.MAX));
    replaced.forEach((secret, at) -> all.put(secret, at.plus(grace)));
    return all;
  }

  void writeTo(ObjectNode settings, UnaryOperator<String> shown) {
    current.stream().map(shown).forEach(settings.putArray("secrets")::add);
    settings.remove("replacedSecrets");
    replaced.forEach((secret, at) ->
        settings.withObjectProperty("replacedSecrets").put(shown.apply(secret), at.toString()));
  }

  /** A mask that ends in 16 bits of a hash, which tell the secrets of a list apart. */
  static String mask(String secret) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8));
      return Credentials.MASK + HexFormat.of().formatHex(hash, 0, 2);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String toString() {
    return current.size() + " signing secrets";
  }

  private static Stream<String> unmask(String given, List<String> stored) {
    if (!given.startsWith(Credentials.MASK)) {
      return Stream.of(given);
    }
    List<String> meant = stored.stream().filter(secret -> mask(secret).startsWith(given)).toList();
    if (meant.isEmpty()) {
      throw new InvalidException(
          "target.secrets holds a masked value that is not stored for this host; give the secret"
              + " again, or leave the field out to have one made");
    }
    return meant.stream();
  }
}
