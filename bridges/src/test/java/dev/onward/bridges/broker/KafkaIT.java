package dev.onward.bridges.broker;

import static dev.onward.bridges.TestNode.patiently;
import static dev.onward.fixtures.brokers.BrokerServer.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.bridges.SourceStatus.State;
import dev.onward.bridges.TestNode;
import dev.onward.fixtures.brokers.KafkaServer;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaIT extends UrlBridgeSuite<KafkaServer> {
  KafkaIT() {
    super(new KafkaServer(true));
  }

  /** Offsets are saved in the commit that stores their records. */
  @Override
  boolean expectsRedelivery() {
    return false;
  }

  @Test
  void aTopicThatIsMadeAgainIsNotTakenForDuplicates() throws Exception {
    assertThatAChannelMadeAgainIsReadAgain(() -> broker.delete(channel));
  }

  @Test
  void aQuietPartitionsOffsetIsCommittedAgainSoThatItDoesNotExpire() throws Exception {
    send(plain("one"), plain("two"));
    TopicPartition partition = new TopicPartition(channel, 0);
    try (Admin admin = broker.admin()) {
      admin
          .alterConsumerGroupOffsets(channel, Map.of(partition, new OffsetAndMetadata(2, "old")))
          .all()
          .get();
      node.sources.put("from", with(definition(), "group", channel));
      OffsetAndMetadata again =
          patiently()
              .until(
                  () ->
                      admin
                          .listConsumerGroupOffsets(channel)
                          .partitionsToOffsetAndMetadata()
                          .get()
                          .get(partition),
                  offset -> !offset.metadata().equals("old"));
      assertThat(again.offset()).isEqualTo(2);
    }
    assertThat(node.arrived).isEmpty();
  }

  @Test
  void twoStoresShareATopicInKeyOrderWhileOneStopsAndRestarts() throws Exception {
    channel += "wide";
    broker.create(channel, 4);
    node.sendTo("kafka", broker.target(channel));
    List<Delivery> arrived = new ArrayList<>();
    try (TestNode first = store("first.db", 0, 1)) {
      try (TestNode second = store("second.db", 2, 3)) {
        node.onward.publish(numbered(0, 1_000));
        second.awaitArrivals(50);
        arrived.addAll(stop(second));
      }
      node.onward.publish(numbered(1_000, 2_000));
      node.awaitSent();
      // Everything is sent again, as after a lost confirm.
      node.onward.subscriptions().replay("send", Instant.EPOCH, null, false);
      patiently().until(() -> first.arrived.stream().anyMatch(it -> it.text().matches("19..")));

      try (TestNode second = store("second.db", 2, 3)) {
        patiently().until(() -> taken(first) + taken(second) >= 2_000);
        patiently()
            .until(() -> arrived.size() + first.arrived.size() + second.arrived.size() >= 2_000);
        assertThat(second.arrived).isNotEmpty();
        assertThat(first.arrived)
            .extracting(Delivery::key)
            .doesNotContainAnyElementsOf(second.arrived.stream().map(Delivery::key).toList());
        arrived.addAll(stop(first));
        arrived.addAll(stop(second));
      }
    }
    assertInKeyOrder(arrived, 2_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SCRAM-SHA-256", "SCRAM-SHA-512"})
  void signsInWithScramAndReportsAWrongPassword(String mechanism) throws Exception {
    String user = "only," + mechanism;
    String password = "a \"quoted\" \\ pass;word=\u20ac";
    broker.addUser(mechanism, user, password);
    Map<String, Object> scram = Map.of("sasl", mechanism, "username", user, "password", password);
    Map<String, Object> target = secure(broker.target(channel));
    Map<String, Object> source = secure(definition());
    target.putAll(scram);
    source.putAll(scram);
    node.sendTo("kafka", with(target, "password", "not-the-one"));
    node.sources.put("wrong", with(source, "password", "not-the-one"));
    Published message = node.onward.publish(Message.to("out.a").text("private"));
    assertThat(
            List.of(
                node.awaitAttempt(message).detail(),
                node.awaitSource("wrong", State.FAILING).error()))
        .allSatisfy(error ->
            assertThat(error)
                .contains("invalid credentials", mechanism)
                .doesNotContain("not-the-one"));

    node.sendTo("kafka", target);
    node.sources.put("from", source);

    assertThat(node.awaitTexts(1)).containsExactly("private");
  }

  @Test
  void recordsDeletedBeforeTheyAreReadAreReported() throws Exception {
    send(plain("read"));
    read();
    node.awaitArrivals(1);
    node.close();
    send(plain("deleted"), plain("deleted"), plain("kept"));
    try (Admin admin = broker.admin()) {
      admin
          .deleteRecords(Map.of(new TopicPartition(channel, 0), RecordsToDelete.beforeOffset(3)))
          .all()
          .get();
    }

    node = start(builder());

    assertThat(node.awaitTexts(1)).containsExactly("kept");
    assertThat(node.awaitGap("from").path("description").asString())
        .contains("offsets 1 to 2", channel + "-0");
    restartNode();
    node.awaitSource("from", State.RUNNING);
    assertThat(node.getLastGap("from").path("count").asLong()).isEqualTo(1);
    assertThat(node.sources.problems()).singleElement().asString().contains("offsets 1 to 2");
  }

  @Test
  void sourceResumesFromTheStoreAfterKafkaExpiresTheGroup() throws Exception {
    send(plain("one"), plain("two"));
    read();
    node.awaitArrivals(2);
    node.close();
    try (Admin admin = broker.admin()) {
      admin.deleteConsumerGroups(List.of(channel)).all().get();
    }
    send(plain("three"));

    node = start(builder());

    assertThat(node.awaitTexts(1)).containsExactly("three");
    assertThat(node.sources.get("from").orElseThrow().duplicates()).isZero();
  }

  @Test
  void storeRestoredFromABackupReadsTheRecordsThatItLost() throws Exception {
    send(plain("one"));
    read();
    node.awaitArrivals(1);
    node.close();
    Files.copy(folder.resolve("onward.db"), folder.resolve("backup.db"));
    send(plain("two"));
    node = start(builder());
    node.awaitArrivals(1);
    node.close();

    node = start(Onward.builder(folder.resolve("backup.db")));

    assertThat(node.awaitTexts(1)).containsExactly("two");
  }

  @Test
  void partitionThatMovesBackResumesAtTheOtherStoresOffset() throws Exception {
    for (String file : List.of("first.db", "second.db", "first.db")) {
      send(plain(file));
      try (TestNode store = store(file, 0)) {
        assertThat(store.awaitTexts(1)).containsExactly(file);
        patiently().until(() -> store.sources.get("orders").orElseThrow().stored() == 1);
      }
    }
  }

  @Test
  void tombstoneAndBinaryKeyAndHeadersCrossFromBrokerToBroker() throws Exception {
    ProducerRecord<byte[], byte[]> tombstone =
        new ProducerRecord<>(channel, new byte[] {0, -1, 7}, null);
    tombstone
        .headers()
        .add("binary", new byte[] {-1})
        .add("null", null)
        .add("twice", new byte[] {'a'})
        .add("twice", new byte[] {'b'});
    try (var producer =
        new KafkaProducer<>(
            broker.properties(), new ByteArraySerializer(), new ByteArraySerializer())) {
      producer.send(tombstone).get();
      producer.send(new ProducerRecord<>(channel, "key".getBytes(UTF_8), new byte[0])).get();
    }

    TopicPartition destination = new TopicPartition(forwardToNewChannel(), 0);

    List<ConsumerRecord<byte[], byte[]>> copies = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            broker.properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(destination));
      consumer.seek(destination, 0);
      patiently()
          .pollInSameThread()
          .until(() -> {
            consumer.poll(Duration.ofMillis(100)).forEach(copies::add);
            return copies.size() == 2;
          });
    }
    assertThat(copies.getFirst().value()).isNull();
    assertThat(copies.getFirst().key()).isEqualTo(tombstone.key());
    assertThat(copies.getFirst().headers().toArray())
        .containsSubsequence(tombstone.headers().toArray());
    assertThat(copies.getLast().value()).isEmpty();
  }

  @Test
  void refusedRecordIsNotAnOutageForTheOthersOfItsBatch() throws Exception {
    channel += "compacted";
    try (Admin admin = broker.admin()) {
      NewTopic compacted =
          new NewTopic(channel, 1, (short) 1).configs(Map.of("cleanup.policy", "compact"));
      admin.createTopics(List.of(compacted)).all().get();
    }
    node.sendTo("kafka", broker.target(channel));
    node.onward.publish(Message.to("out.a").key("connect"));
    node.awaitSent();
    List<Message> messages = new ArrayList<>(numbered(0, 40));
    messages.add(20, Message.to("out.a").text("no key"));

    List<Published> published = node.onward.publish(messages);

    node.awaitSent();
    assertThat(node.awaitParked(1))
        .singleElement()
        .matches(parked -> parked.message().text().equals("no key"));
    assertThat(published)
        .extracting(message -> node.awaitAttempt(message).outcome())
        .doesNotContain(Outcome.Kind.UNAVAILABLE);
  }

  private TestNode store(String file, Integer... partitions) {
    TestNode store = new TestNode(Onward.builder(folder.resolve(file)));
    store.sources.put("orders", with(definition(), "partitions", List.of(partitions)));
    return store;
  }

  private static long taken(TestNode store) {
    return store.sources.get("orders").orElseThrow().duplicates();
  }

  private static Collection<Delivery> stop(TestNode store) {
    store.close();
    return store.arrived;
  }
}
