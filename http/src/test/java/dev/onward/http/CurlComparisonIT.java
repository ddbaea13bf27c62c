package dev.onward.http;

import static dev.onward.http.Compression.deflate;
import static dev.onward.http.Compression.gzip;
import static dev.onward.http.RawEndpoint.formatResponse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.fixtures.Programs;
import dev.onward.http.RawEndpoint.RawRequest;
import dev.onward.http.RawEndpoint.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The target, the OAuth2 client and the Java client must get from an endpoint what curl gets. */
class CurlComparisonIT {
  private static final String BODY = "{\"access_token\":\"t0k3n\"}";
  private static final String LENGTH = "Content-Length: " + BODY.length();
  private static final String CHUNK_SIZE = Integer.toHexString(BODY.length());
  private static final String CHUNKED_HEAD = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n";
  private static final String CHUNKS = CHUNK_SIZE + "\r\n" + BODY + "\r\n0\r\n\r\n";
  private static final String OK = formatResponse(200, BODY);

  @TempDir static Path directory;
  static Certificates certificates;

  @AutoClose final Senders senders = new Senders();

  record Case(String name, Script script) {
    @Override
    public String toString() {
      return name;
    }
  }

  @BeforeAll
  static void issueCertificates() {
    certificates = new Certificates(directory);
    certificates.issueCertificate(
        "server",
        "DNS:localhost,DNS:billing_api.localhost,DNS:*.shop.localhost,DNS:*.my_net.localhost,IP:127.0.0.1,IP:::1");
    certificates.issueCertificate("legacy_api.localhost", "");
    certificates.issueCertificate("other_api.localhost", "DNS:unrelated.localhost");
  }

