package dev.onward.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A bare connection to a server, for what an HTTP client would refuse to send. */
public final class Wire implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

  private final Socket socket;
  private final String token;

  public Wire(Http server) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort());
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    token = server.token();
  }

  /** Sends a request's line and headers, with the token. */
  public Wire head(String line, String... headers) throws IOException {
    String more = Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining());
    return send(
        line
            + " HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer "
            + token
            + "\r\n"
            + more
            + "\r\n");
  }

  /** Sends a byte for each character. */
  public Wire send(String text) throws IOException {
    return send(text.getBytes(StandardCharsets.ISO_8859_1));
  }

  public Wire send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  /** The next answer's head and, if its length is stated, its body. Empty if the server closed. */
  public String answer() throws IOException {
    InputStream in = socket.getInputStream();
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
      int next = in.read();
      if (next < 0) {
        return head.toString();
      }
      head.append((char) next);
    }
    Matcher length = LENGTH.matcher(head);
    return head
        + new String(in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0), UTF_8);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
