package dev.onward.http;

import static dev.onward.http.Senders.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.TargetType.Sender;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What comes of an endpoint's answer, or of the lack of one. */
class PushAnswerTest {
  @AutoClose final Receiver receiver = new Receiver();
  @AutoClose final Senders senders = new Senders();
  final HttpTarget target = HttpTarget.to(receiver.url("/hook"));

  @ParameterizedTest
  @CsvSource({
    "200,DONE",
    "202,DONE",
    "301,RETRY",
    "400,RETRY",
    "401,RETRY",
    "500,RETRY",
    "429,UNAVAILABLE",
    "502,UNAVAILABLE",
    "503,UNAVAILABLE",
    "504,UNAVAILABLE"
  })
  void eachStatusHasItsOutcomeAndOneRequest(int status, Outcome.Kind kind) throws Exception {
    receiver.answer(status, "because", "Location", receiver.url("/elsewhere"));
    Outcome outcome = send(senders.open(target));

    assertThat(outcome.kind()).isEqualTo(kind);
    assertThat(outcome.status()).hasValue(status);
    assertThat(outcome.detail().orElseThrow()).endsWith("because");
    assertThat(receiver.all).hasSize(1);
  }

  @Test
  void retryAfterIsSecondsOrADateAndAtMostADay() throws Exception {
    Sender sender = senders.open(target);
    Instant now = senders.now.updateAndGet(time -> time.truncatedTo(ChronoUnit.SECONDS));
    String date =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(now.plusSeconds(90).atOffset(ZoneOffset.UTC));
    List<Long> waits = new ArrayList<>();
    for (String value :
        List.of("7", date, "9".repeat(400), "0", "-3", "soon", "Sun, 06 Nov 1994 08:49:37 GMT")) {
      receiver.answer(429, "", "Retry-After", value);
      waits.add(send(sender).after().map(Duration::toSeconds).orElse(null));
    }
    assertThat(waits).containsExactly(7L, 90L, 86_400L, null, null, null, null);
  }

