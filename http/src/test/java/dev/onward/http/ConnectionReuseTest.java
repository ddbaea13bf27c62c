package dev.onward.http;

import static dev.onward.http.RawEndpoint.formatResponse;
import static dev.onward.http.Senders.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.TargetType.Sender;
import dev.onward.http.RawEndpoint.RawRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bytes that follow one request must never settle another. */
class ConnectionReuseTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Message A = Message.to("order").text("A");
  private static final Message B = Message.to("order").text("B");
  private static final String OK = formatResponse(200, "for A");
  private static final String FAILURE = formatResponse(500, "for B");

  @AutoClose final Senders senders = new Senders();
  @AutoClose RawEndpoint endpoint;

  @ParameterizedTest
  @ValueSource(ints = {100, 102, 103, 104, 199})
  void interimResponseDoesNotSettle(int status) throws Exception {
    String interim = "HTTP/1.1 " + status + " Interim\r\n\r\n";
    Sender sender = openSender(interim + interim + OK, "");

    assertThat(send(sender, A).status()).hasValue(200);
    assertThat(send(sender, B).status()).hasValue(500);
    assertThat(endpoint.sockets).hasSize(1);
  }

  @Test
  void switchingProtocolsFailsAndClosesConnection() throws Exception {
    Sender sender = openSender("HTTP/1.1 101 Switching\r\nUpgrade: HTTP/1.1\r\n\r\n", OK);

    assertThat(send(sender, A).kind()).isEqualTo(Outcome.Kind.RETRY);
    assertThat(send(sender, B).status()).hasValue(500);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 12, 20, 40})
  void partialExtraResponseDoesNotSettleNextRequest(int splitIndex) throws Exception {
    Sender sender = openSender(OK + OK.substring(0, splitIndex), OK.substring(splitIndex));

    assertThat(send(sender, A).status()).hasValue(200);
    assertThat(send(sender, B).status()).hasValue(500);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 204 No Content\r\nContent-Length: 47\r\n\r\n",
        "HTTP/1.1 304 Not Modified\r\nContent-Length: 47\r\n\r\n",
        "HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 52\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        "HTTP/1.1 200 OK\r\nConnection: TE, close\r\nContent-Length: 0\r\n\r\n"
      })
  void ambiguousFramingPreventsReuse(String response) throws Exception {
    Sender sender = openSender(response, OK);

    assertThat(send(sender, A).status()).hasValue(Integer.parseInt(response.substring(9, 12)));
    assertThat(send(sender, B).status()).hasValue(500);
  }

  @Test
  void extraResponseOnIdleConnectionDisablesReuse() throws Exception {
    Sender sender = openSender(OK, OK);
    send(sender, A);
    endpoint.requests.getFirst().write(OK);
    await().atMost(TIMEOUT).until(() -> endpoint.closedCount.get() == 1);

    assertThat(send(sender, A).status()).hasValue(200);
    assertThat(send(sender, B).status()).hasValue(500);
  }

  @Test
  void idleTimeoutResponseKeepsReuseEnabled() throws Exception {
    Sender sender = openSender(OK, "");
    send(sender, A);
    endpoint.requests.getFirst().write(formatResponse(408, ""));
    await().atMost(TIMEOUT).until(() -> endpoint.closedCount.get() == 1);

    send(sender, A);
    assertThat(send(sender, B).status()).hasValue(500);
    assertThat(endpoint.sockets).hasSize(2);
  }

  @Test
  void idleTimeoutResponseRacingWithRequestCostsNoAttempt() throws Exception {
    Sender sender = openSender(OK, formatResponse(408, "", "Connection: close"));
    send(sender, A);
    assertThat(send(sender, B).status()).hasValue(500);
  }

  @Test
  void responseAfterTimeoutDoesNotSettleNextRequest() throws Exception {
    Sender sender = openSender("", OK);
    CompletableFuture<Outcome> timedOut = Senders.start(sender, A);
    await().atMost(TIMEOUT).until(() -> endpoint.requests.size() == 1);
    timedOut.cancel(true);

    assertThat(send(sender, B).status()).hasValue(500);
  }

  @Test
  void earlyRejectionPreventsReuse() throws Exception {
    endpoint =
        new RawEndpoint(request -> {
          if (endpoint.requests.size() == 1) {
            request.write(formatResponse(413, ""));
            await().atMost(TIMEOUT).until(() -> endpoint.requests.size() > 1);
          } else {
            request.write(formatResponse(200, request.readBody()));
          }
        });
    Sender sender = senders.open(HttpTarget.to(endpoint.getUrl()));

    assertThat(send(sender, A.bytes(new byte[16 << 20])).status()).hasValue(413);
    assertThat(Senders.start(sender, B).get(20, TimeUnit.SECONDS).detail()).contains("B");
  }

  @Test
  void earlySuccessDoesNotTruncateRequest() throws Exception {
    AtomicInteger receivedBytes = new AtomicInteger();
    endpoint =
        new RawEndpoint(request -> {
          request.write(formatResponse(200, "", "Connection: close"));
          receivedBytes.set(request.readBody().length());
        });
    Sender sender = senders.open(HttpTarget.to(endpoint.getUrl()));

    assertThat(send(sender, A.bytes(new byte[16 << 20])).status()).hasValue(200);
    sender.close();
    await().atMost(TIMEOUT).until(() -> receivedBytes.get() > 0);
    assertThat(receivedBytes).hasValue(16 << 20);
  }

  /**
   * Starts an endpoint that answers A with {@code responseToA}, and B with 500. If B arrives on a
   * connection that carried A, {@code lateBytes} precede its response.
   */
  private Sender openSender(String responseToA, String lateBytes) throws Exception {
    endpoint =
        new RawEndpoint(request -> {
          if (request.readBody().equals("A")) {
            request.write(responseToA);
          } else {
            request.write(isReused(request) ? lateBytes + FAILURE : FAILURE);
          }
        });
    return senders.open(HttpTarget.to(endpoint.getUrl()));
  }

  private boolean isReused(RawRequest request) {
    return endpoint.requests.stream().filter(each -> each.socket().equals(request.socket())).count()
        > 1;
  }
}
