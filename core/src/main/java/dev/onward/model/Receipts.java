package dev.onward.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/**
 * Turns a delivery's place into a token that any node can read and nobody can guess. The token is
 * one AES block under the store's secret, so a forged one names no delivery.
 */
public final class Receipts {
  /** The mark of a receipt that fits whatever is at its position. */
  public static final int ANY = 0;

  private static final Pattern FORM = Pattern.compile("\\p{XDigit}{32}");

  private final Cipher sealer;
  private final Cipher opener;

  /**
   * What a receipt names.
   *
   * @param mark tells its message from an edited one, or from another that has its position after a
   *     restore. A negative one names an attempt too
   */
  public record Receipt(int subscriptionId, long position, int mark) {
    public static Receipt of(int subscriptionId, Task task, boolean ofAttempt) {
      return new Receipt(subscriptionId, task.position(), markOf(task, ofAttempt));
    }

    public boolean isOfAttempt() {
      return mark < 0;
    }

    public boolean fits(Task task) {
      return mark == ANY || mark == markOf(task, isOfAttempt());
    }

    private static int markOf(Task task, boolean ofAttempt) {
      Entry entry = task.entry();
      int message =
          Math.max(1, (entry.id() + entry.routing().keySuffix()).hashCode() & Integer.MAX_VALUE);
      return ofAttempt ? message ^ task.tries().serial() : message;
    }
  }

  public Receipts(String secret) {
    sealer = cipher(Cipher.ENCRYPT_MODE, secret);
    opener = cipher(Cipher.DECRYPT_MODE, secret);
  }

  public synchronized String seal(Receipt receipt) {
    ByteBuffer block =
        ByteBuffer.allocate(16)
            .putInt(receipt.subscriptionId())
            .putLong(receipt.position())
            .putInt(receipt.mark());
    return HexFormat.of().formatHex(sealer.update(block.array()));
  }

  public synchronized Optional<Receipt> open(String token) {
    if (!FORM.matcher(token).matches()) {
      return Optional.empty();
    }
    ByteBuffer block = ByteBuffer.wrap(opener.update(HexFormat.of().parseHex(token)));
    Receipt receipt = new Receipt(block.getInt(), block.getLong(), block.getInt());
    return receipt.position() >>> 48 == 0 ? Optional.of(receipt) : Optional.empty();
  }

  @SuppressWarnings("InsecureCryptoUsage") // A single block needs no chaining.
  private static Cipher cipher(int mode, String secret) {
    try {
      Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
      cipher.init(mode, new SecretKeySpec(Ids.sha256(secret.getBytes(UTF_8)), "AES"));
      return cipher;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