  static Stream<Case> listResponses() {
    return Stream.of(
        keepOpen("bare line feeds", "HTTP/1.1 200 OK\n" + LENGTH + "\n\n" + BODY),
        keepOpen("mixed line endings", "HTTP/1.1 200 OK\r\nA: b\n" + LENGTH + "\r\n\n" + BODY),
        keepOpen("bare line feeds in chunks", (CHUNKED_HEAD + "\r\n" + CHUNKS).replace("\r", "")),
        keepOpen("padded chunk size", CHUNKED_HEAD + "\r\n" + CHUNKS.replaceFirst("\r", "  \r")),
        keepOpen(
            "chunk extension and trailer",
            CHUNKED_HEAD + "\r\n00" + CHUNK_SIZE + ";a=b c\r\n" + BODY + "\r\n0\r\nSum: 1\r\n\r\n"),
        keepOpen("chunked with a length", CHUNKED_HEAD + LENGTH + "\r\n\r\n" + CHUNKS),
        keepOpen("chunked twice", CHUNKED_HEAD + "Transfer-Encoding: chunked\r\n\r\n" + CHUNKS),
        thenClose("chunked HTTP/1.0", CHUNKED_HEAD.replace("1.1", "1.0") + "\r\n" + CHUNKS),
        thenClose("HTTP/1.0 without a length", "HTTP/1.0 200 OK\r\n\r\n" + BODY),
        thenClose("HTTP/1.1 without a length", "HTTP/1.1 200 OK\r\n\r\n" + BODY),
        keepOpen("no reason phrase", OK.replace(" Reason", "")),
        keepOpen("empty reason phrase", OK.replace("Reason", "")),
        keepOpen("Latin-1 reason phrase", OK.replace("Reason", "Créé")),
        keepOpen("long reason phrase", OK.replace("Reason", "x".repeat(5_000))),
        keepOpen("repeated length", formatResponse(200, BODY, LENGTH)),
        keepOpen("folded header", formatResponse(200, BODY, "A: b", "\tc")),
        keepOpen("space in a header name", formatResponse(200, BODY, "Powered By: x", "A : b")),
        keepOpen("separator in a header name", formatResponse(200, BODY, "X-Time(ms): 4")),
        keepOpen("control byte in a header value", formatResponse(200, BODY, "A: b\1é")),
        keepOpen("large header", formatResponse(200, BODY, "Set-Cookie: " + "x".repeat(60_000))),
        keepOpen("line break after the body", OK + "\r\n"),
        keepOpen("body longer than its length", OK + "extra"),
        keepOpen("100 Continue", "HTTP/1.1 100 Continue\r\n\r\n" + OK),
        keepOpen("102 Processing", "HTTP/1.1 102 Processing\r\n\r\n" + OK),
        keepOpen("103 Early Hints", "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK),
        encoded("gzip", gzip(BODY)),
        encoded("X-GZIP", gzip(BODY)),
        encoded("gzip, gzip", gzip(gzip(BODY))),
        encoded("deflate", deflate(BODY, false)),
        encoded("Deflate", deflate(BODY, true)),
        encoded("identity", BODY),
        new Case(
            "one byte for each write",
            request -> {
              request.readBody();
              for (char next : (CHUNKED_HEAD + "\r\n" + CHUNKS).toCharArray()) {
                request.write(String.valueOf(next));
              }
            }),
        requireHeader("User-Agent"),
        requireHeader("Accept"));
  }

  @ParameterizedTest
  @MethodSource("listResponses")
  void responseMatchesCurl(Case testCase) throws Exception {
    try (RawEndpoint endpoint = new RawEndpoint(testCase.script())) {
      assertClientsMatchCurl(endpoint, endpoint.getUrl(), "/hook");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          ::1 http://[::1] /hook
          ::1 https://[::1] /hook
          127.0.0.1 https://127.0.0.1 /hook
          127.0.0.1 HTTP://LocalHost /hook
          127.0.0.1 https://localhost. /hook
          127.0.0.1 http://billing_api.localhost /hook
          127.0.0.1 https://eu.shop.localhost /hook
          127.0.0.1 http://bücher.localhost /hook
          127.0.0.1 http://127.0.0.1 /a//b;v=1/?x=%2F&y
          127.0.0.1 http://127.0.0.1 /a/./b/../c/..?x=../y
          127.0.0.1 http://127.0.0.1 /items[0]|{id}?filter={"a":1}&b=^`<>
          127.0.0.1 http://127.0.0.1 /hook?discount=100%
          """)
  void urlMatchesCurl(String address, String origin, String path) throws Exception {
    ServerSocketFactory factory =
        origin.startsWith("https") ? createTlsFactory("server") : ServerSocketFactory.getDefault();
    try (RawEndpoint endpoint = new RawEndpoint(factory, address, keepOpen("", OK).script())) {
      assertClientsMatchCurl(endpoint, origin + ":" + endpoint.getPort(), path);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "server,billing_api.localhost",
    "server,eu_1.shop.localhost",
    "server,api.my_net.localhost",
    "legacy_api.localhost,legacy_api.localhost"
  })
  void underscoreHostWithTlsMatchesCurl(String certificate, String host) throws Exception {
    String response = formatResponse(200, BODY, "Connection: close");
    try (RawEndpoint endpoint = new RawEndpoint(keepOpen("", response).script());
        OpenSslProxy proxy = new OpenSslProxy(directory, certificate, host, endpoint.getPort())) {
      assertClientsMatchCurl(endpoint, "https://" + host + ":" + proxy.getPort(), "/");
    }
  }

  @Test
  void underscoreHostReachesJavaServerThatRejectsItsServerName() throws Exception {
    try (RawEndpoint endpoint = startTlsEndpoint("server")) {
      HttpTarget target = HttpTarget.to("https://billing_api.localhost:" + endpoint.getPort());
      assertThat(Senders.send(senders.open(target.ca(readCa()))).detail()).contains(BODY);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "server,other_api.localhost",
    "server,a_b.c.shop.localhost",
    "server,my_net.localhost",
    "legacy_api.localhost,other_api.localhost",
    "other_api.localhost,other_api.localhost"
  })
  void certificateForAnotherHostIsRejectedLikeCurl(String certificate, String host)
      throws Exception {
    try (RawEndpoint endpoint = new RawEndpoint(keepOpen("", OK).script());
        OpenSslProxy proxy = new OpenSslProxy(directory, certificate, host, endpoint.getPort())) {
      String url = "https://" + host + ":" + proxy.getPort();
      assertThatThrownBy(() -> runCurl(url, endpoint)).hasMessageContaining("(60)");

      Outcome outcome = Senders.send(senders.open(HttpTarget.to(url).ca(readCa())));
      assertThat(outcome.detail().orElseThrow()).contains("certificate does not match " + host);
      assertThat(endpoint.requests).isEmpty();
    }
  }

  @Test
  void untrustedCertificateIsRejectedForUnderscoreHost() throws Exception {
    try (RawEndpoint endpoint = startTlsEndpoint("server")) {
      HttpTarget target = HttpTarget.to("https://billing_api.localhost:" + endpoint.getPort());
      assertThat(Senders.send(senders.open(target)).detail().orElseThrow())
          .contains("certification path");
      assertThat(endpoint.requests).isEmpty();
    }
  }

  @Test
  void rejectionBeforeLargeBodyIsReadHasItsStatus() throws Exception {
    Script reject =
        request -> {
          request.write(formatResponse(413, "too large"));
          request.socket().close();
        };
    try (RawEndpoint endpoint = new RawEndpoint(reject)) {
      Message large = Message.to("a").bytes(new byte[16 << 20]);
      assertThat(Senders.send(senders.open(HttpTarget.to(endpoint.getUrl())), large).detail())
          .contains("HTTP 413: too large");
    }
  }

  private void assertClientsMatchCurl(RawEndpoint endpoint, String origin, String path)
      throws Exception {
    String url = origin + path;
    String expectedBody = runCurl(url, endpoint);
    assertThat(expectedBody).isEqualTo(BODY);

    Outcome outcome =
        Senders.send(senders.open(HttpTarget.to(url).ca(readCa())), Message.to("a").replyTo("b"));
    assertThat(outcome.reply().map(Message::body).map(String::new))
        .as("%s", outcome)
        .contains(expectedBody);

    try (Receiver receiver = new Receiver()) {
      HttpTarget target = HttpTarget.to(receiver.url("/")).ca(readCa()).oauth2(url, "id", "secret");
      outcome = Senders.send(senders.open(target));
      assertThat(outcome.kind()).as("%s", outcome).isEqualTo(Outcome.Kind.DONE);
      assertThat(receiver.next().header("Authorization")).isEqualTo("Bearer t0k3n");
    }

    try (OnwardClient client =
        OnwardClient.builder(origin).ca(readCa()).retryFor(Duration.ZERO).build()) {
      for (int i = 0; i < 2; i++) {
        assertThat(client.send("POST", path, Map.of(), new byte[1]).text()).isEqualTo(expectedBody);
      }
    }

    assertThat(endpoint.requests)
        .map(CurlComparisonIT::describeAddressing)
        .hasSize(5)
        .containsOnly(describeAddressing(endpoint.requests.getFirst()));
  }

  /** The request target, the {@code Host} header and the TLS server name. */
  private static List<Object> describeAddressing(RawRequest request) {
    return List.of(
        request.getTarget(),
        request.getHeader("Host").orElseThrow().toLowerCase(Locale.ROOT),
        request.socket() instanceof SSLSocket tls
            ? ((ExtendedSSLSession) tls.getSession()).getRequestedServerNames()
            : List.of());
  }

  private static String runCurl(String url, RawEndpoint endpoint) throws IOException {
    // The URL is passed in a UTF-8 file, because the JVM encodes arguments by its own locale.
    Files.writeString(directory.resolve("curl.conf"), "url " + url + "\n");
    String arguments =
        "-q -sS --globoff --compressed --noproxy * --max-time 60 --cacert ca.pem -d x -K curl.conf"
            + " --resolve localhost.:%d:127.0.0.1".formatted(endpoint.getPort());
    return Programs.run(
        directory,
        Stream.concat(
                Stream.of("env", "LC_ALL=C.UTF-8", Programs.find("curl").toString()),
                Stream.of(arguments.split(" ")))
            .toList());
  }

  private static RawEndpoint startTlsEndpoint(String certificate) throws Exception {
    return new RawEndpoint(createTlsFactory(certificate), "127.0.0.1", keepOpen("", OK).script());
  }

  private static ServerSocketFactory createTlsFactory(String certificate) throws Exception {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        certificates.getIdentity(certificate).getKeyManagerFactory(Receiver.VERTX).getKeyManagers(),
        null,
        null);
    return context.getServerSocketFactory();
  }

  private static String readCa() {
    return certificates.readPem("ca.pem");
  }

  private static Case keepOpen(String name, String response) {
    return new Case(
        name,
        request -> {
          request.readBody();
          request.write(response);
        });
  }

  private static Case thenClose(String name, String response) {
    return new Case(
        name,
        request -> {
          keepOpen(name, response).script().respond(request);
          request.socket().close();
        });
  }

  private static Case encoded(String coding, String body) {
    String header = "Content-Encoding: " + coding;
    return keepOpen(header, formatResponse(200, body, header));
  }

  private static Case requireHeader(String name) {
    return new Case(
        "requires " + name,
        request -> {
          request.readBody();
          request.write(request.getHeader(name).isPresent() ? OK : formatResponse(403, ""));
        });
  }
}
