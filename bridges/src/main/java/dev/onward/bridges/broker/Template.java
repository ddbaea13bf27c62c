package dev.onward.bridges.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.StoredMessage;
import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A subject, routing key or topic in which {@code {key}} and {@code {topic}} stand for the
 * message's. What is filled in is percent-encoded wherever it could change the name's structure.
 */
public final class Template {
  private static final String KEY = "{key}";
  private static final String TOPIC = "{topic}";
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{[^{}]*}");

  /**
   * How a broker's names are built.
   *
   * @param separator what stands between words
   * @param oneWord the wildcard for one word
   * @param rest the wildcard for the remaining words
   */
  public record Syntax(String separator, String oneWord, String rest) {}

  private final String text;
  private final Syntax syntax;
  private final List<String> words;

  private Template(String text, Syntax syntax) {
    this.text = text;
    this.syntax = syntax;
    words = words(text);
  }

  /** Reads a target's name, which may hold {@code {key}} and {@code {topic}} but no wildcard. */
  public static Template target(Fields fields, String field, Syntax syntax) {
    Template template = read(fields, field, syntax, List.of(KEY, TOPIC));
    if (template.hasWildcard()) {
      throw template.invalid(fields, field, "a target's name holds no wildcard");
    }
    return template;
  }

  /** Reads a source's filter, in which one whole word may be {@code {key}}. */
  public static Template source(Fields fields, String field, Syntax syntax) {
    Template template = read(fields, field, syntax, List.of(KEY));
    long placeholders = PLACEHOLDER.matcher(template.text).results().count();
    if (placeholders > (template.words.contains(KEY) ? 1 : 0)) {
      throw template.invalid(fields, field, "use {key} once, as a whole word");
    }
    int rest = template.words.indexOf(syntax.rest());
    if (rest >= 0 && rest < template.words.indexOf(KEY)) {
      throw template.invalid(
          fields,
          field,
          "put {key} before " + syntax.rest() + ", which matches any number of words");
    }
    return template;
  }

  private static Template read(Fields fields, String field, Syntax syntax, List<String> allowed) {
    Template template =
        new Template(Limits.name(fields.path(field), fields.required(field)), syntax);
    if (!PLACEHOLDER.matcher(template.text).results().allMatch(m -> allowed.contains(m.group()))) {
      throw template.invalid(fields, field, "in braces, use " + String.join(" or ", allowed));
    }
    return template;
  }

  /**
   * The name for this message.
   *
   * @throws InvalidException if it needs a key and the message has none
   */
  public String fill(StoredMessage message) {
    if (text.indexOf('{') < 0) {
      return text;
    }
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(value(match.group(), message)));
  }

  /** The filter to subscribe with. */
  public String filter() {
    return text.replace(KEY, syntax.oneWord());
  }

  /** Gives a received message the name that the filter matched, and the key within that name. */
  public Received describe(Received received, String actual) {
    // MQTT's $share/GROUP/ is no part of the topic.
    int index = words.indexOf(KEY) - (text.startsWith("$share/") ? 2 : 0);
    List<String> actualWords = index < 0 ? List.of() : words(actual);
    if (index >= 0 && index < actualWords.size()) {
      received.key(Received.keyOf(decode(actualWords.get(index)).getBytes(UTF_8)));
    }
    return actual.equals(text) ? received : received.matched(actual);
  }

  private String value(String placeholder, StoredMessage message) {
    if (placeholder.equals(TOPIC)) {
      return Stream.of(message.topic().split("\\.", -1))
          .map(this::encode)
          .collect(Collectors.joining(syntax.separator()));
    }
    return encode(
        message
            .key()
            .orElseThrow(() ->
                new InvalidException(
                    Limits.quote(text) + " needs a key; publish the message with one")));
  }

  private String encode(String word) {
    // Brokers keep names that start with $ for themselves.
    String special = "%$" + syntax.separator() + syntax.oneWord() + syntax.rest();
    StringBuilder encoded = new StringBuilder();
    word.codePoints()
        .forEach(c -> {
          if (Character.isLetterOrDigit(c) || (c > ' ' && c <= '~' && special.indexOf(c) < 0)) {
            encoded.appendCodePoint(c);
          } else {
            byte[] bytes = Character.toString(c).getBytes(UTF_8);
            HexFormat.of().withPrefix("%").withUpperCase().formatHex(encoded, bytes);
          }
        });
    return encoded.toString();
  }

  /** Undoes percent-encoding. Text that is not encoded, such as {@code 100%}, stays as it is. */
  static String decode(String word) {
    try {
      return URLDecoder.decode(word.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      return word;
    }
  }

  private boolean hasWildcard() {
    return text.contains(syntax.oneWord()) || text.contains(syntax.rest());
  }

  private List<String> words(String name) {
    return List.of(name.split(Pattern.quote(syntax.separator()), -1));
  }

  private InvalidException invalid(Fields fields, String field, String remedy) {
    return new InvalidException(fields.path(field) + " is " + Limits.quote(text) + "; " + remedy);
  }
}
