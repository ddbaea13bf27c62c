package dev.onward;

/** The rules for topics, and for the patterns that match them. */
public final class Topics {
  /** What Onward's own topics start with. Only a pattern that does too matches them. */
  public static final String SYSTEM_PREFIX = "onward.";

  /** Gets a JSON message when deliveries are parked. */
  public static final String PARKED = "onward.parked";

  /** Gets a JSON message when a breaker opens. */
  public static final String BREAKER_OPENED = "onward.breaker.opened";

  /** Gets a JSON message when a breaker closes. */
  public static final String BREAKER_CLOSED = "onward.breaker.closed";

  /** The reply topic of requests and of a group's parts. */
  public static final String REPLY = "onward.reply";

  private Topics() {}

  /** Returns the topic if it is well formed, and otherwise throws an error that names the field. */
  public static String check(String field, String topic) {
    Limits.name(field, topic);
    char before = '.';
    for (int i = 0; i <= topic.length(); i++) {
      char c = i < topic.length() ? topic.charAt(i) : '.';
      if ((c == '.' && before == '.') || c == '*' || c == '>' || Character.isSpaceChar(c)) {
        throw new InvalidException(
            field
                + " is "
                + Limits.quote(topic)
                + "; use words joined by single dots, without spaces, * or >, such as order.placed");
      }
      before = c;
    }
    return topic;
  }

  /**
   * Returns the pattern if it is well formed, and otherwise throws an error that names the field.
   */
  public static String checkPattern(String field, String pattern) {
    String[] words = Limits.name(field, pattern).split("\\.", -1);
    for (int i = 0; i < words.length; i++) {
      boolean wild = words[i].equals("*") || (words[i].equals(">") && i == words.length - 1);
      if (!wild && !words[i].matches("[^*>\\p{Z}]+")) {
        throw new InvalidException(
            field
                + " has "
                + Limits.quote(pattern)
                + "; use words joined by dots, with * for one whole word and a last > for the rest");
      }
    }
    return pattern;
  }

  /** Whether the pattern matches the topic. */
  public static boolean matches(String pattern, String topic) {
    if (isSystem(topic) && !isSystem(pattern)) {
      return false;
    }
    String[] wanted = pattern.split("\\.", -1);
    String[] words = topic.split("\\.", -1);
    for (int i = 0; i < wanted.length && i < words.length; i++) {
      if (wanted[i].equals(">")) {
        return true;
      }
      if (!wanted[i].equals("*") && !wanted[i].equals(words[i])) {
        return false;
      }
    }
    return wanted.length == words.length;
  }

  /** Whether the topic or pattern is one of Onward's own. */
  public static boolean isSystem(String topic) {
    return topic.startsWith(SYSTEM_PREFIX);
  }
}
