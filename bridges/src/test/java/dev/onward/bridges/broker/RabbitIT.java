package dev.onward.bridges.broker;

import static dev.onward.bridges.TestNode.patiently;
import static dev.onward.fixtures.brokers.BrokerServer.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.bridges.SourceStatus.State;
import dev.onward.fixtures.brokers.RabbitServer;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@MethodSource("dev.onward.fixtures.brokers.RabbitServer$Installation#findAll")
class RabbitIT extends UrlBridgeSuite<RabbitServer> {
  @Parameter RabbitServer.Installation installation;

  RabbitIT() {
    super(new RabbitServer());
  }

  @BeforeParameterizedClassInvocation
  void selectInstallation() throws Exception {
    replaceBroker(new RabbitServer(installation));
  }

  @Test
  void anExchangeRoutesByTopicIntoAQueueThatTheSourceBinds() {
    Map<String, Object> exchange = Map.of("url", broker.url(), "exchange", "amq.topic");
    node.sendTo("amqp", with(exchange, "routingKey", "in.{topic}"));
    node.sources.put("bound", with(with(exchange, "type", "amqp"), "routingKey", "in.#"));

    node.onward.publish(Message.to("out.order.placed").text("routed"));

    assertThat(node.awaitArrivals(1).get(0).topic()).isEqualTo("in.out.order.placed");
  }

  @Test
  void aPublishThatTheClientRefusesDoesNotShiftTheConfirmsOfOthers() {
    Map<String, Object> exchange = Map.of("url", broker.url(), "exchange", "");
    node.sendTo("amqp", with(exchange, "routingKey", "{key}"));
    read();

    node.onward.publish(Message.to("out.a").key("%".repeat(100)).text("too long once encoded"));
    assertThat(node.awaitParked(1).get(0).error()).contains("routing key");
    node.onward.publish(Message.to("out.a").key(channel).text("next"));

    assertThat(node.awaitTexts(1)).containsExactly("next");
    node.awaitSent();
  }

