package dev.onward.server;

import dev.onward.bridges.SourceStatus;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Hides the paths of targets' and sources' URLs, which often hold credentials, from non-admins. */
public final class UrlMasking {
  private static final String MASK = "********";
  private static final Set<String> URL_FIELDS = Set.of("url", "tokenUrl", "publicUrl", "proxy");

  /** The scheme and authorities of a URL or a list of them, or the subprotocol of a JDBC URL. */
  private static final Pattern ORIGIN =
      Pattern.compile("(?i)^\\s*(?:(?:[^/?;#]*?://)++[^/?;#]*+|jdbc:\\w+:)");

  private static final Pattern URL_IN_TEXT =
      Pattern.compile("(?i)\\b(?:jdbc:|[a-z][a-z0-9+]{0,31}://)[^\\s\"]+");

  private UrlMasking() {}

  /**
   * A copy of {@code definition} in which each URL is reduced to its origin, unless an admin asks.
   */
  public static ObjectNode maskDefinition(Caller caller, ObjectNode definition) {
    if (caller.isAdmin()) {
      return definition;
    }
    ObjectNode masked = definition.deepCopy();
    for (String field : URL_FIELDS) {
      for (JsonNode parent : Stream.of("", "/target", "/target/oauth2").map(masked::at).toList()) {
        if (parent instanceof ObjectNode object && object.path(field).isString()) {
          object.put(field, maskPath(object.get(field).asString()));
        }
      }
    }
    return masked;
  }

  /** The source as {@code caller} may see it. Drivers quote the URL in their errors. */
  public static SourceStatus maskSource(Caller caller, SourceStatus source) {
    String error = source.error();
    return new SourceStatus(
        source.name(),
        maskDefinition(caller, source.definition()),
        source.state(),
        error == null ? null : maskUrlsInText(caller, error),
        source.stored(),
        source.duplicates(),
        source.parked(),
        source.lastMessageAt(),
        source.lastGap());
  }

  /** An error's text in which each URL is reduced to its origin, unless an admin asks. */
  public static String maskUrlsInText(Caller caller, String text) {
    return caller.isAdmin()
        ? text
        : URL_IN_TEXT
            .matcher(text)
            .replaceAll(url -> Matcher.quoteReplacement(maskPath(url.group())));
  }

  private static String maskPath(String url) {
    Matcher origin = ORIGIN.matcher(url);
    if (!origin.find()) {
      return MASK;
    }
    String remainder = url.substring(origin.end()).strip();
    return remainder.isEmpty() || remainder.equals("/")
        ? url
        : origin.group() + (origin.group().contains("://") ? "/" : "") + MASK;
  }
}
