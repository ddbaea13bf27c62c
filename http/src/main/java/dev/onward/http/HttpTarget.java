package dev.onward.http;

import dev.onward.Durations;
import dev.onward.Target;
import java.time.Duration;
import java.util.stream.Stream;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds the target of a subscription that pushes to an HTTP endpoint. The settings are checked
 * when the subscription is stored. Not safe for use by several threads.
 *
 * <pre>{@code HttpTarget.to("https://billing.example.com/hook").secrets(secret).build()}</pre>
 */
public final class HttpTarget {
  private final ObjectNode settings = JsonNodeFactory.instance.objectNode();

  private HttpTarget() {}

  /**
   * A target that posts to this URL. A user and password in it are sent by Basic authentication.
   */
  public static HttpTarget to(String url) {
    Url.http("target.url", url);
    return new HttpTarget().set("url", url);
  }

  /** A new random signing secret. */
  public static String newSecret() {
    return SigningSecrets.make();
  }

  /** Signs with each of these Standard Webhooks secrets. By default one is made, and then kept. */
  public HttpTarget secrets(String... secrets) {
    Stream.of(secrets).forEach(settings.putArray("secrets")::add);
    return this;
  }

  /** How long a secret still signs after it was replaced. By default a day. */
  public HttpTarget secretGrace(Duration grace) {
    return set("secretGrace", Durations.format(grace));
  }

  /** Adds a header to every request. Its value is treated as a secret. */
  public HttpTarget header(String name, String value) {
    settings.withObjectProperty("headers").put(name, value);
    return this;
  }

  /** Sends each message as a CloudEvent, in binary mode. */
  public HttpTarget cloudEvents() {
    return set("format", "cloudevents");
  }

  /**
   * Takes a 202 to mean that the endpoint will call back, at the delivering server's public URL.
   */
  public HttpTarget deferOn202() {
    settings.put("deferOn202", true);
    return this;
  }

  /** As {@link #deferOn202()}, with callbacks at {@code publicUrl/v1/callbacks/RECEIPT}. */
  public HttpTarget deferOn202(String publicUrl) {
    return deferOn202().set("publicUrl", publicUrl);
  }

  /** Sends a bearer token, which it gets by OAuth2's client credentials grant. */
  public HttpTarget oauth2(
      String tokenUrl, String clientId, String clientSecret, String... scopes) {
    ObjectNode oauth2 = settings.withObjectProperty("oauth2");
    oauth2.put("tokenUrl", tokenUrl).put("clientId", clientId).put("clientSecret", clientSecret);
    if (scopes.length > 0) {
      oauth2.put("scope", String.join(" ", scopes));
    }
    return this;
  }

  /** Names the audience of the OAuth2 token, as some providers require. */
  public HttpTarget oauth2Audience(String audience) {
    settings.withObjectProperty("oauth2").put("audience", audience);
    return this;
  }

  /** Sends the OAuth2 client's id and secret in the request's body, not by Basic authentication. */
  public HttpTarget oauth2CredentialsInBody() {
    settings.withObjectProperty("oauth2").put("clientAuth", "body");
    return this;
  }

  /** Trusts the certificate authorities in this PEM text, in place of the JVM's. */
  public HttpTarget ca(String pem) {
    settings.withObjectProperty("tls").put("ca", pem);
    return this;
  }

  /** Shows this certificate chain, and proves it with the unencrypted key. Both are PEM text. */
  public HttpTarget clientCertificate(String certPem, String keyPem) {
    settings.withObjectProperty("tls").put("cert", certPem).put("key", keyPem);
    return this;
  }

  /** Connects through the proxy at this {@code http://} or {@code socks5://} URL. */
  public HttpTarget proxy(String url) {
    return set("proxy", url);
  }

  /** Allows link-local and cloud metadata addresses, which are otherwise refused. */
  public HttpTarget allowLinkLocal() {
    settings.put("allowLinkLocal", true);
    return this;
  }

  /** The target, for {@code Subscription.target}. */
  public Target build() {
    return new Target("http", settings);
  }

  private HttpTarget set(String name, String value) {
    settings.put(name, value);
    return this;
  }
}
