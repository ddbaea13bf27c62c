package dev.onward.http;

import dev.onward.InvalidException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/**
 * The settings of a client. Each setter checks its argument. Not safe for use by several threads.
 */
public final class OnwardClientBuilder {
  private final Url url;
  private @Nullable String token;
  private @Nullable Url proxy;
  private Tls tls = Tls.DEFAULT;
  private ObjectMapper mapper = JsonMapper.shared();
  private Duration timeout = Duration.ofSeconds(30);
  private Duration retryFor = Duration.ofMinutes(1);

  OnwardClientBuilder(String url) {
    this.url = Url.http("the server's URL", url).withoutUser("the server's URL");
  }

  /** The API token. */
  public OnwardClientBuilder token(String token) {
    if (token.isBlank() || !OnwardHeaders.isPrintable(token.strip())) {
      throw new InvalidException("the token is empty or is not one line of ASCII; copy it again");
    }
    this.token = token.strip();
    return this;
  }

  /** How long one try may take, beyond the wait of a pull or a request. By default 30 seconds. */
  public OnwardClientBuilder timeout(Duration timeout) {
    if (timeout.toMillis() < 1) {
      throw new InvalidException("timeout is " + timeout + "; give a millisecond or more");
    }
    this.timeout = timeout;
    return this;
  }

  /**
   * How long after its first try a call is still tried again. By default a minute; zero for never.
   */
  public OnwardClientBuilder retryFor(Duration period) {
    if (period.isNegative()) {
      throw new InvalidException("retryFor is negative; give zero or more");
    }
    this.retryFor = period;
    return this;
  }

  /** The mapper that writes and reads JSON bodies. */
  public OnwardClientBuilder mapper(ObjectMapper mapper) {
    this.mapper = mapper;
    return this;
  }

  /** Trusts the certificate authorities in this PEM text, in place of the JVM's. */
  public OnwardClientBuilder ca(String pem) {
    tls = new Tls(Tls.certificates("ca", pem), null);
    return this;
  }

  /** Connects through the proxy at this {@code http://} or {@code socks5://} URL. */
  public OnwardClientBuilder proxy(String url) {
    proxy = Url.parse("proxy", url, "http", "socks5");
    return this;
  }

  /** The client. It connects when it is first used. */
  public OnwardClient build() {
    // The program itself chose this address, and a device's server may well be link-local.
    Route route = new Route(url, tls, proxy, true);
    return new OnwardClient(new ServerCalls(route, token, timeout, retryFor), mapper);
  }
}
