package dev.onward.bridges;

import dev.onward.InvalidException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Keeps the secrets in a source's or a broker target's settings out of responses and logs. */
public final class Secrets {
  private static final String MASK = "********";
  private static final List<String> FIELDS = List.of("password", "token");
  private static final int MAX_CAUSES = 5;
  private static final int SHORT = 8;

  /**
   * Finds {@code user:SECRET@}, a lone {@code TOKEN@}, Oracle's {@code user/SECRET@} and {@code
   * password=SECRET} in a URL. In JDBC, an @ after the ? or ; belongs to a parameter.
   */
  private static final Pattern IN_URL =
      Pattern.compile(
          "(?is)(?:^(?!jdbc:)\\w+://(?:[^:/@?;]*:|(?=[^:/@?;]*@))"
              + "|^jdbc:[\\w:]+://[^:/@?;]*:(?=[^?;]*@)"
              + "|^jdbc:oracle:\\w+:[^/@]+/)(.*)(?=@)"
              + "|[?&;][\\w.]*(?:password|pwd|secret|token)\\w*=([^&;]*)");

  private Secrets() {}

  /** A copy of the settings with each secret masked. */
  public static ObjectNode mask(ObjectNode settings) {
    ObjectNode masked = settings.deepCopy();
    FIELDS.stream().filter(masked::hasNonNull).forEach(field -> masked.put(field, MASK));
    if (masked.hasNonNull("url")) {
      masked.put("url", replace(text(settings, "url"), secret -> MASK));
    }
    return masked;
  }

  /**
   * A copy of the given settings in which each masked value is the stored one again, and
   * credentials have no trailing line break.
   *
   * @throws InvalidException if none is stored, or it would go to another host
   */
  public static ObjectNode restore(ObjectNode settings, @Nullable ObjectNode stored) {
    ObjectNode given = removeLineBreaks(settings);
    String url = text(given, "url");
    ObjectNode kept =
        stored != null && host(url).equals(host(text(stored, "url")))
            ? stored
            : JsonNodeFactory.instance.objectNode();
    ObjectNode restored = given.deepCopy();
    for (String field : FIELDS) {
      if (text(given, field).equals(MASK)) {
        restored.put(field, known(field, text(kept, field)));
      }
    }
    if (inUrl(url).contains(MASK)) {
      Deque<String> old = new ArrayDeque<>(inUrl(text(kept, "url")));
      UnaryOperator<String> unmask =
          secret -> {
            String was = old.poll();
            return secret.equals(MASK) ? known("url", was) : secret;
          };
      restored.put("url", replace(url, unmask));
    }
    return restored;
  }

  /** A variable that was filled from a file usually ends in a line break, even inside a URL. */
  private static ObjectNode removeLineBreaks(ObjectNode settings) {
    ObjectNode copy = settings.deepCopy();
    for (String field : List.of("url", "user", "username", "password", "token")) {
      if (copy.path(field).isString()) {
        String lineBreaks = field.equals("url") ? "[\\r\\n]+" : "[\\r\\n]+\\z";
        copy.put(field, text(copy, field).replaceAll(lineBreaks, ""));
      }
    }
    return copy;
  }

  /** A failure and its causes on one line, without the settings' secrets. */
  public static String describe(Throwable failure, ObjectNode settings) {
    StringBuilder line = new StringBuilder();
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      Throwable next = cause.getCause();
      String message = cause.getMessage();
      boolean wrapper = next != null && (message == null || message.equals(next.toString()));
      String part = message == null ? cause.getClass().getSimpleName() : message;
      if (!wrapper && line.indexOf(part) < 0) {
        line.append(line.isEmpty() ? "" : ": ").append(part);
      }
    }
    List<String> secrets = new ArrayList<>(inUrl(text(settings, "url")));
    FIELDS.forEach(field -> secrets.add(text(settings, field)));
    String text = line.toString();
    for (String secret : secrets) {
      // Masking a short one inside other words would garble the text, and give it away.
      String where = secret.length() < SHORT ? "(?<!\\p{Alnum})%s(?!\\p{Alnum})" : "%s";
      text =
          secret.isEmpty() ? text : text.replaceAll(where.formatted(Pattern.quote(secret)), MASK);
    }
    return text.replaceAll("\\p{Cc}+", " ");
  }

  private static String known(String field, @Nullable String secret) {
    if (secret == null || secret.isEmpty()) {
      throw new InvalidException(
          field + " is masked, and no secret is stored for this host; give the secret itself");
    }
    return secret;
  }

  /** The scheme, hosts and ports. */
  private static String host(String url) {
    return replace(url, secret -> "").replaceFirst("(?s)://(?:[^/?;]*@)?([^/?;]*).*", "://$1");
  }

  private static List<String> inUrl(String url) {
    return IN_URL.matcher(url).results().map(m -> m.group(m.start(1) < 0 ? 2 : 1)).toList();
  }

  private static String replace(String url, UnaryOperator<String> change) {
    return IN_URL
        .matcher(url)
        .replaceAll(match -> {
          int group = match.start(1) < 0 ? 2 : 1;
          return Matcher.quoteReplacement(
              url.substring(match.start(), match.start(group)) + change.apply(match.group(group)));
        });
  }

  private static String text(ObjectNode settings, String field) {
    JsonNode value = settings.path(field);
    return value.isValueNode() && !value.isNull() ? value.asString() : "";
  }
}
