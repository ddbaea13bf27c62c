package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.StandardConstants;

/**
 * TLS to a host whose name has an underscore, such as a container's. The JDK sends no server name
 * indication for such a host, and rejects every certificate. The chain is still validated as usual.
 */
final class UnderscoreHostTls extends SSLSocketFactory {
  private static final Integer DNS_NAME_TYPE = 2;

  private final SSLSocketFactory delegate;

  private UnderscoreHostTls(SSLSocketFactory delegate) {
    this.delegate = delegate;
  }

  static void configure(HttpsURLConnection connection) {
    connection.setSSLSocketFactory(new UnderscoreHostTls(connection.getSSLSocketFactory()));
    connection.setHostnameVerifier(UnderscoreHostTls::verifyHostname);
  }

  private static boolean verifyHostname(String host, SSLSession session) {
    try {
      Collection<List<?>> names =
          ((X509Certificate) session.getPeerCertificates()[0]).getSubjectAlternativeNames();
      return names != null
          && names.stream()
              .filter(name -> DNS_NAME_TYPE.equals(name.get(0)))
              .anyMatch(name -> matchesDnsName(host, String.valueOf(name.get(1))));
    } catch (SSLPeerUnverifiedException | CertificateParsingException e) {
      return false;
    }
  }

  /** A wildcard matches the whole first label, and needs at least two labels after it. */
  private static boolean matchesDnsName(String host, String dnsName) {
    return dnsName.equalsIgnoreCase(host)
        || (host.split("\\.", -1).length > 2
            && dnsName.equalsIgnoreCase("*" + host.substring(host.indexOf('.'))));
  }

  @Override
  public Socket createSocket(Socket socket, String host, int port, boolean autoClose)
      throws IOException {
    SSLSocket tlsSocket = (SSLSocket) delegate.createSocket(socket, host, port, autoClose);
    SSLParameters parameters = tlsSocket.getSSLParameters();
    // SNIHostName rejects an underscore.
    parameters.setServerNames(
        List.of(new SNIServerName(StandardConstants.SNI_HOST_NAME, host.getBytes(UTF_8)) {}));
    tlsSocket.setSSLParameters(parameters);
    return tlsSocket;
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return createSocket(new Socket(host, port), host, port, true);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress localAddress, int localPort)
      throws IOException {
    return createSocket(new Socket(host, port, localAddress, localPort), host, port, true);
  }

  @Override
  public Socket createSocket(InetAddress address, int port) throws IOException {
    return delegate.createSocket(address, port);
  }

  @Override
  public Socket createSocket(InetAddress address, int port, InetAddress localAddress, int localPort)
      throws IOException {
    return delegate.createSocket(address, port, localAddress, localPort);
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return delegate.getDefaultCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return delegate.getSupportedCipherSuites();
  }
}
