package dev.onward.http;

import static dev.onward.http.Senders.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.Outcome;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PemTrustOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsAndProxyIT {
  @TempDir static Path folder;
  static Certificates certificates;

  @AutoClose final Senders senders = new Senders();
  @AutoClose final Receiver receiver = new Receiver(serverOptions());
  @AutoClose final NetClient tunnels = Receiver.VERTX.createNetClient();
  final HttpTarget target = HttpTarget.to("https://localhost:" + receiver.port());

  @BeforeAll
  static void makeCertificates() {
    certificates = new Certificates(folder);
    certificates.issueCertificate("localhost", "DNS:localhost");
    certificates.issueCertificate("client", "");
  }

  @Test
  void aPrivateAuthorityIsTrustedOnlyWhenItIsGiven() throws Exception {
    Outcome untrusted = send(senders.open(target));
    assertThat(untrusted.kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
    assertThat(untrusted.detail().orElseThrow()).contains("certification path");
    assertThat(receiver.all).isEmpty();

    String asSavedOnWindows = "\uFEFF" + pem("ca.pem").replace("\n", "\r\n") + "\r\n";
    assertThat(send(senders.open(target.ca(asSavedOnWindows))).kind()).isEqualTo(Outcome.Kind.DONE);
    assertThat(receiver.next().request().connection().indicatedServerName()).isEqualTo("localhost");
  }

  @Test
  void aCertificateForAnotherNameIsRefused() throws Exception {
    Outcome outcome =
        send(senders.open(HttpTarget.to("https://127.0.0.1:" + receiver.port()).ca(pem("ca.pem"))));
    assertThat(outcome.detail().orElseThrow()).contains("subject alternative names");
    assertThat(receiver.all).isEmpty();
  }

  @Test
  void aClientCertificateIsShownAndItsKeyMasked() throws Exception {
    PemTrustOptions trust = new PemTrustOptions().addCertValue(Buffer.buffer(pem("ca.pem")));
    try (Receiver strict =
        new Receiver(serverOptions().setClientAuth(ClientAuth.REQUIRED).setTrustOptions(trust))) {
      HttpTarget mutual = HttpTarget.to("https://localhost:" + strict.port()).ca(pem("ca.pem"));
      assertThat(send(senders.open(mutual)).kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);

      mutual.clientCertificate(pem("client.pem"), pem("client.key"));
      assertThat(send(senders.open(mutual)).kind()).isEqualTo(Outcome.Kind.DONE);
      assertThat(strict.next().request().sslSession().getPeerPrincipal().getName())
          .isEqualTo("CN=client");
      assertThat(senders.type.mask(mutual.build().settings()).toString()).doesNotContain("PRIVATE");
    }
  }

  @Test
  void aKeyThatCannotBeReadIsRefusedWhenItIsSaved() {
    assertThatThrownBy(
            () -> senders.open(target.clientCertificate(pem("client.pem"), "client.key")))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("target.tls.key");
  }

  @Test
  void theTokenEndpointMayUseThePrivateAuthority() throws Exception {
    receiver.answer(200, "{\"access_token\": \"t\"}");
    target
        .ca(pem("ca.pem"))
        .oauth2("https://localhost:" + receiver.port() + "/token", "id", "secret");
    assertThat(send(senders.open(target)).kind()).isEqualTo(Outcome.Kind.DONE);
    assertThat(receiver.all.get(1).header("Authorization")).isEqualTo("Bearer t");
  }

  @Test
  void theClientVerifiesItsServer() {
    receiver.answer(200, "{\"ok\": true}");
    OnwardClientBuilder builder =
        OnwardClient.builder("https://localhost:" + receiver.port()).retryFor(Duration.ZERO);
    try (OnwardClient doubting = builder.build();
        OnwardClient trusting = builder.ca(pem("ca.pem")).build()) {
      assertThatThrownBy(() -> doubting.call("GET", "/healthz", null))
          .hasMessageContaining("certification path");
      assertThat(trusting.call("GET", "/healthz", null).path("ok").asBoolean()).isTrue();
    }
  }

  @Test
  void plainRequestsGoToTheProxyWithTheirWholeUrl() throws Exception {
    try (Receiver proxy = new Receiver()) {
      String url = "http://localhost:" + receiver.port() + "/hook";
      send(senders.open(HttpTarget.to(url).proxy("http://u:p@localhost:" + proxy.port())));

      Receiver.Seen seen = proxy.next();
      assertThat(seen.request().uri()).isEqualTo(url);
      assertThat(seen.header("Proxy-Authorization")).isEqualTo("Basic dTpw");
      assertThat(receiver.opened).hasValue(0);
    }
  }

  @Test
  void tlsIsTunnelledThroughTheProxy() throws Exception {

    try (Receiver proxy = new Receiver()) {
      proxy.onRequest(seen -> seen.request().toNetSocket().onSuccess(this::tunnel));

      assertThat(send(senders.open(target.ca(pem("ca.pem")).proxy(proxy.url("")))).kind())
          .isEqualTo(Outcome.Kind.DONE);
      assertThat(proxy.next().request().uri()).isEqualTo("localhost:" + receiver.port());
      assertThat(receiver.next().text()).isEqualTo("hello");
    }
  }

  @ParameterizedTest
  @CsvSource({"http,POST http://[::1]:%d/", "https,CONNECT [::1]:%d"})
  void ipv6LiteralIsSentToProxyInBrackets(String scheme, String expectedLine) throws Exception {
    try (RawEndpoint proxy =
        new RawEndpoint(request -> request.write(RawEndpoint.formatResponse(407, "")))) {
      String url = scheme + "://[::1]:" + receiver.port();
      Outcome outcome = send(senders.open(HttpTarget.to(url).proxy(proxy.getUrl())));

      assertThat(outcome.detail().orElseThrow()).contains("407");
      assertThat(proxy.requests.getFirst().head())
          .startsWith(expectedLine.formatted(receiver.port()));
      assertThat(proxy.requests.getFirst().getHeader("User-Agent")).contains("Onward");
    }
  }

  @Test
  void aSocksProxyIsGivenTheHostsName() throws Exception {
    List<String> said = new CopyOnWriteArrayList<>();
    NetServer socks =
        Receiver.VERTX
            .createNetServer()
            .connectHandler(near ->
                near.handler(bytes -> {
                  said.add(bytes.toString());
                  if (said.size() == 1) {
                    near.write(Buffer.buffer(new byte[] {5, 0}));
                  } else {
                    near.write(Buffer.buffer(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0}));
                    tunnel(near);
                  }
                }))
            .listen(0, "127.0.0.1")
            .await();
    try {
      target.ca(pem("ca.pem")).proxy("socks5://127.0.0.1:" + socks.actualPort());
      assertThat(send(senders.open(target)).kind()).isEqualTo(Outcome.Kind.DONE);
      assertThat(said.get(1)).contains("localhost");
    } finally {
      socks.close().await();
    }
  }

  private void tunnel(NetSocket near) {
    near.pause();
    tunnels
        .connect(receiver.port(), "127.0.0.1")
        .onSuccess(far -> {
          near.pipeTo(far);
          far.pipeTo(near);
        });
  }

  private static HttpServerOptions serverOptions() {
    return new HttpServerOptions()
        .setSsl(true)
        .setSni(true)
        .setKeyCertOptions(certificates.getIdentity("localhost"));
  }

  private static String pem(String file) {
    return certificates.readPem(file);
  }
}
