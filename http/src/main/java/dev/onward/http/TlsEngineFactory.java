package dev.onward.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.onward.OnwardException;
import io.vertx.core.Vertx;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** Creates the TLS engines for one host. Each verifies the certificate chain and the hostname. */
final class TlsEngineFactory {
  private final SSLContext sslContext;
  private final Url url;
  private final String hostname;
  private final boolean nonStandardHostname;

  TlsEngineFactory(Vertx vertx, Tls tls, Url url) {
    this.url = url;
    hostname = url.hostName().replaceFirst("\\.$", "");
    nonStandardHostname = !url.hasIpLiteral() && !isAcceptedByJdk(hostname);
    X509TrustManager trust = tls.createTrustManager();
    try {
      sslContext = SSLContext.getInstance("TLS");
      sslContext.init(
          tls.identity() == null
              ? null
              : tls.identity().getKeyManagerFactory(vertx).getKeyManagers(),
          new TrustManager[] {
            nonStandardHostname ? new HostnameTrustManager(trust, hostname) : trust
          },
          null);
    } catch (Exception e) {
      throw new OnwardException("cannot initialise TLS for " + url + ": " + e.getMessage(), e);
    }
  }

  /** Whether the JDK rejects the hostname's syntax, as it does any with an underscore. */
  boolean hasNonStandardHostname() {
    return nonStandardHostname;
  }

  SSLEngine createEngine(boolean sendServerName) {
    SSLEngine engine = sslContext.createSSLEngine(hostname, url.portOrDefault());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    if (!nonStandardHostname) {
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
    }
    if (sendServerName && !url.hasIpLiteral()) {
      // By itself, the JDK sends no name that lacks a dot or has an underscore.
      parameters.setServerNames(
          List.of(
              new SNIServerName(StandardConstants.SNI_HOST_NAME, hostname.getBytes(US_ASCII)) {}));
    }
    engine.setSSLParameters(parameters);
    return engine;
  }

  private static boolean isAcceptedByJdk(String hostname) {
    try {
      var _ = new SNIHostName(hostname);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
