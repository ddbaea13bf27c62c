package dev.onward.bridges.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Fields;
import dev.onward.InvalidException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A connection's TLS settings, as PEM files. They are read at each connect, so a renewed
 * certificate needs no restart.
 *
 * @param caFile the certificates to trust, or null for the JVM's
 * @param certFile this client's certificate chain, if the broker asks for one
 * @param keyFile its private key, in PKCS #8 and unencrypted
 */
public record Tls(@Nullable Path caFile, @Nullable Path certFile, @Nullable Path keyFile) {
  private static final Pattern PRIVATE_KEY =
      Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----");

  /** Reads {@code tls}, which is true, false or an object. Null means no TLS. */
  static @Nullable Tls read(Fields fields, boolean secureScheme) {
    if (fields.node("tls").filter(JsonNode::isObject).isEmpty()) {
      boolean on = fields.bool("tls").orElse(secureScheme);
      if (secureScheme && !on) {
        throw new InvalidException(
            fields.path("tls") + " is false, but the url asks for TLS; change one");
      }
      return on ? new Tls(null, null, null) : null;
    }
    Fields files = fields.object("tls", "caFile", "certFile", "keyFile").orElseThrow();
    Tls tls = new Tls(file(files, "caFile"), file(files, "certFile"), file(files, "keyFile"));
    if ((tls.certFile == null) != (tls.keyFile == null)) {
      throw new InvalidException(fields.path("tls") + " needs certFile and keyFile together");
    }
    return tls;
  }

  /** Whom to trust. */
  public TrustManagerFactory trust() throws IOException, GeneralSecurityException {
    KeyStore store = null;
    if (caFile != null) {
      store = emptyStore();
      for (Certificate certificate : certificates(caFile)) {
        store.setCertificateEntry("ca" + store.size(), certificate);
      }
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    return trust;
  }

  /** This client's certificate and key, if it has them. */
  public KeyManagerFactory identity() throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    char[] noPassword = {};
    if (certFile != null && keyFile != null) {
      Certificate[] chain = certificates(certFile);
      store.setKeyEntry("client", privateKey(keyFile, chain[0]), noPassword, chain);
    }
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, noPassword);
    return keys;
  }

  /** A context that checks the broker's host name, whether or not the client asks it to. */
  public SSLContext context() throws IOException, GeneralSecurityException {
    X509ExtendedTrustManager trust = (X509ExtendedTrustManager) trust().getTrustManagers()[0];
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(identity().getKeyManagers(), new TrustManager[] {new HostNameCheck(trust)}, null);
    return context;
  }

  private static @Nullable Path file(Fields files, String name) {
    return Broker.file(files, name).orElse(null);
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  /** The text of a PEM file, without the byte order mark that some editors add. */
  public static String pem(Path file) throws IOException {
    try {
      return Files.readString(file).replace("\uFEFF", "");
    } catch (IOException e) {
      throw new IOException("cannot read " + file + "; give a PEM file on this node", e);
    }
  }

  private static Certificate[] certificates(Path file)
      throws IOException, GeneralSecurityException {
    InputStream bytes = new java.io.ByteArrayInputStream(pem(file).getBytes(UTF_8));
    Collection<? extends Certificate> found =
        CertificateFactory.getInstance("X.509").generateCertificates(bytes);
    if (found.isEmpty()) {
      throw new IOException(file + " holds no certificate; give a PEM file that does");
    }
    return found.toArray(Certificate[]::new);
  }

  private static PrivateKey privateKey(Path file, Certificate certificate)
      throws IOException, GeneralSecurityException {
    Matcher key = PRIVATE_KEY.matcher(pem(file));
    if (!key.find()) {
      throw new IOException(
          file
              + " holds no unencrypted PKCS #8 key; convert it with openssl pkcs8 -topk8 -nocrypt");
    }
    return KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
        .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(key.group(1))));
  }
}
