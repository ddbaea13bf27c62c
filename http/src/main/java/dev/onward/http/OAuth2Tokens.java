package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Fields;
import dev.onward.Limits;
import dev.onward.UnavailableException;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Access tokens by the client credentials grant of RFC 6749. Attempts share one token, and one
 * request for the next. Confined to one event loop.
 */
final class OAuth2Tokens {
  /** What is asked for, where and by whom. */
  record Grant(Url tokenUrl, String form, @Nullable String authorization, String encodedSecret) {
    static Optional<Grant> read(Fields target) {
      return target
          .object(
              "oauth2", "tokenUrl", "clientId", "clientSecret", "scope", "audience", "clientAuth")
          .map(Grant::of);
    }

    private static Grant of(Fields oauth2) {
      String field = oauth2.path("tokenUrl");
      Url url = Url.http(field, oauth2.required("tokenUrl")).withoutUser(field);
      String id = escape(oauth2.required("clientId"));
      String secret = escape(oauth2.required("clientSecret"));
      String form =
          "grant_type=client_credentials"
              + oauth2
                  .texts("scope")
                  .map(all ->
                      "&scope="
                          + escape(String.join(" ", all.stream().map(String::strip).toList())))
                  .orElse("")
              + oauth2.text("audience").map(text -> "&audience=" + escape(text)).orElse("");
      return oauth2.choice("clientAuth", "basic", "body").orElse("basic").equals("basic")
          ? new Grant(url, form, Url.basic(id, secret), secret)
          : new Grant(url, form + "&client_id=" + id + "&client_secret=" + secret, null, secret);
    }

    /** Also trims, because a value from a variable or a file often ends in a line break. */
    private static String escape(String text) {
      return URLEncoder.encode(text.strip(), UTF_8);
    }

    @Override
    public String toString() {
      return "client credentials at " + tokenUrl;
    }
  }

  private final Context context;
  private final Grant grant;
  private final Endpoint endpoint;
  private final Redactor redactor;
  private final Duration timeout;
  private final InstantSource clock;
  private @Nullable Future<String> token;
  private Instant renewAt = Instant.MAX;

  OAuth2Tokens(Context context, Grant grant, Route target, Duration timeout, InstantSource clock) {
    this.context = context;
    this.grant = grant;
    this.timeout = timeout;
    this.clock = clock;
    // A private endpoint often takes its tokens from a public provider.
    Tls tls = target.tls().withPublicAuthorities();
    Route route = new Route(grant.tokenUrl, tls, target.proxy(), target.allowLinkLocal());
    endpoint = new Endpoint(context, route);
    redactor = new Redactor(route, List.of(grant.encodedSecret));
  }

  /** The token; a future that is not yet complete is of a new one. */
  Future<String> get() {
    if (token == null || token.failed() || !clock.instant().isBefore(renewAt)) {
      renewAt = Instant.MAX;
      token = fetch();
    }
    return token;
  }

  /** Forgets a token that was refused, unless it was already replaced. */
  void refused(String refused) {
    if (token != null && refused.equals(token.result())) {
      token = null;
    }
  }

  void close() {
    endpoint.close();
  }

  private Future<String> fetch() {
    HttpHeaders headers =
        new DefaultHttpHeaders()
            .add("Content-Type", "application/x-www-form-urlencoded")
            .add("Accept", "application/json");
    if (grant.authorization != null) {
      headers.add("Authorization", grant.authorization);
    }
    Request request =
        new Request(
            HttpMethod.POST,
            grant.tokenUrl.requestTarget(),
            headers,
            grant.form.getBytes(UTF_8),
            Limits.HEADER_BYTES,
            /* decompress= */ true,
            /* repeatable= */ true);
    return new Exchange(endpoint, request)
        .start(context.owner(), timeout)
        .transform(answer ->
            answer.succeeded()
                ? read(answer.result())
                : createFailure(endpoint.describe(answer.cause()), null));
  }

  private Future<String> read(Response response) {
    JsonNode json = response.json();
    String value = json.path("access_token").stringValue("").strip();
    if (!response.succeeded() || value.isEmpty() || !OnwardHeaders.isPrintable(value)) {
      // Only the error's code is shown: the rest of the body may hold credentials.
      String code = redactor.redact(json.path("error").stringValue("no access_token"));
      return createFailure(
          grant.tokenUrl
              + " answered "
              + response.status()
              + response
                  .getDecodingError()
                  .map(error -> ": " + error)
                  .orElse(" with " + Limits.quote(code) + "; check target.oauth2"),
          response.retryAfter(clock.instant()).orElse(null));
    }
    long life = Math.min(json.path("expires_in").asLong(3_600), Integer.MAX_VALUE);
    renewAt = clock.instant().plusSeconds(Math.max(1, life - Math.min(60, life / 2)));
    return Future.succeededFuture(value);
  }

  private static Future<String> createFailure(String reason, @Nullable Duration retryAfter) {
    String message = "no OAuth2 token: " + reason;
    return Future.failedFuture(
        retryAfter == null
            ? new UnavailableException(message)
            : new RetryAfterException(message, retryAfter));
  }
}
