package dev.onward.server;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds characters that are invisible or resemble YAML syntax, as text pasted from a web page or a
 * word processor has. YAML reads them as content, which changes a value or the structure silently.
 */
public final class LookalikeCharacters {
  private static final Pattern LOOKALIKE =
      Pattern.compile(
          String.join(
              "|",
              // A non-ASCII space, unless it separates two words.
              "(?<![\\p{L}\\p{M}\\p{N}])[\\p{Z}\\u0085&&[^ ]]",
              "[\\p{Z}\\u0085&&[^ ]](?![\\p{L}\\p{N}])",
              // A format character, unless it follows non-ASCII text, as in Persian or an emoji.
              "(?<!\\P{ASCII})\\p{Cf}",
              // A typographic quote that opens a value.
              "(?:^|[:\\[{,-])\\s*[\\u2018\\u2019\\u201C-\\u201E]",
              // A dash or bullet in place of a list's hyphen.
              "^ *[\\u2010-\\u2015\\u2022\\u2212](?= )",
              // A full-width colon or comma after ASCII text.
              "(?<=\\p{Graph})[\\uFF0C\\uFF1A]"));
  private static final Pattern COMMENT = Pattern.compile("(?:^|[ \\t])#.*");

  private final List<String> lines;

  LookalikeCharacters(String source) {
    lines = source.lines().toList();
  }

  /**
   * Describes the first such character outside comments in a range of lines.
   *
   * @param firstLineIndex zero-based, inclusive
   * @param lastLineIndex zero-based, inclusive
   */
  Optional<String> describeFirst(int firstLineIndex, int lastLineIndex) {
    for (int index = firstLineIndex; index <= lastLineIndex && index < lines.size(); index++) {
      String line = COMMENT.matcher(lines.get(index)).replaceFirst("");
      Matcher match = LOOKALIKE.matcher(line);
      if (match.find()) {
        int codePoint = line.codePointBefore(match.end());
        return Optional.of(
            String.format(
                Locale.ROOT,
                "line %d, column %d: %s is not YAML syntax; delete it, retype it in ASCII,"
                    + " or quote the value that needs it",
                index + 1,
                line.codePointCount(0, match.end()),
                formatCodePoint(codePoint)));
      }
    }
    return Optional.empty();
  }

  /** Formats a character as its number and name, such as {@code U+00A0 (no-break space)}. */
  public static String formatCodePoint(int codePoint) {
    String name = Objects.toString(Character.getName(codePoint), "unassigned");
    return "U+%04X (%s)".formatted(codePoint, name.toLowerCase(Locale.ROOT));
  }

  static boolean occurIn(String plainScalar) {
    return LOOKALIKE.matcher(plainScalar).find();
  }
}