  @Test
  void noConnectionIsUnavailableAndNamesOnlyTheHost() throws Exception {
    try (Socket reserved = new Socket()) {
      reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String host = "127.0.0.1:" + reserved.getLocalPort();
      Outcome outcome =
          send(senders.open(HttpTarget.to("http://u:hunter2@" + host + "/x?key=hunter2")));

      assertThat(outcome.kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
      assertThat(outcome.detail().orElseThrow())
          .contains(host, "refused")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void errorNamesHostThatEqualsPath() throws Exception {
    receiver.onRequest(seen -> seen.request().connection().close());
    String origin = "http://localhost:" + receiver.port();
    assertThat(send(senders.open(HttpTarget.to(origin + "/localhost"))).detail().orElseThrow())
        .contains(origin);
  }

  @Test
  void unreachableAddressFallsBackToNextAddress() throws Exception {
    try (RawEndpoint ipv6Only =
        new RawEndpoint(
            ServerSocketFactory.getDefault(),
            "::1",
            request -> request.write(RawEndpoint.formatResponse(200, request.readBody())))) {
      Sender sender = senders.open(HttpTarget.to("http://api.localhost:" + ipv6Only.getPort()));
      assertThat(send(sender).detail()).contains("hello");
      assertThat(send(sender).detail()).contains("hello");
      assertThat(ipv6Only.sockets).hasSize(1);
    }
  }

  @Test
  void aCredentialThatIsEchoedIsNotRecorded() throws Exception {
    receiver.onRequest(seen -> seen.answer(403, "bad " + seen.header("Authorization")));
    Outcome outcome = send(senders.open(target.header("Authorization", "Bearer very-secret")));
    assertThat(outcome.detail()).contains("HTTP 403: bad Bearer ********");
  }

  @Test
  void anEndlessResponseIsCutOffAndItsStartRecorded() throws Exception {
    receiver.onRequest(seen -> pour(seen.request().response().setChunked(true)));
    Sender sender = senders.open(target);

    Outcome outcome = send(sender);
    assertThat(outcome.kind()).isEqualTo(Outcome.Kind.DONE);
    assertThat(outcome.detail()).contains("x".repeat(1_000));
    assertThat(outcome.reply()).isEmpty();
    assertThat(send(sender, Message.to("a").replyTo("b")).reply().orElseThrow().body())
        .hasSize(Senders.MAX_BODY + 1);
    await().untilAtomic(receiver.closed, count -> assertThat(count).isEqualTo(2));
  }

  @Test
  void aResponseThatBreaksOffIsNoSuccess() throws Exception {
    receiver.onRequest(seen ->
        seen.request()
            .response()
            .putHeader("Content-Length", "99")
            .write("half")
            .onComplete(sent -> seen.request().connection().close()));
    assertThat(send(senders.open(target), Message.to("a").replyTo("b")).kind())
        .isEqualTo(Outcome.Kind.UNAVAILABLE);
  }

  @Test
  void pushesShareAConnection() throws Exception {
    Sender sender = senders.open(target);
    for (int i = 0; i < 20; i++) {
      send(sender);
    }
    assertThat(receiver.opened).hasValue(1);
  }

  @Test
  void aKeptConnectionThatClosesUnderARequestCostsNoAttempt() throws Exception {
    Sender sender = senders.open(target);
    send(sender);
    receiver.onRequest(seen -> {
      receiver.answer(200, "");
      seen.request().connection().close();
    });

    assertThat(send(sender).kind()).isEqualTo(Outcome.Kind.DONE);
    assertThat(receiver.opened).hasValue(2);
  }

  @Test
  void aNewConnectionThatClosesIsAFailedAttempt() throws Exception {
    receiver.onRequest(seen -> seen.request().connection().close());
    assertThat(send(senders.open(target)).kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
    assertThat(receiver.all).hasSize(1);
  }

  @Test
  void cancellingAnAttemptClosesItsConnectionAndSendsNothingMore() throws Exception {
    Sender sender = senders.open(target);
    send(sender);
    receiver.next();
    receiver.onRequest(seen -> {});
    CompletableFuture<Outcome> hung = Senders.start(sender, Message.to("a"));
    receiver.next();

    hung.cancel(true);
    await().untilAtomic(receiver.closed, count -> assertThat(count).isEqualTo(1));
    receiver.answer(200, "");
    assertThat(send(sender).kind()).isEqualTo(Outcome.Kind.DONE);
    assertThat(receiver.all).hasSize(3);
  }

  @Test
  void attemptsCancelledAtAnyPointLeakNoConnection() throws Exception {
    Sender sender = senders.open(target);
    receiver.onRequest(seen -> {});
    for (int round = 0; round < 5; round++) {
      List<CompletableFuture<Outcome>> attempts = new ArrayList<>();
      for (int i = 0; i < 64; i++) {
        attempts.add(Senders.start(sender, Message.to("cancelled")));
      }
      receiver.next();
      attempts.forEach(attempt -> attempt.cancel(true));
    }

    List<CompletableFuture<Outcome>> held = new ArrayList<>();
    for (int i = 0; i < 64; i++) {
      held.add(Senders.start(sender, Message.to("held").text("held")));
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> receiver.all.stream().filter(seen -> seen.text().equals("held")).count() == 64);
    assertThat(held).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void onlyA202DefersAndEachRequestNamesItsCallback() throws Exception {
    Sender sender = senders.open(target.deferOn202());
    assertThat(send(sender).kind()).isEqualTo(Outcome.Kind.DONE);
    assertThat(receiver.next().header("Onward-Callback"))
        .isEqualTo("https://onward.test/v1/callbacks/receipt1");
    receiver.answer(202, "");
    assertThat(send(sender).kind()).isEqualTo(Outcome.Kind.DEFERRED);
  }

  @ParameterizedTest
  @CsvSource({
    "429,2.0,2000",
    "429,0.25,250",
    "429,0.0001,1",
    "503,'3, 3',3000",
    "503,3s,3000",
    "503,2027-01-02T03:04:15Z,10000",
    "503,'Saturday, 02-Jan-27 03:04:15 GMT',10000",
    "503,Sat Jan  2 03:04:15 2027,10000",
    "503,'Sat, 02 Jan 2027 04:04:15 +0100',10000",
    "403,7,7000",
    "413,7,7000",
    "500,7,7000"
  })
  void retryAfterIsHonouredInEachFormAndOnEachFailure(int status, String value, long expectedMillis)
      throws Exception {
    senders.now.set(Instant.parse("2027-01-02T03:04:05Z"));
    receiver.answer(status, "", "Retry-After", value);
    assertThat(send(senders.open(target)).after()).contains(Duration.ofMillis(expectedMillis));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Cannot POST /hooks/T0K3N9abc | Cannot POST ********
          no route: /hooks/T0K3N9abc?sig=a%2Fb%2Bsecret&v=77 | no route: ********
          {"path":"\\/hooks\\/T0K3N9abc"} | {"path":"********"}
          unknown hook T0K3N9abc | unknown hook ********
          bad signature a/b+secret | bad signature ********
          sig=a%2Fb%2Bsecret&amp;v=77 | ********&amp;********
          hooks are limited to 77 | hooks are limited to 77
          """)
  void echoedPathAndQueryAreNotRecorded(String body, String expectedDetail) throws Exception {
    receiver.answer(404, body);
    String url = receiver.url("/hooks/T0K3N9abc?sig=a%2Fb%2Bsecret&v=77");
    assertThat(send(senders.open(HttpTarget.to(url))).detail())
        .contains("HTTP 404: " + expectedDetail);
  }

  private static void pour(HttpServerResponse response) {
    response
        .write(Buffer.buffer("x".repeat(16_000)))
        .onSuccess(sent -> Receiver.VERTX.runOnContext(next -> pour(response)));
  }
}
