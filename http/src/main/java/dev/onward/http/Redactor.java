package dev.onward.http;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Masks the credentials, and the URL's path and query, in text that an endpoint may have echoed.
 */
final class Redactor {
  /** A shorter value would also be found in ordinary text. */
  private static final int MIN_SECRET_LENGTH = 8;

  /** A path segment that is more likely a token than a word. */
  private static final Predicate<String> TOKEN_SEGMENT =
      Pattern.compile("(?=.*\\d).{8,}|.{16,}").asMatchPredicate();

  /** Longest first, so that no match leaves part of a longer one. */
  private final List<String> secrets;

  Redactor(Route route, List<String> credentials) {
    List<String> values = new ArrayList<>(credentials);
    List<String> urlParts = new ArrayList<>();
    collectUrlParts(route.url(), values, urlParts);
    if (route.proxy() != null) {
      collectUrlParts(route.proxy(), values, urlParts);
    }
    secrets =
        Stream.concat(
                values.stream().filter(value -> value.length() >= MIN_SECRET_LENGTH),
                urlParts.stream().filter(part -> part.length() > 1))
            .flatMap(text -> Stream.of(text, Url.decodePercent(text), text.replace("/", "\\/")))
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  String redact(String text) {
    String redacted = text;
    for (String secret : secrets) {
      if (secret.length() >= MIN_SECRET_LENGTH) {
        redacted = redacted.replace(secret, Credentials.MASK);
      } else if (redacted.contains(secret)) {
        // The path /api does not occur in /apiary.
        redacted = redacted.replaceAll(Pattern.quote(secret) + "(?!\\w)", Credentials.MASK);
      }
    }
    return redacted;
  }

  /** Adds to {@code urlParts} what is masked at any length, and the rest to {@code values}. */
  private static void collectUrlParts(Url url, List<String> values, List<String> urlParts) {
    String target = url.requestTarget();
    String path = target.split("\\?", 2)[0];
    urlParts.add(target);
    urlParts.add(path);
    Stream.of(path.split("/")).filter(TOKEN_SEGMENT).forEach(values::add);
    values.add(url.user());
    values.add(url.password());
    for (String parameter : url.listQueryParameters()) {
      values.add(parameter.substring(parameter.indexOf('=') + 1));
      (parameter.contains("=") ? urlParts : values).add(parameter);
    }
  }
}
