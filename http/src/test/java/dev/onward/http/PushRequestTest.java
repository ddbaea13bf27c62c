package dev.onward.http;

import static dev.onward.http.Senders.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.exceptions.WebhookVerificationException;
import dev.onward.Message;
import dev.onward.TargetType.Sender;
import io.cloudevents.CloudEvent;
import io.cloudevents.http.HttpMessageFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** What a push says. */
class PushRequestTest {
  @AutoClose final Receiver receiver = new Receiver();
  @AutoClose final Senders senders = new Senders();
  final HttpTarget target = HttpTarget.to(receiver.url("/hook?a=1"));

  @Test
  void carriesTheBodyAndTheContractsHeaders() throws Exception {
    byte[] body = {0, -1, 13, 10, -128};
    send(
        senders.open(target.header("X-Api-Key", "k1")),
        Message.to("bestellung.größe")
            .bytes(body)
            .contentType("a/b; c=\"d\"")
            .key("k 7")
            .header("Region", "eu"));

    Receiver.Seen seen = receiver.next();
    assertThat(seen.request().method().name() + " " + seen.request().uri())
        .isEqualTo("POST /hook?a=1");
    assertThat(seen.body()).isEqualTo(body);
    assertThat(seen.headers())
        .containsAllEntriesOf(
            Map.of(
                "Host", "127.0.0.1:" + receiver.port(),
                "Content-Type", "a/b; c=\"d\"",
                "Content-Length", "5",
                "webhook-id", "message1",
                "Idempotency-Key", "\"message1\"",
                "Onward-Topic", "bestellung.gr%C3%B6%C3%9Fe",
                "Onward-Attempt", "1",
                "Onward-Key", "k%207",
                "Onward-Header-region", "eu",
                "X-Api-Key", "k1"))
        .doesNotContainKeys("Onward-Callback", "Onward-Correlation-Id", "Transfer-Encoding");
  }

  @Test
  void anEmptyBodyHasALengthOfZero() throws Exception {
    send(senders.open(target), Message.to("ping"));
    assertThat(receiver.next().header("Content-Length")).isEqualTo("0");
  }

  @Test
  void headerValuesAreEncodedOnceAndCannotAddAHeader() throws Exception {
    send(
        senders.open(target),
        Message.to("a")
            .header("price", "Euro € 100%")
            .header("note", "a\r\nX-Evil: 1")
            .header("tracestate", "a\nb"));

    Map<String, String> headers = receiver.next().headers();
    assertThat(headers)
        .containsEntry("Onward-Header-price", "Euro%20%E2%82%AC%20100%25")
        .containsEntry("Onward-Header-tracestate", "a%0Ab")
        .doesNotContainKeys("X-Evil", "tracestate");
    assertThat(OnwardHeaders.decode("note", headers.get("Onward-Header-note")))
        .isEqualTo("a\r\nX-Evil: 1");
  }

  @Test
  void traceContextTravelsUnderItsOwnNames() throws Exception {
    Map<String, String> trace =
        Map.of(
            "traceparent",
            "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01",
            "tracestate",
            "a=1, b=2%");
    send(senders.open(target), Message.to("a").headers(trace));
    assertThat(receiver.next().headers())
        .containsAllEntriesOf(trace)
        .doesNotContainKey("Onward-Header-traceparent");
  }

  @Test
  void aUserInTheUrlBecomesBasicAuthentication() throws Exception {
    send(senders.open(HttpTarget.to("http://ann:p%40ss+1@localhost:" + receiver.port())));
    assertThat(receiver.next().header("Authorization")).isEqualTo("Basic YW5uOnBAc3MrMQ==");
  }

  @Test
  void aReplacedSecretSignsUntilItsGraceEnds() throws Exception {
    String old = HttpTarget.newSecret();
    String fresh = HttpTarget.newSecret();
    ObjectNode stored = senders.type.prepare(target.secrets(old).build().settings(), null);
    target.secrets(fresh).secretGrace(Duration.ofMinutes(1));
    Sender sender = senders.open(senders.type.prepare(target.build().settings(), stored));

    send(sender);
    Receiver.Seen during = receiver.next();
    during.verify(old);
    during.verify(fresh);

    senders.advance(Duration.ofMinutes(1));
    send(sender);
    Receiver.Seen after = receiver.next();
    after.verify(fresh);
    assertThatThrownBy(() -> after.verify(old)).isInstanceOf(WebhookVerificationException.class);
  }

