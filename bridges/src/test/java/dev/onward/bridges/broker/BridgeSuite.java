package dev.onward.bridges.broker;

import static dev.onward.bridges.TestNode.patiently;
import static dev.onward.fixtures.brokers.BrokerServer.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Published;
import dev.onward.Subscription;
import dev.onward.bridges.Bridges;
import dev.onward.bridges.SourceStatus.State;
import dev.onward.bridges.TestNode;
import dev.onward.fixtures.Programs;
import dev.onward.fixtures.brokers.BrokerServer;
import dev.onward.fixtures.brokers.BrokerServer.Plain;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** What every bridge does, in both directions, against its real server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class BridgeSuite<B extends BrokerServer> {
  private static final String TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

  B broker;
  Path folder;
  TestNode node;
  String channel;
  private int channels;
  private boolean started;

  BridgeSuite(B broker) {
    this.broker = broker;
  }

  /** Closes the broker, and runs the following tests on another. */
  void replaceBroker(B replacement) throws Exception {
    broker.close();
    broker = replacement;
    started = false;
  }

  TestNode start(OnwardBuilder builder) {
    return new TestNode(builder);
  }

  /** A header name that the broker takes and Onward does not. */
  String badHeaderName() {
    return "a(b)";
  }

  /** Whether a batch that was stored and not acknowledged is read again. */
  boolean expectsRedelivery() {
    return true;
  }

  List<String> dyingNodeArguments() {
    return List.of();
  }

  @BeforeEach
  void startNode(@TempDir Path temporary, TestInfo test) throws Exception {
    folder = temporary;
    channel = "channel" + ++channels;
    // The first test starts the broker by itself, which saves stopping it.
    if (!test.getTestMethod().orElseThrow().isAnnotationPresent(Order.class)) {
      startBroker();
    }
    node = start(builder());
  }

  @AfterEach
  void closeNode() {
    node.close();
  }

  @AfterAll
  void closeBroker() throws Exception {
    broker.close();
  }

  @Test
  @Order(1)
  void nothingIsLostOrReorderedWhenTheBrokerIsDownAtStartAndRestartsUnderLoad() throws Exception {
    node.sendTo(broker.type(), broker.target(channel));
    read();
    Published first = node.onward.publish(numbered(0, 600)).get(0);
    assertThat(node.awaitSource("from", State.FAILING).error()).isNotBlank();
    assertThat(node.awaitAttempt(first).outcome()).isEqualTo(Outcome.Kind.UNAVAILABLE);

    startBroker();
    node.awaitArrivals(600);
    node.onward.publish(numbered(600, 3_000));
    node.awaitArrivals(700);
    broker.stop();
    node.onward.publish(numbered(3_000, 3_200));
    broker.start();

    node.awaitSent();
    assertInKeyOrder(node.awaitArrivals(3_200), 3_200);
    assertThat(node.onward.parked().count(ParkedFilter.ALL)).isZero();
    assertThat(node.getLastGap("from").path("description").asString("")).isEmpty();
  }

  @Test
  void bytesHeadersKeyContentTypeAndTraceMakeTheRoundTrip() throws Exception {
    byte[] bytes = new byte[70_000];
    new Random(1).nextBytes(bytes);
    Map<String, String> headers =
        Map.of(
            "traceparent", TRACE,
            "x-request.id", "plain",
            "price", "Euro € 100% \uD83D\uDE00",
            "lines", " one\r\ntwo\u0000\177 ",
            "empty", "",
            "1st$", "odd name",
            "Content-Type", "the user's own",
            "Nats-Rollup", "all",
            "BCC", "not a routing key");
    node.sendTo(broker.type(), broker.target(channel));
    read();

    Message full = Message.to("out.a").bytes(bytes).headers(headers).contentType("image/png");
    node.onward.publish(full.key(" kund:å/7 "));
    Delivery arrived = node.awaitArrivals(1).get(0);
    node.onward.publish(Message.to("out.a"));
    Delivery bare = node.awaitArrivals(2).get(1);

    assertThat(arrived.body()).isEqualTo(bytes);
    assertThat(arrived.headers()).isEqualTo(headers);
    assertThat(arrived.key()).contains(" kund:å/7 ");
    assertThat(arrived.contentType()).contains("image/png");
    assertThat(bare.body()).isEmpty();
    assertThat(bare.headers()).isEmpty();
    assertThat(bare.key()).isEmpty();
    assertThat(bare.contentType()).isEmpty();
  }

  @Test
  void aPlainClientReadsWhatOnwardSends() throws Exception {
    node.sendTo(broker.type(), broker.target(channel));
    Published sent =
        node.onward.publish(
            Message.to("out.a").key("k7").header("traceparent", TRACE).json(List.of(1)));

    Plain received = receive(1).get(0);

    assertThat(received.body()).asString(UTF_8).isEqualTo("[1]");
    assertThat(received.headers())
        .contains(
            entry("traceparent", TRACE),
            entry("onward-key", "k7"),
            entry("onward-topic", "out.a"),
            entry("content-type", "application/json"),
            entry("idempotency-key", sent.id()));
  }

  @Test
  void whatIsStoredIsAcknowledgedAndTheRestIsLeft() throws Exception {
    send(plain("one", "Region", "eu"), plain("two"));
    read();
    assertThat(node.awaitTexts(2)).containsExactlyInAnyOrder("one", "two");
    assertThat(node.arrived).extracting(Delivery::headers).contains(Map.of("Region", "eu"));
    node.sources.close();

    send(plain("three"));

    assertThat(receive(1).get(0).body()).asString(UTF_8).isEqualTo("three");
  }

  @Test
  void aKillBetweenStoringAndAcknowledgingLosesAndRepeatsNothing() throws Exception {
    int count = 300;
    try (BrokerServer.Client client = broker.client(channel)) {
      client.send(
          count, 64, n -> plain("" + n, "idempotency-key", "m" + n, "onward-key", "k" + n % 3));
    }
    node.close();

    assertThat(runDyingNode()).isEqualTo(DyingNode.STATUS);
    node = start(builder());
    send(plain("" + count, "onward-key", "k0"));

    assertInKeyOrder(node.awaitArrivals(count + 1), count + 1);
    patiently()
        .until(
            () -> (node.sources.get("from").orElseThrow().duplicates() > 0) == expectsRedelivery());
  }

  @Test
  void whileTheStoreTakesNothingTheBrokerKeepsItAll() throws Exception {
    int count = 4_000;
    read();
    node.awaitSource("from", State.RUNNING);

    try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + folder + "/onward.db");
        Statement lock = other.createStatement();
        BrokerServer.Client client = broker.client(channel)) {
      lock.execute("PRAGMA busy_timeout = 60000");
      lock.execute("BEGIN IMMEDIATE");
      client.send(count, 500, n -> plain("" + n, "onward-key", "k" + n % 500));
      assertThat(node.sources.get("from").orElseThrow().stored()).isZero();
    }

    assertInKeyOrder(node.awaitArrivals(count), count);
  }

  @Test
  void poisonIsParkedWholeAndTheRestFlows() throws Exception {
    node.close();
    node = start(builder().maxBody(1_000));
    send(
        plain("first", "idempotency-key", "same"),
        plain("x".repeat(1_001)),
        plain("bad name", badHeaderName(), "value"),
        plain("first", "idempotency-key", "same"),
        plain("another body", "idempotency-key", "same"),
        plain("and a third", "idempotency-key", "same"),
        plain("last"));

    read();

    assertThat(node.awaitTexts(2)).containsExactlyInAnyOrder("first", "last");
    assertThat(node.awaitParked(4))
        .allMatch(parked -> parked.reason() == Parked.Reason.INVALID)
        .extracting(parked -> parked.message().text())
        .containsExactlyInAnyOrder("x".repeat(1_001), "bad name", "another body", "and a third");
    node.sources.close();
    send(plain("after"));
    assertThat(receive(1).get(0).body()).asString(UTF_8).isEqualTo("after");
  }

  @Test
  void anUnroutablePublishIsNotDoneUntilItHasSomewhereToGo() throws Exception {
    channel += "late";
    node.sendTo(broker.type(), broker.target(channel));

    Attempt attempt = node.awaitAttempt(node.onward.publish(Message.to("out.a").text("kept")));
    assertThat(attempt.outcome()).isIn(Outcome.Kind.RETRY, Outcome.Kind.UNAVAILABLE);
    assertThat(attempt.detail()).contains(channel);

    broker.create(channel);
    assertThat(receive(1).get(0).body()).asString(UTF_8).isEqualTo("kept");
    node.awaitSent();
  }

  @Test
  void headerNamesKeepTheirCaseFromBrokerToBroker() throws Exception {
    send(plain("order", "__TypeId__", "com.example.Order", "Content-Encoding", "identity"));

    channel = forwardToNewChannel();

    assertThat(node.awaitArrivals(1).getFirst().headers())
        .containsEntry("content-encoding", "identity");
    assertThat(receive(1).getFirst().headers()).containsEntry("__TypeId__", "com.example.Order");
  }

  /** Starts a source on the channel and a target on a new one, whose name it returns. */
  String forwardToNewChannel() throws Exception {
    String destination = channel + "copy";
    broker.create(destination);
    node.onward
        .subscriptions()
        .put(
            Subscription.named("forward")
                .topics("in.>")
                .concurrency(1)
                .target(Bridges.target(broker.type(), broker.target(destination))));
    read();
    return destination;
  }

  void restartNode() {
    node.close();
    node = start(builder());
  }

  OnwardBuilder builder() {
    return Onward.builder(folder.resolve("onward.db"));
  }

  /** Starts a source on the channel. */
  void read() {
    node.sources.put("from", definition());
  }

  Map<String, Object> definition() {
    return with(broker.source(channel), "topic", "in.a");
  }

  void send(Plain... messages) throws Exception {
    try (BrokerServer.Client client = broker.client(channel)) {
      client.send(messages.length, 1, n -> messages[n]);
    }
  }

  List<Plain> receive(int count) throws Exception {
    List<Plain> received = new ArrayList<>();
    try (BrokerServer.Client client = broker.client(channel)) {
      client.receive(count, received::add);
    }
    return received;
  }

  /** The broker's numbers start again, and the very same messages come with them. */
  void assertThatAChannelMadeAgainIsReadAgain(AutoCloseable delete) throws Exception {
    send(plain("one"), plain("two"));
    read();
    node.awaitArrivals(2);

    delete.close();
    patiently().ignoreExceptions().untilAsserted(() -> broker.create(channel));
    send(plain("one"), plain("two"), plain("three"));

    assertThat(node.awaitTexts(5)).containsExactlyInAnyOrder("one", "two", "one", "two", "three");
    assertThat(node.awaitGap("from").path("description").asString()).contains(channel, "deleted");
  }

  static Plain plain(String body, String... namesAndValues) {
    Map<String, String> headers = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      headers.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return new Plain(body.getBytes(UTF_8), headers);
  }

  static List<Message> numbered(int from, int until) {
    return IntStream.range(from, until)
        .mapToObj(n -> Message.to("out.a").key("k" + n % 50).text("" + n))
        .toList();
  }

  /** Each number below the count came once, and each key's in rising order. */
  static void assertInKeyOrder(List<Delivery> arrived, int count) {
    Map<String, List<Integer>> byKey = new HashMap<>();
    for (Delivery delivery : arrived) {
      byKey
          .computeIfAbsent(delivery.key().orElseThrow(), key -> new ArrayList<>())
          .add(Integer.valueOf(delivery.text()));
    }
    assertThat(byKey.values().stream().flatMap(List::stream).sorted().toList())
        .isEqualTo(IntStream.range(0, count).boxed().toList());
    assertThat(byKey.values()).allSatisfy(numbers -> assertThat(numbers).isSorted());
  }

  private void startBroker() throws Exception {
    if (!started) {
      started = true;
      broker.start();
    }
    broker.create(channel);
  }

  private int runDyingNode() throws Exception {
    List<String> command =
        new ArrayList<>(
            Programs.buildJavaCommand(
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + folder,
                DyingNode.class.getName(),
                folder.resolve("onward.db").toString(),
                JsonMapper.shared().writeValueAsString(definition())));
    command.addAll(dyingNodeArguments());
    ProcessBuilder process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    process.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return process.start().waitFor();
  }
}
