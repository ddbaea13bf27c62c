package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Fields;
import dev.onward.InvalidException;
import dev.onward.OnwardException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Whom a connection trusts, and the certificate that it shows. Verification is never off.
 *
 * @param authorities trusted in place of the JVM's, unless there are none
 */
record Tls(List<Certificate> authorities, @Nullable PemKeyCertOptions identity) {
  static final Tls DEFAULT = new Tls(List.of(), null);

  static Tls read(Fields tls) {
    List<Certificate> authorities =
        tls.text("ca").map(pem -> certificates(tls.path("ca"), pem)).orElse(List.of());
    if (tls.node("cert").isEmpty() && tls.node("key").isEmpty()) {
      return new Tls(authorities, null);
    }
    certificates(tls.path("cert"), tls.required("cert"));
    return new Tls(
        authorities,
        new PemKeyCertOptions()
            .setCertValue(Buffer.buffer(tls.required("cert")))
            .setKeyValue(Buffer.buffer(tls.required("key"))));
  }

  static List<Certificate> certificates(String field, String pem) {
    int start = pem.indexOf("-----BEGIN CERTIFICATE");
    if (start < 0 || pem.contains("PRIVATE KEY")) {
      throw new InvalidException(
          field + " must be the PEM text of certificates alone; give no file name and no key");
    }
    try {
      InputStream text = new ByteArrayInputStream(pem.substring(start).strip().getBytes(UTF_8));
      return List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(text));
    } catch (CertificateException e) {
      throw new InvalidException(
          field + " cannot be read; give the whole PEM text, with its line breaks");
    }
  }

  void checkKey(Supplier<Vertx> vertx) {
    try {
      if (identity != null) {
        identity.loadKeyStore(vertx.get());
      }
    } catch (Exception e) {
      throw new InvalidException(
          "target.tls.key cannot be read; give the PEM text of the certificate's key, unencrypted");
    }
  }

  /** Trusts the JVM's authorities as well. */
  Tls withPublicAuthorities() {
    if (authorities.isEmpty()) {
      return this;
    }
    List<Certificate> all = new ArrayList<>(authorities);
    Collections.addAll(all, DEFAULT.createTrustManager().getAcceptedIssuers());
    return new Tls(all, identity);
  }

  X509TrustManager createTrustManager() {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate authority : authorities) {
        store.setCertificateEntry("ca" + store.size(), authority);
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(authorities.isEmpty() ? null : store);
      return (X509TrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new OnwardException("this JVM cannot set up TLS: " + e.getMessage(), e);
    }
  }
}
