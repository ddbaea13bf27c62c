package dev.onward.server.client;

import dev.onward.Onward;
import dev.onward.StoredMessage;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.TcpProxy;
import dev.onward.http.OnwardClient;
import dev.onward.http.OnwardClientBuilder;
import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A real server at the far end of a link that can fail. */
final class RemoteServer implements AutoCloseable {
  static final String TOKEN = "client-test-token-0123456789";
  static final int MAX_BODY = 100_000;
  static final Duration PATIENCE = Duration.ofSeconds(90);

  final AtomicBoolean lostOne = new AtomicBoolean();

  private final TcpProxy link;

  private final Path folder = Programs.temporaryFolder("onward-client");
  private final Server server;
  private final Socket deaf = new Socket();

  RemoteServer() {
    this(new ServerSettings());
  }

  RemoteServer(ServerSettings settings) {
    server =
        Server.start(
            settings.dataFolder(folder).listen("127.0.0.1:0").token(TOKEN).maxBody(MAX_BODY));
    try {
      deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      link = new TcpProxy(port());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String url() {
    return "http://127.0.0.1:" + link.port();
  }

  OnwardClientBuilder client() {
    return OnwardClient.builder(url()).token(TOKEN);
  }

  Onward onward() {
    return server.onward();
  }

  void goOffline() {
    link.redirect(deaf.getLocalPort());
    link.cut();
  }

  /** While on, requests neither arrive nor fail. */
  void hang(boolean on) {
    link.blackHole(on);
  }

  void goOnline() {
    link.redirect(port());
  }

  /** The next batch is stored, and its answer never arrives. */
  void loseNextAcknowledgement() {
    link.cutAfter(request -> request.contains("\"topic\"") && lostOne.compareAndSet(false, true));
  }

  /** Stores each batch and drops its response, until {@link #deliverAcknowledgements}. */
  void dropAcknowledgements() {
    link.cutAfterEach(request -> request.contains("\"topic\""));
  }

  void deliverAcknowledgements() {
    link.cutAfter(_ -> false);
  }

  /** The stored messages that match, in the order stored. */
  List<StoredMessage> stored(String pattern) {
    return onward().messages().tail(pattern, 1_000, null).items();
  }

  List<String> bodies(String pattern) {
    return stored(pattern).stream().map(StoredMessage::text).toList();
  }

  @Override
  public void close() throws IOException {
    link.close();
    deaf.close();
    server.close();
    Programs.delete(folder);
  }

  private int port() {
    return URI.create(server.url()).getPort();
  }
}
