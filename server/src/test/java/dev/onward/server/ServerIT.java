package dev.onward.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.OnwardException;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TcpProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerIT {
  @TempDir Path folder;

  static void assertFailsToStart(Consumer<ServerSettings> settings, String... inMessage) {
    assertThatThrownBy(() -> new TestServer(settings).close())
        .isInstanceOf(OnwardException.class)
        .hasMessageContainingAll(inMessage)
        .hasMessageNotContainingAny("\n", "Exception", "hidden-password");
  }

  @Test
  void theFirstStartMakesAPrivateStoreAndTokenThatLaterStartsKeep() throws IOException {
    Path data = folder.resolve("onward-data");
    Path config =
        Files.writeString(
            folder.resolve("onward.yaml"),
            "subscriptions: {a: {topics: [a], target: {type: pull}}}");
    ServerSettings settings =
        new ServerSettings().dataFolder(data).listen("127.0.0.1:0").config(config);
    String token;
    try (Server server = Server.start(settings);
        Stream<Path> files = Files.walk(data)) {
      token = AdminToken.find(data).orElseThrow();
      new Http(server.url(), token).publish("a", "kept");
      assertThat(files)
          .hasSizeGreaterThan(3)
          .allSatisfy(file ->
              assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                  .as("%s", file)
                  .endsWith("------"));
    }
    try (Server server = Server.start(settings)) {
      assertThat(Http.body(new Http(server.url(), token).pull("a"))).isEqualTo("kept");
    }
  }

  @Test
  void eachFailureToStartIsOneClearLine() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("file"), "neither a database nor a key, whatever its length may be");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertFailsToStart(
          settings -> settings.listen("127.0.0.1:" + taken.getLocalPort()), "in use", "--listen");
    }
    assertFailsToStart(
        settings -> settings.db(file + "/onward.db"), "cannot write", "not a folder");
    assertFailsToStart(settings -> settings.db(file.toString()), "database");
    assertFailsToStart(
        settings -> settings.config(folder.resolve("none.yaml")), "none.yaml", "no such file");
    assertFailsToStart(settings -> settings.tls(file, file), "PEM");
    assertFailsToStart(
        settings ->
            settings.db("postgresql://u:hidden-password@127.0.0.1:" + Programs.freePort() + "/x"),
        "cannot connect",
        "refused");
  }

  @Test
  void aRequestThatComesWhileTheServerStartsWaitsForIt() throws IOException {
    int port = Programs.freePort();
    Http early = new Http("http://127.0.0.1:" + port, "early");
    try (TcpProxy slow = new TcpProxy(Postgres.shared().port())) {
      slow.delay(Duration.ofMillis(20));
      String db =
          "postgresql://onward@127.0.0.1:" + slow.port() + "/" + Postgres.shared().createDatabase();
      CompletableFuture<TestServer> starting =
          CompletableFuture.supplyAsync(() ->
              new TestServer(
                  settings -> settings.listen("127.0.0.1:" + port).token("early").db(db)));
      try (Wire wire =
          Http.patiently().ignoreExceptions().until(() -> new Wire(early), Objects::nonNull)) {
        assertThat(wire.head("POST /v1/topics/a/messages", "Content-Length: 1").send("x").answer())
            .startsWith("HTTP/1.1 202");
      } finally {
        starting.join().close();
      }
    }
  }

  @Test
  void aShutdownAnswersThoseWhoWait() throws IOException {
    TestServer server = new TestServer(settings -> {});
    Http http = server.http();
    http.subscribe("idle");
    try (Wire poll = new Wire(http)) {
      poll.head("POST /v1/subscriptions/idle/pull", "Content-Length: 13").send("{\"wait\":\"5m\"}");
      http.subscribe("slow");
      CompletableFuture<Http.Answer> request =
          http.start("POST", "/v1/topics/slow/requests?timeout=5m", new byte[0]);
      String id = http.pull("slow").get("id").asString();
      server.close();
      assertThat(poll.answer()).startsWith("HTTP/1.1 200").endsWith("{\"items\":[]}");
      assertThat(request.join().is(202).text("/id")).isEqualTo(id);
    }
  }

  @Test
  void aBackupOfALiveStoreCanBeServed() throws IOException {
    Path copy = folder.resolve("copy.db");
    try (TestServer server = new TestServer(settings -> {})) {
      server.http().subscribe("a");
      server.http().publish("a", "saved");
      Files.write(copy, server.http().get("/v1/backup").is(200).response().body());
    }
    try (TestServer restored = new TestServer(settings -> settings.db(copy.toString()))) {
      assertThat(Http.body(restored.http().pull("a"))).isEqualTo("saved");
      assertThat(restored.http().get("/v1/status").is(200).text())
          .contains("\"ready\":true", "\"published\":1", "\"running\":1");
      assertThat(restored.http().get("/metrics").is(200).text().lines())
          .isNotEmpty()
          .allMatch(line -> line.matches("(# \\w+ )?onward_.*"));
    }
  }

  @Test
  void callbacksAndSignInLinksUseThePublicUrl() throws Exception {
    try (TestServer server =
            new TestServer(settings -> settings.publicUrl("https://onward.example/"));
        Endpoint endpoint = new Endpoint(push -> 202)) {
      server.http().subscribe("a", endpoint, ", 'deferOn202': true");
      server.http().publish("a", "");
      assertThat(endpoint.next().header("Onward-Callback"))
          .startsWith("https://onward.example/v1/callbacks/");
      assertThat(server.server().signInLink()).startsWith("https://onward.example/sign-in");
    }
  }

  @Test
  void servesHttps() throws Exception {
    char[] password = "password".toCharArray();
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String make =
        "-genkeypair -alias a -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -keystore keys.p12 -storepass password";
    Programs.run(folder, Stream.concat(Stream.of(keytool), Stream.of(make.split(" "))).toList());
    KeyStore keys = KeyStore.getInstance(folder.resolve("keys.p12").toFile(), password);
    Path certificate = pem("CERTIFICATE", keys.getCertificate("a").getEncoded());
    Path key = pem("PRIVATE KEY", keys.getKey("a", password).getEncoded());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);

    try (TestServer server = new TestServer(settings -> settings.tls(certificate, key))) {
      assertThat(server.server().url()).startsWith("https://");
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(server.server().url() + "/readyz")).build();
      HttpClient client = HttpClient.newBuilder().sslContext(tls).build();
      assertThat(client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode())
          .isEqualTo(200);
    }
    Path otherKey =
        pem(
            "PRIVATE KEY",
            KeyPairGenerator.getInstance("EC").generateKeyPair().getPrivate().getEncoded());
    assertFailsToStart(settings -> settings.tls(certificate, otherKey), "is not the key of");
  }

  private Path pem(String kind, byte[] bytes) throws IOException {
    String text =
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes), kind);
    return Files.writeString(folder.resolve(kind + ".pem"), text);
  }
}
