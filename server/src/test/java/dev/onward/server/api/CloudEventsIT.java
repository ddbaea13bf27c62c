package dev.onward.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Endpoint;
import dev.onward.server.Http;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.http.HttpMessageFactory;
import io.cloudevents.http.impl.HttpMessageWriter;
import io.cloudevents.jackson.JsonFormat;
import java.net.URI;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Events are written, and read back from a push, by the official SDK. */
class CloudEventsIT extends OnBothStores {
  private static final String STRUCTURED = "application/cloudevents+json";

  @Test
  void anEventArrivesAsItWasSentInEitherMode() throws Exception {
    try (Endpoint endpoint = new Endpoint(push -> 200)) {
      http.subscribe(name, endpoint, ", 'format': 'cloudevents'");
      int id = 0;
      for (boolean structured : List.of(false, true)) {
        for (CloudEventBuilder withData :
            List.of(
                CloudEventBuilder.v1().withData("application/json", Http.bytes("{'n':1.50}")),
                CloudEventBuilder.v1().withData("application/json", Http.bytes("'text'")),
                CloudEventBuilder.v1().withData("application/json", Http.bytes("42")),
                CloudEventBuilder.v1().withData("text/plain", "é".getBytes(UTF_8)),
                CloudEventBuilder.v1().withData("image/png", new byte[] {0, -1}))) {
          CloudEvent event = event(withData, "e" + id++);
          send(event, structured).is(202);
          Endpoint.Push push = endpoint.next();
          assertThat(
                  HttpMessageFactory.createReaderFromMultimap(push.headers(), push.body())
                      .toEvent())
              .isEqualTo(event);
          assertThat(push.header("Onward-Key")).isEqualTo("customer-7");
        }
      }
    }
  }

  @Test
  void sourceAndIdRecogniseARepeatInAnyMode() {
    CloudEvent first = event(CloudEventBuilder.v1(), "x".repeat(300));
    CloudEvent elsewhere = CloudEventBuilder.v1(first).withSource(URI.create("/other")).build();
    String id = send(first, false).is(202).text("/id");
    assertThat(send(first, true).is(202).text("/id")).isEqualTo(id);
    String batch =
        Stream.of(first, elsewhere)
            .map(event -> new String(new JsonFormat().serialize(event), UTF_8))
            .collect(Collectors.joining(",", "[", "]"));
    Http.Answer answer =
        http.post(
            "/v1/events",
            batch,
            "Content-Type",
            "application/cloudevents-batch+json; charset=utf-8");
    assertThat(answer.is(202).each("duplicate")).containsExactly("true", "false");
  }

  @Test
  void structuredDataKeepsItsSpellingAfterAByteOrderMark() {
    String event =
        named(
            "\uFEFF{'data' : {'b': 1e2,  'a': []} , 'specversion': '1.0', 'type': 'NAME', 'source': 's', 'id': '1'}");
    String id = http.post("/v1/events", event, "Content-Type", STRUCTURED).is(202).text("/id");
    assertThat(http.get("/v1/messages/" + id + "/body").text())
        .isEqualTo("{\"b\": 1e2,  \"a\": []}");
  }

  @Test
  void anIncompleteEventIsRefused() {
    http.post("/v1/events", "{}").isProblem(400, "ce-specversion");
    http.post("/v1/events", "", "ce-specversion", "1.0", "ce-type", name, "ce-id", "1")
        .isProblem(400, "source");
    http.post("/v1/events", "{'specversion': '0.3'}", "Content-Type", STRUCTURED)
        .isProblem(400, "1.0");
    http.post("/v1/events", "", "Content-Type", "application/cloudevents+avro").isProblem(415);
  }

  private CloudEvent event(CloudEventBuilder builder, String id) {
    return builder
        .withId(id)
        .withType(name)
        .withSource(URI.create("https://shop.example/orders"))
        .withSubject("order-7")
        .withTime(OffsetDateTime.parse("2030-01-31T09:00:01+02:00"))
        .withExtension("partitionkey", "customer-7")
        .build();
  }

  private Http.Answer send(CloudEvent event, boolean structured) {
    List<String> headers = new ArrayList<>();
    AtomicReference<byte[]> body = new AtomicReference<>();
    HttpMessageWriter writer =
        HttpMessageFactory.createWriter(
            (header, value) -> headers.addAll(List.of(header, value)), body::set);
    if (structured) {
      writer.writeStructured(event, new JsonFormat());
    } else {
      writer.writeBinary(event);
    }
    return http.send(
        "POST",
        "/v1/events",
        Objects.requireNonNullElse(body.get(), new byte[0]),
        headers.toArray(String[]::new));
  }

  @Test
  void unquotesThenPercentDecodesBinaryModeHeaders() {
    String id =
        http.post(
                "/v1/events",
                "{}",
                "ce-specversion",
                "\"1.0\"",
                "CE-Type",
                "\"" + name + "\"",
                "ce-source",
                "\"/shop\"",
                "ce-id",
                "\"1\"",
                "ce-subject",
                "\"a \\\"b\\\" \\\\ \\c %E2%82%AC %2522\"",
                "ce-encoded",
                "%22a%22",
                "ce-partial",
                "a \"b c\" d",
                "ce-unbalanced",
                "5\" \\disk")
            .is(202)
            .text("/id");
    Http.Answer stored = http.get("/v1/messages/" + id);
    assertThat(stored.text("/topic")).isEqualTo(name);
    assertThat(stored.text("/headers/ce-subject")).isEqualTo("a \"b\" \\ c € %22");
    assertThat(stored.text("/headers/ce-encoded")).isEqualTo("\"a\"");
    assertThat(stored.text("/headers/ce-partial")).isEqualTo("a \"b c\" d");
    assertThat(stored.text("/headers/ce-unbalanced")).isEqualTo("5\" \\disk");
  }
}
