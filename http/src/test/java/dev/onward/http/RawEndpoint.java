package dev.onward.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ServerSocketFactory;

/** A loopback server that writes exact bytes, for responses that no HTTP library would produce. */
final class RawEndpoint implements AutoCloseable {
  /** Handles one request, whose head has been read. */
  interface Script {
    void respond(RawRequest request) throws IOException, InterruptedException;
  }

  /** A request whose body is still unread. All text is Latin-1, one character for each byte. */
  record RawRequest(Socket socket, String head) {
    String getTarget() {
      return head.split(" ", 3)[1];
    }

    Optional<String> getHeader(String name) {
      return head.lines()
          .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
          .map(line -> line.substring(name.length() + 1).strip())
          .findFirst();
    }

    String readBody() throws IOException {
      int length = getHeader("Content-Length").map(Integer::parseInt).orElse(0);
      return new String(socket.getInputStream().readNBytes(length), ISO_8859_1);
    }

    void write(String bytes) throws IOException {
      socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    }
  }

  final List<RawRequest> requests = new CopyOnWriteArrayList<>();
  final List<Socket> sockets = new CopyOnWriteArrayList<>();
  final AtomicInteger closedCount = new AtomicInteger();

  private final ServerSocket listener;
  private final Script script;

  RawEndpoint(Script script) throws IOException {
    this(ServerSocketFactory.getDefault(), "127.0.0.1", script);
  }

  RawEndpoint(ServerSocketFactory factory, String address, Script script) throws IOException {
    this.script = script;
    listener = factory.createServerSocket(0, 50, InetAddress.ofLiteral(address));
    Thread.ofPlatform().daemon().start(this::acceptConnections);
  }

  /** Formats a well-formed response with a {@code Content-Length}. */
  static String formatResponse(int status, String body, String... headerLines) {
    StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " Reason\r\n");
    for (String line : headerLines) {
      head.append(line).append("\r\n");
    }
    return head + "Content-Length: " + body.length() + "\r\n\r\n" + body;
  }

  int getPort() {
    return listener.getLocalPort();
  }

  String getUrl() {
    return "http://127.0.0.1:" + getPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void acceptConnections() {
    try {
      while (true) {
        Socket socket = listener.accept();
        sockets.add(socket);
        Thread.ofPlatform().daemon().start(() -> serveRequests(socket));
      }
    } catch (IOException e) {
      // close() closed the listener.
    }
  }

  private void serveRequests(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      while (true) {
        RawRequest request = new RawRequest(socket, readHead(socket));
        requests.add(request);
        script.respond(request);
      }
    } catch (IOException | InterruptedException e) {
      closedCount.incrementAndGet();
    }
  }

  private static String readHead(Socket socket) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = socket.getInputStream().read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
    }
    return head.toString();
  }
}
