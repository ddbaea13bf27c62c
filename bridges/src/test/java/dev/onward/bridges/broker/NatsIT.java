package dev.onward.bridges.broker;

import static dev.onward.bridges.TestNode.patiently;
import static dev.onward.fixtures.brokers.BrokerServer.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Subscription;
import dev.onward.bridges.Bridges;
import dev.onward.bridges.SourceStatus.State;
import dev.onward.fixtures.brokers.NatsServer;
import io.nats.client.Connection;
import io.nats.client.JetStreamManagement;
import io.nats.client.PublishOptions;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StreamConfiguration;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class NatsIT extends UrlBridgeSuite<NatsServer> {
  NatsIT() {
    super(new NatsServer());
  }

  @Test
  void aStreamThatIsMadeAgainIsNotTakenForDuplicates() throws Exception {
    assertThatAChannelMadeAgainIsReadAgain(() -> broker.delete(channel));
  }

  @Test
  void twoSubscriptionsIntoOneStreamBothArrive() {
    node.sendTo("nats", broker.target(channel + ".first"));
    node.onward
        .subscriptions()
        .put(
            Subscription.named("second")
                .topics("out.>")
                .target(Bridges.target("nats", broker.target(channel + ".second"))));
    node.sources.put("from", with(definition(), "subject", channel + ".*"));

    node.onward.publish(Message.to("out.a").text("both"));

    assertThat(node.awaitArrivals(2))
        .extracting(delivery -> delivery.headers().get("remote-topic"))
        .containsExactlyInAnyOrder(channel + ".first", channel + ".second");
  }

  @Test
  void aSourceFindsItsStreamAndPublishesOnTheSubject() throws Exception {
    channel = "in";
    broker.create("in");
    node.sendTo("nats", broker.target("in.{topic}.{key}"));
    node.sources.put("from", with(broker.target("in.out.*.{key}"), "type", "nats"));

    node.onward.publish(Message.to("out.a").key("x.>"));

    Delivery arrived = node.awaitArrivals(1).get(0);
    assertThat(arrived.topic()).isEqualTo("in.out.a.x%2E%3E");
    assertThat(arrived.key()).contains("x.>");
  }

  /** Other languages' clients send such headers. The Java client stops reading at one. */
  @Test
  void aHeaderThatIsNotAsciiDoesNotBlockTheStream() throws Exception {
    String headers = "NATS/1.0\r\nprice: 5 €\r\n\r\n";
    int length = headers.getBytes(UTF_8).length;
    send(plain("before"));
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), broker.port())) {
      String frames =
          "CONNECT {\"headers\":true,\"verbose\":false}\r\nHPUB %s %s %s\r\n%seuro\r\n"
              .formatted(channel, length, length + 4, headers);
      socket.getOutputStream().write(frames.getBytes(UTF_8));
      send(plain("after"));
      read();

      assertThat(node.awaitTexts(3)).containsExactlyInAnyOrder("before", "euro", "after");
    }
    assertThat(node.arrived).extracting(Delivery::headers).contains(Map.of("price", "5 €"));
    send(plain("later"));
    assertThat(node.awaitTexts(4)).endsWith("later");
    node.sources.close();
    assertThat(broker.unacknowledged(channel)).isZero();
  }

  @Test
  void messageIdReusedAfterTheDuplicateWindowIsStoredAgain() throws Exception {
    try (Connection connection = broker.connect()) {
      connection
          .jetStreamManagement()
          .updateStream(
              StreamConfiguration.builder()
                  .name(channel)
                  .subjects(channel)
                  .duplicateWindow(Duration.ofMillis(100))
                  .build());
      PublishOptions sameId = PublishOptions.builder().messageId("daily").build();
      connection.jetStream().publish(channel, "report".getBytes(UTF_8), sameId);
      patiently()
          .until(() ->
              !connection
                  .jetStream()
                  .publish(channel, "report".getBytes(UTF_8), sameId)
                  .isDuplicate());
    }

    read();

    assertThat(node.awaitTexts(2)).containsExactly("report", "report");
  }

  @Test
  void replayWithinTheDuplicateWindowReachesTheStream() throws Exception {
    node.sendTo("nats", broker.target(channel));
    node.onward.publish(Message.to("out.a").text("order"));
    node.awaitSent();

    node.onward.subscriptions().replay("send", Instant.EPOCH, null, false);

    try (Connection connection = broker.connect()) {
      JetStreamManagement jetStream = connection.jetStreamManagement();
      patiently().until(() -> jetStream.getStreamInfo(channel).getStreamState().getMsgCount() == 2);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"headers_only": true} | headers_only
          {"max_deliver": 3} | max_deliver 3
          {"deliver_policy": "last"} | deliver_policy last
          {"deliver_policy": "last_per_subject"} | deliver_policy last_per_subject
          """)
  void unsupportedConsumerIsRefused(String json, String expectedError) throws Exception {
    try (Connection connection = broker.connect()) {
      connection
          .jetStreamManagement()
          .addOrUpdateConsumer(
              channel,
              ConsumerConfiguration.builder()
                  .json(json)
                  .durable(channel)
                  .filterSubject(channel)
                  .build());
    }

    read();

    assertThat(node.awaitSource("from", State.FAILING).error()).contains(expectedError);
  }

  @ParameterizedTest
  @EnumSource(names = {"New", "ByStartSequence", "ByStartTime"})
  void deliverPolicyIsHonouredAfterADisconnectBeforeTheFirstAck(DeliverPolicy policy)
      throws Exception {
    send(plain("excluded"), plain("excluded"));
    ConsumerConfiguration.Builder config =
        ConsumerConfiguration.builder()
            .durable(channel)
            .filterSubject(channel)
            .deliverPolicy(policy);
    switch (policy) {
      case ByStartSequence -> config.startSequence(3);
      case ByStartTime -> config.startTime(ZonedDateTime.now(ZoneOffset.UTC));
      default -> {}
    }
    try (Connection connection = broker.connect()) {
      connection.jetStreamManagement().addOrUpdateConsumer(channel, config.build());
      send(plain("unacknowledged"));
      assertThat(connection.getConsumerContext(channel, channel).next(Duration.ofMinutes(2)))
          .isNotNull();
    }
    send(plain("last"));

    read();

    patiently().until(() -> node.awaitTexts(2).contains("last"));
    assertThat(node.sources.get("from").orElseThrow().stored()).isEqualTo(2);
    assertThat(node.awaitTexts(2)).containsExactlyInAnyOrder("unacknowledged", "last");
  }

  @Test
  void messagesPurgedBeforeTheyAreReadAreReported() throws Exception {
    send(plain("read"));
    node.sources.put("from", with(definition(), "subject", null));
    node.awaitArrivals(1);
    node.close();
    send(plain("purged"), plain("purged"));
    try (Connection connection = broker.connect()) {
      connection.jetStreamManagement().purgeStream(channel);
    }
    send(plain("kept"));

    node = start(builder());

    assertThat(node.awaitTexts(1)).containsExactly("kept");
    assertThat(node.awaitGap("from").path("description").asString()).contains("sequences 2 to 3");
    assertThat(node.getLastGap("from").path("count").asLong()).isEqualTo(1);
  }

  @Test
  void deletingASourceDeletesItsConsumerOfAnInterestStream() throws Exception {
    channel += "interest";
    try (Connection connection = broker.connect()) {
      JetStreamManagement jetStream = connection.jetStreamManagement();
      jetStream.addStream(
          StreamConfiguration.builder()
              .name(channel)
              .subjects(channel)
              .retentionPolicy(RetentionPolicy.Interest)
              .build());
      node.sources.put("from", with(definition(), "consumer", null));
      node.awaitSource("from", State.RUNNING);
      assertThat(jetStream.getConsumerNames(channel)).containsExactly("onward-from");

      node.sources.delete("from");

      patiently().until(() -> jetStream.getConsumerNames(channel).isEmpty());
    }
  }
}
