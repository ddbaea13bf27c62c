package dev.onward.http;

import static dev.onward.http.Compression.gzip;
import static dev.onward.http.RawEndpoint.formatResponse;
import static dev.onward.http.Senders.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Outcome;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Oversized, corrupt and malformed responses are bounded, and their errors name the cause. */
class ResponseFailureTest {
  private static final Message REQUEST = Message.to("a").replyTo("b");
  private static final String GZIP = "Content-Encoding: gzip";

  @AutoClose final Senders senders = new Senders();

  @Test
  void decompressionStopsOneBytePastBodyLimit() throws Exception {
    Outcome outcome = exchange(REQUEST, formatResponse(200, gzip("x".repeat(32 << 20)), GZIP));
    assertThat(outcome.reply().orElseThrow().body())
        .hasSize(Senders.MAX_BODY + 1)
        .containsOnly('x');
  }

  @Test
  void compressedErrorIsRecordedAsText() throws Exception {
    assertThat(exchange(Message.to("a"), formatResponse(422, gzip("no such order"), GZIP)).detail())
        .contains("HTTP 422: no such order");
  }

  @ParameterizedTest
  @CsvSource({"gzip", "br"})
  void undecodableBodyFailsOnlyWhenItIsTheReply(String coding) throws Exception {
    String response = formatResponse(200, "corrupt", "Content-Encoding: " + coding);

    assertThat(exchange(Message.to("a"), response).kind()).isEqualTo(Outcome.Kind.DONE);
    Outcome outcome = exchange(REQUEST, response);
    assertThat(outcome.kind()).isEqualTo(Outcome.Kind.RETRY);
    assertThat(outcome.detail().orElseThrow()).contains("Content-Encoding", coding);
  }

  @Test
  void charsetInContentEncodingIsIgnored() throws Exception {
    assertThat(exchange(REQUEST, formatResponse(200, "ok", "Content-Encoding: UTF-8")).detail())
        .contains("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SSH-2.0-OpenSSH~ | malformed response
          HTTP/1.1 200 OK~Content-Length: 1~Content-Length: 2~~ab | malformed response
          HTTP/1.1 200 OK~Transfer-Encoding: chunked~~xyz~ | invalid chunk size
          HTTP/1.1 200 OK~Transfer-Encoding: chunked~~ffffffffffffffffff~ | invalid chunk size
          HTTP/1.1 200 OK~Transfer-Encoding: chunked~~1~ab~0~~ | longer than its size
          HTTP/1.1 200 OK~Transfer-Encoding: chunked~~1~a~ | closed before the response was complete
          HTTP/1.1 102 Processing~~ | closed before the response was complete
          """)
  void malformedResponseNamesItsCause(String response, String expectedError) throws Exception {
    Outcome outcome = exchange(REQUEST, response.replace("~", "\r\n"));
    assertThat(outcome.kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
    assertThat(outcome.detail().orElseThrow()).contains(expectedError);
  }

  @ParameterizedTest
  @CsvSource({"'',closed during the TLS handshake", "HTTP/1.1 400 Bad Request,does not use TLS"})
  void failedTlsHandshakeNamesItsCause(String response, String expectedError) throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      HttpTarget target = HttpTarget.to("https://127.0.0.1:" + listener.getLocalPort());
      CompletableFuture<Outcome> outcome = Senders.start(senders.open(target), REQUEST);
      try (Socket socket = listener.accept()) {
        socket.getOutputStream().write(response.getBytes(StandardCharsets.US_ASCII));
        socket.shutdownOutput();
        assertThat(outcome.get(60, TimeUnit.SECONDS).detail().orElseThrow())
            .contains(expectedError);
      }
    }
  }

  private Outcome exchange(Message message, String response) throws Exception {
    try (RawEndpoint endpoint =
        new RawEndpoint(request -> {
          request.readBody();
          request.write(response);
          request.socket().close();
        })) {
      return send(senders.open(HttpTarget.to(endpoint.getUrl())), message);
    }
  }
}
