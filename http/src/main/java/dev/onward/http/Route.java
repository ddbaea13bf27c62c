package dev.onward.http;

import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * How a URL is reached.
 *
 * @param allowLinkLocal turns {@link AddressGuard} off
 */
record Route(Url url, Tls tls, @Nullable Url proxy, boolean allowLinkLocal) {
  /** Whether requests go to the proxy in absolute form, instead of through a tunnel. */
  boolean usesForwardProxy() {
    return proxy != null && proxy.scheme().equals("http") && !url.secure();
  }

  void addProxyAuthorization(HttpHeaders headers) {
    if (proxy != null && !proxy.userInfo().isEmpty()) {
      headers.set("Proxy-Authorization", Url.basic(proxy.user(), proxy.password()));
    }
  }
}
