package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.Programs;
import dev.onward.fixtures.ServerProcess;
import dev.onward.server.Http;
import dev.onward.server.TestServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line's HTTP client reaches the servers that curl reaches. */
class ConnectivityIT {
  @TempDir Path directory;

  @Test
  void connectsToIpv6Literal() {
    try (TestServer server = new TestServer(settings -> settings.listen("[::1]:0"))) {
      Http http = server.http();
      assertThat(runCurl("-g", http.url() + "/healthz")).contains("alive");
      assertThat(Cli.of(http.url(), http.token()).run("console").ok())
          .startsWith(http.url() + "/sign-in?");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        HTTP/1.1 100 Continue\r
        \r
        HTTP/1.1 102 Processing\r
        \r
        HTTP/1.1 103 Early Hints\r
        Link: </a>\r
        \r
        HTTP/1.1 200 OK\r
        Connection: close\r
        Content-Length: 15\r
        \r
        """,
        "HTTP/1.1 200 OK\nConnection: close\nContent-Length: 15\n\n",
        "HTTP/1.0 200\r\n\r\n"
      })
  void readsInterimResponsesAndBareLineFeeds(String head) throws Exception {
    String body = "{\"cancelled\":2}";
    try (ServerSocket listener = new ServerSocket(0, 2, InetAddress.getLoopbackAddress())) {
      FutureTask<Void> responder =
          new FutureTask<>(() -> {
            for (int i = 0; i < 2; i++) {
              try (Socket socket = listener.accept()) {
                new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .forEach(_ -> {});
                socket.getOutputStream().write((head + body).getBytes(UTF_8));
              }
            }
            return null;
          });
      Thread.startVirtualThread(responder);
      String url = "http://127.0.0.1:" + listener.getLocalPort();

      assertThat(runCurl(url)).contains(body);
      assertThat(Cli.of(url, "token").run("cancel", "a", "--json").ok()).contains(body);
      responder.get(2, TimeUnit.MINUTES);
    }
  }

  @Test
  void verifiesCertificateOfHostWithUnderscore() throws Exception {
    Programs.run(
        directory,
        List.of(
            (Programs.find("openssl")
                    + " req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
                    + " -subj /CN=onward -keyout key.pem -out cert.pem"
                    + " -addext subjectAltName=DNS:onward_api,DNS:*.shop.test")
                .split(" ", -1)));
    KeyStore trustStore = KeyStore.getInstance("PKCS12");
    trustStore.load(null, null);
    try (InputStream in = Files.newInputStream(directory.resolve("cert.pem"));
        OutputStream out = Files.newOutputStream(directory.resolve("trust.p12"))) {
      trustStore.setCertificateEntry(
          "server", CertificateFactory.getInstance("X.509").generateCertificate(in));
      trustStore.store(out, "password".toCharArray());
    }
    Files.writeString(
        directory.resolve("hosts"),
        "127.0.0.1 onward_api my_app.shop.test other_api a.b_c.shop.test\n");

    int port = Programs.freePort();
    Process server =
        startCommand(
            "serve",
            "--listen",
            "127.0.0.1:" + port,
            "--tls-cert",
            "cert.pem",
            "--tls-key",
            "key.pem");
    try {
      assertThat(
              server
                  .inputReader(UTF_8)
                  .lines()
                  .filter(line -> line.contains("listening"))
                  .findFirst())
          .isPresent();

      for (String host : List.of("onward_api", "my_app.shop.test")) {
        String url = "https://" + host + ":" + port;
        assertThat(
                runCurl(
                    "--cacert",
                    "cert.pem",
                    "--resolve",
                    host + ":" + port + ":127.0.0.1",
                    url + "/healthz"))
            .contains("alive");
        assertThat(runStatusCommand(url)).contains("Ready");
      }
      for (String host : List.of("other_api", "a.b_c.shop.test")) {
        assertThat(runStatusCommand("https://" + host + ":" + port))
            .contains("cannot reach", "hostname");
      }
    } finally {
      server.destroyForcibly().waitFor();
    }
  }

  private String runCurl(String... arguments) {
    List<String> command =
        new ArrayList<>(List.of(Programs.find("curl").toString(), "-sS", "--noproxy", "*"));
    command.addAll(List.of(arguments));
    return Programs.run(directory, command);
  }

  private String runStatusCommand(String url) throws IOException {
    return new String(startCommand("status", "--url", url).getInputStream().readAllBytes(), UTF_8);
  }

  /** Starts a JVM, because the hosts file and the TLS properties are read once for each process. */
  private Process startCommand(String... arguments) throws IOException {
    List<String> command =
        ServerProcess.command(
            List.of(
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=hosts",
                "-Djavax.net.ssl.trustStore=trust.p12",
                "-Djavax.net.ssl.trustStorePassword=password"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
    builder.environment().put("ONWARD_TOKEN", "token");
    return builder.start();
  }
}
