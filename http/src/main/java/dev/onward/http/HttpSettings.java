package dev.onward.http;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.Limits;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The settings of an HTTP target, checked.
 *
 * @param headers sent with every request
 * @param publicUrl where callbacks go, in place of the node's own public URL
 */
record HttpSettings(
    Route route,
    SigningSecrets secrets,
    Map<String, String> headers,
    boolean cloudEvents,
    boolean deferOn202,
    @Nullable Url publicUrl,
    OAuth2Tokens.@Nullable Grant oauth2) {
  private static final String AUTHORIZATION = "Authorization";
  private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]{1,255}");
  private static final Pattern RESERVED =
      Pattern.compile(
          "(?i)content-length|transfer-encoding|connection|upgrade|expect|idempotency-key"
              + "|webhook-(id|timestamp|signature)|onward-.*");

  static Fields fields(JsonNode settings) {
    return Fields.of(
        "target",
        settings,
        "url",
        "secrets",
        "secretGrace",
        "headers",
        "format",
        "deferOn202",
        "publicUrl",
        "oauth2",
        "tls",
        "proxy",
        "allowLinkLocal",
        "replacedSecrets");
  }

  static Url url(Fields target) {
    return Url.http(target.path("url"), target.required("url"));
  }

  static HttpSettings read(JsonNode settings) {
    Fields target = fields(settings);
    Route route =
        new Route(
            url(target),
            target.object("tls", "ca", "cert", "key").map(Tls::read).orElse(Tls.DEFAULT),
            target
                .text("proxy")
                .map(text -> Url.parse("target.proxy", text, "http", "socks5"))
                .orElse(null),
            target.bool("allowLinkLocal").orElse(false));
    OAuth2Tokens.Grant oauth2 = OAuth2Tokens.Grant.read(target).orElse(null);
    if (!route.allowLinkLocal()) {
      AddressGuard.checkLiteral("target.url", route.url());
      if (route.proxy() != null) {
        AddressGuard.checkLiteral("target.proxy", route.proxy());
      }
      if (oauth2 != null) {
        AddressGuard.checkLiteral("target.oauth2.tokenUrl", oauth2.tokenUrl());
      }
    }
    return new HttpSettings(
        route,
        SigningSecrets.read(target),
        headers(target, route.url(), oauth2 != null),
        target.choice("format", "raw", "cloudevents").orElse("raw").equals("cloudevents"),
        target.bool("deferOn202").orElse(false),
        target
            .text("publicUrl")
            .map(text -> Url.http("target.publicUrl", text).withoutUser("target.publicUrl"))
            .orElse(null),
        oauth2);
  }

  @Override
  public String toString() {
    return "http target at " + route.url();
  }

  private static Map<String, String> headers(Fields target, Url url, boolean oauth2) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    long size = 0;
    for (Map.Entry<String, String> header : target.textMap("headers").entrySet()) {
      String name = header.getKey();
      String value = header.getValue().strip();
      String field = "target.headers " + Limits.quote(name);
      if (!HEADER_NAME.matcher(name).matches()) {
        throw new InvalidException(field + " is not a header's name; use letters, digits and -");
      }
      if (RESERVED.matcher(name).matches()) {
        throw new InvalidException(field + " is set by Onward itself; remove it");
      }
      if (!OnwardHeaders.isPrintable(value)) {
        throw new InvalidException(
            field + " has a value that HTTP cannot carry; use ASCII on one line");
      }
      if (headers.put(name, value) != null) {
        throw new InvalidException(field + " is given twice; keep one");
      }
      size += name.length() + value.length();
    }
    if (size > Limits.HEADER_BYTES) {
      throw new InvalidException("target.headers are over the limit of 64 KiB; remove some");
    }
    boolean twice =
        !url.userInfo().isEmpty()
            && headers.put(AUTHORIZATION, Url.basic(url.user(), url.password())) != null;
    if (twice || (oauth2 && headers.containsKey(AUTHORIZATION))) {
      throw new InvalidException(
          "target has more than one of oauth2, a user in the url and an Authorization header; keep one");
    }
    return headers;
  }
}
