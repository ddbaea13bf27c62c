package dev.onward.http;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.net.ssl.X509TrustManager;

/**
 * Verifies a chain, and then a hostname that the JDK's own verifier rejects for its syntax, such as
 * {@code billing_api}. The rules are those of RFC 6125.
 */
final class HostnameTrustManager implements X509TrustManager {
  private static final Integer DNS_NAME_TYPE = 2;

  private final X509TrustManager chainVerifier;
  private final String hostname;

  HostnameTrustManager(X509TrustManager chainVerifier, String hostname) {
    this.chainVerifier = chainVerifier;
    this.hostname = hostname;
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    chainVerifier.checkServerTrusted(chain, authType);
    List<String> names = listNames(chain[0]);
    if (names.stream().noneMatch(this::matchesHostname)) {
      throw new CertificateException(
          "certificate does not match " + hostname + "; its names are " + names);
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("this trust manager verifies only servers");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return chainVerifier.getAcceptedIssuers();
  }

  /** A wildcard stands for the whole first label, and needs at least two labels after it. */
  private boolean matchesHostname(String name) {
    int firstDot = hostname.indexOf('.');
    return name.equalsIgnoreCase(hostname)
        || (firstDot > 0
            && hostname.indexOf('.', firstDot + 1) > 0
            && name.equalsIgnoreCase("*" + hostname.substring(firstDot)));
  }

  /** The DNS alternative names or, if there are none, the most specific common name. */
  private static List<String> listNames(X509Certificate certificate) throws CertificateException {
    Collection<List<?>> altNames =
        Objects.requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
    List<String> dnsNames =
        altNames.stream()
            .filter(name -> DNS_NAME_TYPE.equals(name.getFirst()))
            .map(name -> String.valueOf(name.get(1)))
            .toList();
    if (!dnsNames.isEmpty()) {
      return dnsNames;
    }
    try {
      return new LdapName(certificate.getSubjectX500Principal().getName())
          .getRdns().reversed().stream()
              .filter(part -> part.getType().equalsIgnoreCase("CN"))
              .map(part -> String.valueOf(part.getValue()))
              .limit(1)
              .toList();
    } catch (InvalidNameException e) {
      throw new CertificateException("cannot parse the certificate's subject", e);
    }
  }
}
