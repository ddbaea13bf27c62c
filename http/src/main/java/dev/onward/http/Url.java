package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import io.netty.util.NetUtil;
import java.net.IDN;
import java.net.URLDecoder;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A checked URL. {@link java.net.URI} is too strict: it rejects a host with an underscore, and
 * characters such as braces in a query.
 *
 * @param userInfo as it was written, or empty
 * @param host in lower case, with its brackets if it is an IPv6 address
 * @param port -1 for the scheme's own
 * @param path with the query, in ASCII; may be empty
 */
record Url(String scheme, String userInfo, String host, int port, String path) {
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)([a-z0-9]+)://(?:([^/?#]*)@)?(\\[[0-9a-f:.]+]|[a-z0-9._\\P{ASCII}-]+)(?::(\\d{1,5})?)?"
              + "([/?][^#]*)?(?:#.*)?");
  private static final Pattern HOSTNAME = Pattern.compile("[a-z0-9._-]+");
  private static final Pattern NON_ASCII = Pattern.compile("\\P{ASCII}+");
  private static final Pattern SPACE_OR_CONTROL = Pattern.compile("[\\p{Z}\\p{Cc}]");
  private static final Pattern LITERAL_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  /** The JDK's IDNA 2003 maps these characters to another host than IDNA 2008 does. */
  private static final Pattern IDNA_DEVIATION = Pattern.compile("[ßẞς\\u200C\\u200D]");

  static Url http(String field, String text) {
    return parse(field, text, "http", "https");
  }

  /** An error never quotes the text, which may hold a password. */
  static Url parse(String field, String text, String... schemes) {
    // A variable that is interpolated into the URL may end in a line break.
    Matcher parts = FORM.matcher(text.strip().replaceAll("[\\r\\n]", ""));
    if (text.length() > 8_000 || !parts.matches() || !List.of(schemes).contains(lower(parts, 1))) {
      throw new InvalidException(
          field
              + " is not a URL that starts with "
              + String.join(":// or ", schemes)
              + ":// and a host; give one such as http://127.0.0.1:9000, of up to 8000 characters");
    }
    int port = parts.group(4) == null ? -1 : Integer.parseInt(parts.group(4));
    if (port == 0 || port > 65_535) {
      throw new InvalidException(field + " has the port " + port + "; give from 1 to 65535");
    }
    String userInfo = Objects.requireNonNullElse(parts.group(2), "");
    String path = Objects.requireNonNullElse(parts.group(5), "");
    if (SPACE_OR_CONTROL.matcher(path).find()) {
      throw new InvalidException(
          field
              + " holds a character that a URL cannot; percent-encode it, such as %20 for a space");
    }
    path =
        NON_ASCII
            .matcher(Normalizer.normalize(path, Normalizer.Form.NFC))
            .replaceAll(match -> OnwardHeaders.encode(match.group()));
    return new Url(lower(parts, 1), userInfo, encodeHost(field, parts.group(3)), port, path);
  }

  private static String encodeHost(String field, String host) {
    if (OnwardHeaders.isPrintable(host)) {
      return host.toLowerCase(Locale.ROOT);
    }
    try {
      String encoded = IDN.toASCII(host).toLowerCase(Locale.ROOT);
      if (HOSTNAME.matcher(encoded).matches() && !IDNA_DEVIATION.matcher(host).find()) {
        return encoded;
      }
    } catch (IllegalArgumentException e) {
      // Reported below.
    }
    throw new InvalidException(field + " has a host that cannot be encoded; give its xn-- form");
  }

  boolean hasIpLiteral() {
    return NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
  }

  boolean secure() {
    return scheme.equals("https");
  }

  /** The host as a resolver takes it. */
  String hostName() {
    return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
  }

  int portOrDefault() {
    return port > 0 ? port : getDefaultPort();
  }

  private int getDefaultPort() {
    return switch (scheme) {
      case "https" -> 443;
      case "socks5" -> 1080;
      default -> 80;
    };
  }

  /** The host and port, which are safe to show. */
  String authority() {
    return port < 0 ? host : host + ":" + port;
  }

  /** The authority without the scheme's default port. */
  String getHostHeader() {
    return port == getDefaultPort() ? host : authority();
  }

  String requestTarget() {
    return removeDotSegments(path.startsWith("/") ? path : "/" + path);
  }

  /** Resolves {@code .} and {@code ..} in an absolute path, and leaves its query unchanged. */
  static String removeDotSegments(String target) {
    String path = target.split("\\?", 2)[0];
    if (!path.contains("/.")) {
      return target;
    }
    List<String> segments = new ArrayList<>();
    for (String segment : path.substring(1).split("/", -1)) {
      if (segment.equals("..") && !segments.isEmpty()) {
        segments.removeLast();
      } else if (!segment.equals(".") && !segment.equals("..")) {
        segments.add(segment);
      }
    }
    if (path.endsWith("/.") || path.endsWith("/..")) {
      segments.add("");
    }
    return "/" + String.join("/", segments) + target.substring(path.length());
  }

  /** The query's {@code name=value} parts, not decoded. */
  List<String> listQueryParameters() {
    int queryIndex = path.indexOf('?');
    return queryIndex < 0 ? List.of() : List.of(path.substring(queryIndex + 1).split("&", -1));
  }

  String user() {
    return decodePercent(userInfo.split(":", 2)[0]);
  }

  String password() {
    return userInfo.contains(":") ? decodePercent(userInfo.split(":", 2)[1]) : "";
  }

  Url withoutUser(String field) {
    if (!userInfo.isEmpty()) {
      throw new InvalidException(field + " holds a user or password; remove it");
    }
    return this;
  }

  /** The base, with or without its last slash, and then the path. */
  static String join(String base, String path) {
    return base.endsWith("/") ? base + path.substring(1) : base + path;
  }

  /** The whole URL, password included. */
  String text() {
    return scheme + "://" + (userInfo.isEmpty() ? "" : userInfo + "@") + authority() + path;
  }

  @Override
  public String toString() {
    return scheme + "://" + authority();
  }

  /** The value of an {@code Authorization} header. */
  static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** A plus sign, and a percent sign without two hex digits, stand for themselves. */
  static String decodePercent(String text) {
    return URLDecoder.decode(
        LITERAL_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B"), UTF_8);
  }

  private static String lower(Matcher parts, int group) {
    return parts.group(group).toLowerCase(Locale.ROOT);
  }
}
