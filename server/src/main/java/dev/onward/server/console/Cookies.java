package dev.onward.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.server.Tokens;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;

/** The cookies of one request and its answer. Scripts can read none of them. */
final class Cookies {
  private static final String SIGN_IN = "sign-in";
  private static final String VISITOR = "visitor";
  private static final String NOTICE = "notice";

  private final HttpServerRequest request;
  private final boolean secure;

  Cookies(HttpServerRequest request, boolean secure) {
    this.request = request;
    this.secure = secure;
  }

  Optional<String> signIn() {
    return get(SIGN_IN);
  }

  void signIn(String secret) {
    set(SIGN_IN, secret, SignIns.LIFETIME);
  }

  void signOut() {
    set(SIGN_IN, "", Duration.ZERO);
  }

  /** The secret that guards the sign-in form, for a browser that has no other yet. */
  String visitor() {
    if (get(VISITOR).isEmpty()) {
      String secret = Tokens.generate();
      set(VISITOR, secret, Duration.ofDays(30));
      return secret;
    }
    return get(VISITOR).orElseThrow();
  }

  /** Leaves a sentence for the next page, which keeps it out of the address. */
  void notice(String text) {
    set(
        NOTICE,
        Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8)),
        Duration.ofMinutes(1));
  }

  String takeNotice() {
    Optional<String> notice =
        get(NOTICE).filter(text -> text.matches("[\\w-]+") && text.length() % 4 != 1);
    notice.ifPresent(text -> set(NOTICE, "", Duration.ZERO));
    return notice.map(text -> new String(Base64.getUrlDecoder().decode(text), UTF_8)).orElse("");
  }

  /** The server's address, as the browser knows it. */
  String origin() {
    return (secure ? "https://" : "http://") + request.authority();
  }

  private Optional<String> get(String purpose) {
    return Optional.ofNullable(request.getCookie(name(purpose)))
        .map(Cookie::getValue)
        .filter(text -> !text.isEmpty());
  }

  private void set(String purpose, String value, Duration lifetime) {
    // Lax, not Strict, so that a link in a chat or an alert opens signed in.
    request
        .response()
        .addCookie(
            Cookie.cookie(name(purpose), value)
                .setPath("/")
                .setHttpOnly(true)
                .setSecure(secure)
                .setSameSite(CookieSameSite.LAX)
                .setMaxAge(lifetime.toSeconds()));
  }

  /** A host's ports share their cookies, so two servers on one host need different names. */
  private String name(String purpose) {
    HostAndPort authority = request.authority();
    String port = authority == null || authority.port() < 0 ? "" : "-" + authority.port();
    return (secure ? "__Host-" : "") + "onward-" + purpose + port;
  }
}
