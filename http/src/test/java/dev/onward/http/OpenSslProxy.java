package dev.onward.http;

import static org.awaitility.Awaitility.await;

import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Terminates TLS with {@code openssl s_server} in front of a loopback port, for one connection at a
 * time. A Java server cannot take its place: it rejects a server name with an underscore.
 */
final class OpenSslProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  private final int port = Programs.freePort();
  private final Process process;
  private final Socket backend;

  /** Presents the certificate only to a client that sends {@code serverName}, and else the CA's. */
  OpenSslProxy(Path directory, String certificate, String serverName, int backendPort)
      throws IOException {
    String arguments =
        "s_server -quiet -accept 127.0.0.1:%d -cert ca.pem -key ca.key -servername %s -cert2 %3$s.pem -key2 %3$s.key"
            .formatted(port, serverName, certificate);
    List<String> command = new ArrayList<>(List.of(Programs.find("openssl").toString()));
    Collections.addAll(command, arguments.split(" "));
    backend = new Socket(LOOPBACK, backendPort);
    process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    startCopying(process.getInputStream(), backend.getOutputStream());
    startCopying(backend.getInputStream(), process.getOutputStream());
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(10))
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(LOOPBACK, port).close());
  }

  int getPort() {
    return port;
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly();
    backend.close();
  }

  private static void startCopying(InputStream input, OutputStream output) {
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          byte[] buffer = new byte[8 << 10];
          try {
            for (int length; (length = input.read(buffer)) >= 0; ) {
              output.write(buffer, 0, length);
              output.flush();
            }
          } catch (IOException e) {
            // close() closed the streams.
          }
        });
  }
}
