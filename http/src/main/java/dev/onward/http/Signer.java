package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Signs as Standard Webhooks says, once with each secret that is valid. For one thread at a time.
 */
final class Signer {
  private static final String ALGORITHM = "HmacSHA256";

  private record Key(Mac mac, Instant until) {}

  private final List<Key> keys = new ArrayList<>();

  Signer(SigningSecrets secrets) throws GeneralSecurityException {
    for (Map.Entry<String, Instant> secret : secrets.validUntil().entrySet()) {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(SigningSecrets.key(secret.getKey()), ALGORITHM));
      keys.add(new Key(mac, secret.getValue()));
    }
  }

  String sign(String id, Instant now, byte[] body) {
    byte[] start = (id + '.' + now.getEpochSecond() + '.').getBytes(UTF_8);
    String signatures = "";
    for (Key key : keys) {
      if (now.isBefore(key.until)) {
        key.mac.update(start);
        String signature = "v1," + Base64.getEncoder().encodeToString(key.mac.doFinal(body));
        signatures = signatures.isEmpty() ? signature : signatures + ' ' + signature;
      }
    }
    return signatures;
  }
}
