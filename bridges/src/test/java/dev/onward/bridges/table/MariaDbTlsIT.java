package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Fields;
import dev.onward.fixtures.MariaDb;
import dev.onward.fixtures.brokers.Certificates;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.JsonNodeFactory;

/** Compares the TLS of a URL through MariaDB's driver with what Connector/J makes of it. */
class MariaDbTlsIT {
  private static MariaDb tlsServer;
  private static Certificates certificates;
  private static String trustStoreOptions;

  @BeforeAll
  static void startServer(@TempDir Path directory) throws Exception {
    certificates = Certificates.make(directory);
    tlsServer =
        MariaDb.create(
            "--ssl-cert=" + certificates.certificate(), "--ssl-key=" + certificates.key());
    Path file = directory.resolve("trust.p12");
    KeyStore trustStore = KeyStore.getInstance("PKCS12");
    trustStore.load(null, null);
    try (InputStream pem = Files.newInputStream(certificates.ca());
        OutputStream output = Files.newOutputStream(file)) {
      trustStore.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      trustStore.store(output, "changeit".toCharArray());
    }
    trustStoreOptions =
        "trustCertificateKeyStoreUrl=file:" + file + "&trustCertificateKeyStorePassword=changeit";
  }

  @AfterAll
  static void closeServer() {
    tlsServer.close();
  }

  @ParameterizedTest
  @CsvSource({
    "'', TLSv1.3",
    "requireSSL=true, TLSv1.3",
    "useSSL=true, TLSv1.3",
    "useSSL=true&verifyServerCertificate=false, TLSv1.3",
    "useSSL=false, ''",
    "sslMode=PREFERRED, TLSv1.3",
    "sslMode=REQUIRED&useSSL=false, TLSv1.3",
    "sslMode=DISABLED, ''",
    "tlsVersions=TLSv1.2, TLSv1.2",
    "enabledTLSProtocols=TLSv1.2, TLSv1.2",
    "tlsCiphersuites=TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, TLSv1.2",
    "verifyServerCertificate=true&TRUST_STORE, TLSv1.3",
    "sslMode=VERIFY_IDENTITY&TRUST_STORE, TLSv1.3"
  })
  void mysqlUrlNegotiatesTlsAsConnectorJDoes(String options, String expectedVersion)
      throws SQLException {
    String url = createUrl("mysql", tlsServer, options.replace("TRUST_STORE", trustStoreOptions));

    assertThat(queryTlsVersion(url)).isEqualTo(expectedVersion);
    assertThat(queryTlsVersionWithoutConnectorJ(url)).isEqualTo(expectedVersion);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"verifyServerCertificate=true", "sslMode=VERIFY_CA", "sslMode=VERIFY_IDENTITY"})
  void untrustedCertificateIsRefused(String options) {
    assertBothDriversFail(createUrl("mysql", tlsServer, options));
  }

  @ParameterizedTest
  @ValueSource(strings = {"requireSSL=true", "sslMode=REQUIRED"})
  void serverWithoutTlsIsRefusedIfTlsIsRequired(String options) {
    assertBothDriversFail(createUrl("mysql", MariaDb.shared(), options));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void urlWithoutTlsOptionsUsesTlsOnlyIfTheServerOffersIt(String scheme) throws SQLException {
    assertThat(queryTlsVersionWithoutConnectorJ(createUrl(scheme, tlsServer, "")))
        .isEqualTo("TLSv1.3");
    assertThat(queryTlsVersionWithoutConnectorJ(createUrl(scheme, MariaDb.shared(), ""))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"useSsl=true", "sslMode=verify-full"})
  void mariadbUrlVerifiesTheCertificate(String options) throws SQLException {
    String url = createUrl("mariadb", tlsServer, options);

    assertThatThrownBy(() -> queryTlsVersion(url)).isInstanceOf(SQLException.class);
    assertThat(queryTlsVersion(url + "&serverSslCert=" + certificates.ca())).isEqualTo("TLSv1.3");
  }

  private static void assertBothDriversFail(String url) {
    assertThatThrownBy(() -> queryTlsVersion(url)).isInstanceOf(SQLException.class);
    assertThatThrownBy(() -> queryTlsVersionWithoutConnectorJ(url))
        .isInstanceOf(SQLException.class);
  }

  private static String createUrl(String scheme, MariaDb server, String options) {
    return "jdbc:%s://127.0.0.1:%d/mysql?user=root%s"
        .formatted(scheme, server.port(), options.isEmpty() ? "" : "&" + options);
  }

  /** As in the server, which has only MariaDB's driver. */
  private static String queryTlsVersionWithoutConnectorJ(String url) throws SQLException {
    Driver connectorJ = DriverManager.getDriver("jdbc:mysql://127.0.0.1/");
    DriverManager.deregisterDriver(connectorJ);
    try {
      return queryTlsVersion(url);
    } finally {
      DriverManager.registerDriver(connectorJ);
    }
  }

  private static String queryTlsVersion(String url) throws SQLException {
    Fields fields = Fields.of("", JsonNodeFactory.instance.objectNode().put("url", url), "url");
    try (Database database = new JdbcAddress(fields).connect()) {
      return database.transaction(connection -> {
        try (Statement statement = connection.createStatement();
            ResultSet status = statement.executeQuery("SHOW SESSION STATUS LIKE 'Ssl_version'")) {
          status.next();
          return status.getString(2);
        }
      });
    }
  }
}
