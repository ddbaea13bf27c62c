package dev.onward;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The sizes past which input is refused. Lengths of text are in bytes of UTF-8. */
public final class Limits {
  /** The largest body, unless {@link OnwardBuilder#maxBody} says otherwise. */
  public static final int DEFAULT_BODY_BYTES = 1 << 20;

  /** The most that the largest body can be set to. */
  public static final int MAX_BODY_BYTES = 64 << 20;

  /** The most messages in one publish. */
  public static final int BATCH_MESSAGES = 10_000;

  /** The most bytes in one publish. */
  public static final int BATCH_BYTES = 64 << 20;

  /** The longest name, topic, key or content type. */
  public static final int NAME_BYTES = 255;

  /** The most bytes in one message's header names and values together. */
  public static final int HEADER_BYTES = 64 << 10;

  /** The most items in one page, or from one pull. */
  public static final int PAGE_ITEMS = 1_000;

  private Limits() {}

  /**
   * Returns the name if it is 1 to 255 bytes with no control character.
   *
   * @throws InvalidException naming the field, if it is not
   */
  public static String name(String field, String value) {
    if (value.isEmpty()) {
      throw new InvalidException(field + " is empty; give a value or leave it out");
    }
    if (value.length() > NAME_BYTES / 3 && value.getBytes(UTF_8).length > NAME_BYTES) {
      throw new InvalidException(field + " is longer than " + NAME_BYTES + " bytes; shorten it");
    }
    for (int i = 0; i < value.length(); ) {
      int c = value.codePointAt(i);
      if (Character.isISOControl(c) || (c >= 0xD800 && c <= 0xDFFF)) {
        throw new InvalidException(
            field + " is " + quote(value) + "; remove its control or broken characters");
      }
      i += Character.charCount(c);
    }
    return value;
  }

  /** A user's text as it may stand in an error or a log: quoted, short and on one line. */
  public static String quote(String text) {
    String start = text.length() > 80 ? text.substring(0, 80) + "..." : text;
    return '"' + start.replaceAll("[\\p{Cc}\\p{Cs}]", "?") + '"';
  }
}