  @Test
  void theOfficialSdkReadsAnyMessageAsACloudEvent() throws Exception {
    CloudEvent event = pushEvent(Message.to("order.placed").key("k7").json(Map.of("id", 7)));

    assertThat(event.getId()).isEqualTo("message1");
    assertThat(event.getType()).isEqualTo("order.placed");
    assertThat(event.getSource()).hasToString("/onward");
    assertThat(event.getTime()).isEqualTo("2027-01-02T03:04:05Z");
    assertThat(event.getDataContentType()).isEqualTo("application/json");
    assertThat(event.getExtension("partitionkey")).isEqualTo("k7");
    assertThat(event.getData().toBytes()).asString(UTF_8).isEqualTo("{\"id\":7}");
  }

  @Test
  void aCloudEventKeepsTheAttributesThatItCameWith() throws Exception {
    Map<String, String> stored =
        Map.of(
            "ce-id",
            "e1",
            "ce-source",
            "urn:shop",
            "ce-subject",
            "7",
            "ce-tenant",
            "t2",
            "region",
            "eu");
    CloudEvent event = pushEvent(Message.to("order.placed").text("x").headers(stored));

    assertThat(
            List.of(
                event.getId(),
                event.getSource().toString(),
                event.getSubject(),
                event.getExtension("tenant")))
        .containsExactly("e1", "urn:shop", "7", "t2");
    assertThat(event.getTime()).isNull();
    assertThat(receiver.all.get(0).headers())
        .containsKey("Onward-Header-region")
        .doesNotContainKey("Onward-Header-ce-id");
  }

  @ParameterizedTest
  @CsvSource({
    "Content-Encoding,gzip,gzip",
    "content-encoding,'deflate, br','deflate, br'",
    "Content-Encoding,'gzip, UTF-8',gzip",
    "Content-Encoding,gzip:UTF-8,gzip",
    "Content-Encoding,UTF-8,",
    "Content-Encoding,binary,",
    "Content-Encoding,'a\r\nB',"
  })
  void contentCodingsAreSentAsContentEncoding(String name, String value, String expectedHeader)
      throws Exception {
    send(senders.open(target), Message.to("a").header(name, value));
    assertThat(receiver.next().header("Content-Encoding")).isEqualTo(expectedHeader);
  }

  @Test
  void headerNamesKeepTheirCase() throws Exception {
    send(
        senders.open(target),
        Message.to("a").header("__TypeId__", "x").header("TraceState", "a=1"));
    assertThat(List.copyOf(receiver.next().request().headers().names()))
        .contains("Onward-Header-__TypeId__", "tracestate");
  }

  @Test
  void cloudEventAttributesMatchWithoutCase() throws Exception {
    CloudEvent event = pushEvent(Message.to("a").text("x").header("Ce-Id", "e1"));
    assertThat(event.getId()).isEqualTo("e1");
    assertThat(receiver.all.getFirst().request().headers().getAll("ce-id")).containsExactly("e1");
  }

  @Test
  void lineBreakAfterPasswordVariableIsRemoved() throws Exception {
    send(senders.open(HttpTarget.to("http://u:p\r\n@localhost:" + receiver.port() + "?k=v\n&a=b")));
    Receiver.Seen seen = receiver.next();
    assertThat(seen.header("Authorization")).isEqualTo("Basic dTpw");
    assertThat(seen.request().uri()).isEqualTo("/?k=v&a=b");
  }

  private CloudEvent pushEvent(Message message) throws Exception {
    send(senders.open(target.cloudEvents()), message);
    Receiver.Seen seen = receiver.next();
    return HttpMessageFactory.createReader(seen.headers(), seen.body()).toEvent();
  }
}
