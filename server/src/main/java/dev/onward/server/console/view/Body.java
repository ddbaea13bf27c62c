package dev.onward.server.console.view;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.StoredMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A body's way to a browser and back. A browser rewrites line breaks, NUL and bytes that are not
 * UTF-8, so what cannot survive as text travels as Base64, and line breaks are put back on return.
 */
public final class Body {
  private static final int EDITABLE_BYTES = 1 << 20;
  private static final int PREVIEW_CHARS = 64 << 10;
  private static final int PREVIEW_BYTES = 512;
  private static final Pattern BREAK = Pattern.compile("\r\n|\r|\n");

  private final byte[] bytes;
  private final @Nullable String text;

  public Body(byte[] bytes) {
    this.bytes = bytes;
    String decoded = new String(bytes, UTF_8);
    this.text =
        decoded.indexOf(0) < 0 && Arrays.equals(decoded.getBytes(UTF_8), bytes) ? decoded : null;
  }

  public static Body of(StoredMessage message) {
    return new Body(message.body());
  }

  public boolean isBinary() {
    return text == null;
  }

  /** Whether it is small enough for a text box. A larger one is replaced with a file. */
  public boolean isEditable() {
    return bytes.length <= EDITABLE_BYTES;
  }

  public String summary() {
    return Show.bytes(bytes.length)
        + (text == null ? " · binary" : text.contains("\r\n") ? " · CRLF" : "");
  }

  /** Its start, on one line. */
  public String line() {
    if (text == null || text.isBlank()) {
      return summary();
    }
    return Show.line(text.substring(0, Math.min(text.length(), 1000)).replaceAll("\\s+", " "));
  }

  /** Its start, as text or in hexadecimal. */
  public String preview() {
    String more = "\n… download it for the rest";
    if (text != null) {
      return text.length() <= PREVIEW_CHARS ? text : text.substring(0, PREVIEW_CHARS) + more;
    }
    List<String> rows = new ArrayList<>();
    for (int from = 0; from < Math.min(bytes.length, PREVIEW_BYTES); from += 8) {
      int to = Math.min(from + 8, bytes.length);
      String printable = new String(bytes, from, to - from, ISO_8859_1).replaceAll("[^ -~]", ".");
      rows.add(
          String.format(
              Locale.ROOT,
              "%04x  %-23s  %s",
              from,
              HexFormat.ofDelimiter(" ").formatHex(bytes, from, to),
              printable));
    }
    return String.join("\n", rows) + (bytes.length > PREVIEW_BYTES ? more : "");
  }

  /** What the editor starts with. */
  public String editable() {
    return text == null ? Base64.getMimeEncoder().encodeToString(bytes) : text;
  }

  /** The bytes that the editor's content stands for, unless they are the same as before. */
  public Optional<byte[]> edited(String typed) {
    byte[] edited = text == null ? fromBase64(typed) : withBreaksOf(text, typed).getBytes(UTF_8);
    return Arrays.equals(edited, bytes) ? Optional.empty() : Optional.of(edited);
  }

  /** Reads Base64 that may be spread over lines. */
  public static byte[] fromBase64(String typed) {
    try {
      return Base64.getDecoder().decode(typed.replaceAll("\\s", ""));
    } catch (IllegalArgumentException e) {
      throw new InvalidException(
          "the body is not Base64; correct it, or replace the body with a file");
    }
  }

  /**
   * Ends each typed line as its counterpart in the original ended. Lines are paired from the end
   * for as long as they are equal, and otherwise from the start.
   */
  private static String withBreaksOf(String original, String typed) {
    List<String> breaks = BREAK.matcher(original).results().map(MatchResult::group).toList();
    String[] before = BREAK.split(original, -1);
    String[] after = BREAK.split(typed, -1);
    int tail = 0;
    while (tail < Math.min(before.length, after.length)
        && before[before.length - 1 - tail].equals(after[after.length - 1 - tail])) {
      tail++;
    }
    StringBuilder joined = new StringBuilder();
    for (int i = 0; i < after.length - 1; i++) {
      int counterpart = i >= after.length - tail ? i + before.length - after.length : i;
      joined
          .append(after[i])
          .append(breaks.isEmpty() ? "\n" : breaks.get(Math.min(counterpart, breaks.size() - 1)));
    }
    return joined.append(after[after.length - 1]).toString();
  }
}
