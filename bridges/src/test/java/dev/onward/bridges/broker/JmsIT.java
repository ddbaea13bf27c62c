package dev.onward.bridges.broker;

import static dev.onward.bridges.TestNode.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Subscription;
import dev.onward.bridges.Bridges;
import dev.onward.bridges.SourceStatus;
import dev.onward.bridges.Sources;
import dev.onward.bridges.TestNode;
import dev.onward.bridges.jms.JmsSourceType;
import dev.onward.bridges.jms.JmsTargetType;
import dev.onward.fixtures.brokers.ArtemisServer;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.ObjectMessage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JmsIT extends BridgeSuite<ArtemisServer> {
  JmsIT() {
    super(new ArtemisServer());
  }

  @Override
  TestNode start(OnwardBuilder builder) {
    ConnectionFactory factory = broker.factory();
    return new TestNode(builder.targetType(new JmsTargetType(factory)), new JmsSourceType(factory));
  }

  @Override
  String badHeaderName() {
    return "naïve";
  }

  @Override
  List<String> dyingNodeArguments() {
    return List.of(broker.url());
  }

  @Test
  void textAndMapsAreReadAndAnObjectIsSetAsideUnopened() throws Exception {
    broker.create(channel + ".unreadable");
    try (JMSContext jms = broker.factory().createContext()) {
      jakarta.jms.Queue queue = jms.createQueue(channel);
      jms.createProducer()
          .send(queue, "text")
          .send(queue, jms.createObjectMessage(7))
          .send(queue, Map.of("b", true, "a", 1));

      read();

      assertThat(node.awaitTexts(2)).containsExactlyInAnyOrder("text", "{\"a\":1,\"b\":true}");
      assertThat(node.awaitParked(1).get(0).error()).contains(channel + ".unreadable");
      assertThat(jms.createConsumer(jms.createQueue(channel + ".unreadable")).receive(60_000))
          .isInstanceOf(ObjectMessage.class);
    }
  }

  @Test
  void aTopicKeepsTextForASourceThatIsAway() throws Exception {
    broker.createTopic("news");
    Map<String, String> definition = Map.of("type", "jms", "remoteTopic", "news", "topic", "in.a");
    node.sources.put("from", definition);
    node.awaitSource("from", SourceStatus.State.RUNNING);
    node.sources.close();
    node.sendTo("jms", Map.of("remoteTopic", "news", "format", "text"));
    node.onward.publish(Message.to("out.a").text("smörgås"));
    node.onward.publish(Message.to("out.a").bytes(new byte[] {-1}));
    assertThat(node.awaitParked(1).get(0).error()).contains("not UTF-8");
    node.awaitSent();

    node.close();
    node = start(builder());

    assertThat(node.awaitTexts(1)).containsExactly("smörgås");
  }

  @Test
  void anApplicationBridgesItsOwnFactory() throws Exception {
    broker.create("legacy.orders");
    broker.create("invoices");
    ConnectionFactory factory = broker.factory();
    Path file = folder.resolve("shop.db");

    Map<String, ?> legacy =
        Map.of("type", "jms", "queue", "legacy.orders", "topic", "order.placed");
    try (Onward onward =
            Onward.builder(file)
                .targetType(new JmsTargetType(factory))
                .subscribe(
                    Subscription.named("to-billing")
                        .topics("order.placed")
                        .orderedByKey()
                        .target(Bridges.target("jms", Map.of("queue", "invoices"))))
                .start();
        Sources sources =
            new Sources(onward, Map.of("legacy", legacy), new JmsSourceType(factory))) {
      sources.problems().forEach(System.err::println);
      channel = "legacy.orders";
      send(plain("order 7"));
      channel = "invoices";
      assertThat(receive(1).get(0).body()).asString(UTF_8).isEqualTo("order 7");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, -1})
  void objectMessageThatCannotBeMovedDoesNotAffectOtherMessages(int maxDeliveryAttempts)
      throws Exception {
    broker.create(channel + ".dead");
    broker.setDeadLetterQueue(channel, channel + ".dead", maxDeliveryAttempts);
    List<String> texts = IntStream.range(0, 40).mapToObj(String::valueOf).toList();
    try (JMSContext jms = broker.factory().createContext()) {
      jakarta.jms.Queue queue = jms.createQueue(channel);
      texts.subList(0, 20).forEach(text -> jms.createProducer().send(queue, text));
      jms.createProducer().send(queue, jms.createObjectMessage(7));
      texts.subList(20, 40).forEach(text -> jms.createProducer().send(queue, text));

      read();

      assertThat(node.awaitTexts(40)).containsExactlyInAnyOrderElementsOf(texts);
      assertThat(node.awaitParked(1))
          .singleElement()
          .matches(parked -> parked.error().contains("dead-letter policy"));
      assertThat(node.sources.get("from").orElseThrow().parked()).isEqualTo(1);
      if (maxDeliveryAttempts == 10) {
        assertThat(jms.createConsumer(jms.createQueue(channel + ".dead")).receive(60_000))
            .isInstanceOf(ObjectMessage.class);
      }
    }
  }

  @Test
  void deletingASourceRemovesItsDurableSubscription() throws Exception {
    broker.createTopic("prices");
    node.sources.put("prices", Map.of("type", "jms", "remoteTopic", "prices", "topic", "in.a"));
    node.awaitSource("prices", SourceStatus.State.RUNNING);
    assertThat(broker.listQueues("prices")).hasSize(1);

    node.sources.delete("prices");

    patiently().until(() -> broker.listQueues("prices").isEmpty());
  }

  @Test
  void headerFieldsAndTypedPropertiesCrossFromBrokerToBroker() throws Exception {
    try (JMSContext jms = broker.factory().createContext()) {
      jakarta.jms.Queue queue = jms.createQueue(channel);
      jms.createProducer()
          .setJMSCorrelationID("request-7")
          .setJMSType("order")
          .setJMSReplyTo(queue)
          .setPriority(7)
          .setProperty("_type", "com.example.Order")
          .setProperty("itemCount", 3)
          .setProperty("express", true)
          .send(queue, new byte[] {1});

      jakarta.jms.Message copy =
          jms.createConsumer(jms.createQueue(forwardToNewChannel())).receive(120_000);

      assertThat(copy.getJMSCorrelationID()).isEqualTo("request-7");
      assertThat(copy.getJMSType()).isEqualTo("order");
      assertThat(copy.getJMSReplyTo()).isEqualTo(queue);
      assertThat(copy.getJMSPriority()).isEqualTo(7);
      assertThat(copy.getObjectProperty("_type")).isEqualTo("com.example.Order");
      assertThat(copy.getObjectProperty("itemCount")).isEqualTo(3);
      assertThat(copy.getObjectProperty("express")).isEqualTo(true);
    }
  }
}