  @Test
  void undecodableHeaderTableIsParkedAndOtherMessagesAreStoredOnce() throws Exception {
    Map<String, Object> headers = Map.of("leaf", 1);
    for (int depth = 0; depth < 33; depth++) {
      headers = Map.of("nested", headers);
    }
    var undecodable =
        new AMQP.BasicProperties.Builder().contentType("text/csv").headers(headers).type("deep");
    try (Connection connection = broker.connect()) {
      Channel publisher = createConfirmChannel(connection);
      for (int index = 0; index <= 40; index++) {
        publisher.basicPublish(
            "", channel, index == 20 ? undecodable.build() : null, ("" + index).getBytes(UTF_8));
      }
      publisher.waitForConfirmsOrDie();
    }

    read();

    Parked parked = node.awaitParked(1).getFirst();
    assertThat(parked.error()).contains("nested more than 32 levels");
    assertThat(parked.message().text()).isEqualTo("20");
    assertThat(parked.message().contentType()).contains("text/csv");
    assertThat(parked.message().headers()).containsEntry("amqp-type", "deep");
    assertThat(node.awaitTexts(40))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(0, 40)
                .filter(index -> index != 20)
                .mapToObj(String::valueOf)
                .toList());
  }

  @Test
  void headerFrameThatTheBrokerEnlargedPastFrameMaxIsParked() throws Exception {
    try (Connection connection = broker.connect()) {
      Channel publisher = createConfirmChannel(connection);
      Map<String, Object> expiring =
          Map.of(
              "x-message-ttl",
              0,
              "x-dead-letter-exchange",
              "",
              "x-dead-letter-routing-key",
              channel);
      publisher.queueDeclare(channel + "expiring", true, false, false, expiring);
      // Dead-lettering adds the header x-death.
      Map<String, Object> headers = Map.of("padding", "x".repeat(connection.getFrameMax() - 100));
      publisher.basicPublish(
          "",
          channel + "expiring",
          new AMQP.BasicProperties.Builder().headers(headers).build(),
          "large".getBytes(UTF_8));
      publisher.waitForConfirmsOrDie();
    }

    read();

    assertThat(node.awaitParked(1).getFirst().message().text()).isEqualTo("large");
    send(plain("next"));
    assertThat(node.awaitTexts(1)).containsExactly("next");
  }

  @Test
  void declaredQueueKeepsAMessageThroughMoreThan20Redeliveries() throws Exception {
    node.sources.put(channel, createBoundDefinition(channel));
    node.awaitSource(channel, State.RUNNING);
    node.sources.close();
    try (Connection connection = broker.connect()) {
      publishToTopicExchange(channel);
      for (int deliveryCount = 0; deliveryCount < 25; deliveryCount++) {
        try (Channel consumer = connection.createChannel()) {
          patiently().until(() -> consumer.basicGet("onward-" + channel, false), Objects::nonNull);
        }
      }
    }

    restartNode();

    assertThat(node.awaitTexts(1)).containsExactly(channel);
  }

  @Test
  void queueDeclaredWithoutDeliveryLimitIsReadAndItsDeletionIsReported() throws Exception {
    broker.create("onward-" + channel);
    node.sources.put(channel, createBoundDefinition(channel));
    node.awaitSource(channel, State.RUNNING);

    try (Connection connection = broker.connect()) {
      connection.createChannel().queueDelete("onward-" + channel);
    }

    assertThat(node.awaitGap(channel).path("description").asString()).contains("was deleted");
    patiently().until(() -> publishToTopicExchange(channel));
    assertThat(node.awaitTexts(1)).containsExactly(channel);
  }

  @Test
  void streamIsRefused() throws Exception {
    channel += "stream";
    try (Connection connection = broker.connect()) {
      connection
          .createChannel()
          .queueDeclare(channel, true, false, false, Map.of("x-queue-type", "stream"));
    }

    read();

    patiently()
        .untilAsserted(
            () -> assertThat(node.sources.problems().toString()).contains("is a stream"));
  }

  /** With a delivery limit of 0, the check for a stream would lose the message by receiving it. */
  @ParameterizedTest
  @ValueSource(strings = {"classic", "quorum"})
  void otherQueueTypesAreReadWithOneDelivery(String type) throws Exception {
    channel += type;
    Map<String, Object> arguments =
        type.equals("quorum") ? Map.of("x-queue-type", type, "x-delivery-limit", 0) : Map.of();
    try (Connection connection = broker.connect()) {
      connection.createChannel().queueDeclare(channel, true, false, false, arguments);
    }
    send(plain("one"));

    read();

    assertThat(node.awaitTexts(1)).containsExactly("one");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bindingIsRemovedWhenTheSourceChangesOrIsDeleted(boolean declaredQueue) throws Exception {
    Map<String, Object> definition = createBoundDefinition(channel + ".old");
    if (!declaredQueue) {
      definition.put("queue", channel);
    }
    node.sources.put(channel, definition);
    node.awaitSource(channel, State.RUNNING);
    assertThat(publishToTopicExchange(channel + ".old")).isTrue();

    node.sources.put(channel, with(definition, "routingKey", channel + ".new"));
    patiently().until(() -> !publishToTopicExchange(channel + ".old"));
    assertThat(publishToTopicExchange(channel + ".new")).isTrue();

    node.sources.delete(channel);
    patiently().until(() -> !publishToTopicExchange(channel + ".new"));
  }

  @Test
  void usersOwnBindingSurvivesDeletionOfTheSource() throws Exception {
    try (Connection connection = broker.connect()) {
      connection.createChannel().queueBind(channel, "amq.topic", channel);
    }
    node.sources.put("from", with(createBoundDefinition(channel), "queue", channel));
    node.awaitSource("from", State.RUNNING);

    node.sources.delete("from");

    patiently().until(() -> node.onward.registry("source-subscriptions").all().isEmpty());
    assertThat(publishToTopicExchange(channel)).isTrue();
  }

  @Test
  void propertiesAndTypedHeadersCrossFromBrokerToBroker() throws Exception {
    Map<String, Object> headers =
        Map.of(
            "retryCount",
            3,
            "digest",
            new byte[] {-1, 0},
            "route",
            Map.of("hops", List.of(1L, true)));
    AMQP.BasicProperties sent =
        new AMQP.BasicProperties.Builder()
            .deliveryMode(2)
            .contentType("application/json")
            .contentEncoding("gzip")
            .messageId("order-7")
            .correlationId("request-7")
            .replyTo("replies")
            .type("order.placed")
            .appId("shop")
            .priority(5)
            .expiration("600000")
            .timestamp(Date.from(Instant.parse("2024-03-31T02:30:00Z")))
            .headers(headers)
            .build();
    try (Connection connection = broker.connect()) {
      Channel client = createConfirmChannel(connection);
      client.basicPublish("", channel, sent, new byte[] {1});

      String destination = forwardToNewChannel();

      GetResponse copy =
          patiently().until(() -> client.basicGet(destination, true), Objects::nonNull);
      assertThat(copy.getProps().builder().headers(null).build())
          .isEqualTo(sent.builder().headers(null).build());
      assertThat(copy.getProps().getHeaders()).containsAllEntriesOf(headers);
    }
    assertThat(node.awaitArrivals(1).getFirst().headers())
        .containsEntry("Content-Encoding", "gzip")
        .containsEntry("route", "{\"hops\":[1,true]}");
  }

  @Test
  void propertyValuesThatTheBrokerRefusesStayHeaders() {
    Map<String, String> headers =
        Map.of(
            "amqp-expiration", "soon",
            "amqp-priority", "256",
            "x-death", "not a list",
            "amqp-reply-to", "amq.rabbitmq.reply-to",
            "amqp-user-id", "another-user",
            "amqp-type", "x".repeat(256),
            "amqp-typed-headers", "AAAA");
    node.sendTo("amqp", broker.target(channel));
    read();

    node.onward.publish(Message.to("out.a").headers(headers));

    assertThat(node.awaitArrivals(1).getFirst().headers()).isEqualTo(headers);
  }

  private Map<String, Object> createBoundDefinition(String routingKey) {
    return with(
        Map.of("type", "amqp", "url", broker.url(), "exchange", "amq.topic", "topic", "in.a"),
        "routingKey",
        routingKey);
  }

  /** Publishes the routing key as the body, and returns whether a queue took the message. */
  private boolean publishToTopicExchange(String routingKey) throws Exception {
    AtomicBoolean routed = new AtomicBoolean(true);
    try (Connection connection = broker.connect()) {
      Channel publisher = createConfirmChannel(connection);
      publisher.addReturnListener(_ -> routed.set(false));
      publisher.basicPublish("amq.topic", routingKey, true, null, routingKey.getBytes(UTF_8));
      publisher.waitForConfirmsOrDie();
    }
    return routed.get();
  }

  private static Channel createConfirmChannel(Connection connection) throws Exception {
    Channel created = connection.createChannel();
    created.confirmSelect();
    return created;
  }
}
