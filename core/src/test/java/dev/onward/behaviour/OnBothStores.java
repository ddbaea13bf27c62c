package dev.onward.behaviour;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.Delivery;
import dev.onward.Handler;
import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.MessageStatus.DeliveryStatus;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An empty store of each kind, and nodes that run when told to, on a clock that the test sets. */
@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
@Timeout(120)
abstract class OnBothStores {
  static final Instant START = Instant.parse("2030-10-27T00:30:00Z");
  static final Duration PATIENCE = ofSeconds(60);

  @Parameter TestDatabase.Kind kind;
  TestDatabase database;
  volatile Instant now = START;

  /** The node that the helpers below act on: the one that started last. */
  Onward onward;

  /** Every attempt that a recording subscription saw, in order. */
  final List<Call> calls = new CopyOnWriteArrayList<>();

  private final List<Onward> nodes = new ArrayList<>();
  private final List<ManualOnward> stepped = new ArrayList<>();

  record Call(Delivery delivery, Duration at) {}

  @BeforeEach
  void createStore() {
    database = new TestDatabase(kind);
  }

  @AfterEach
  void dropStore() {
    nodes.forEach(Onward::close);
    database.close();
  }

  OnwardBuilder builder(Subscription... subscriptions) {
    OnwardBuilder builder = Onward.builder(database.dataSource());
    Stream.of(subscriptions).forEach(builder::subscribe);
    return builder;
  }

  ManualOnward start(Subscription... subscriptions) {
    return start(builder(subscriptions));
  }

  ManualOnward start(OnwardBuilder builder) {
    ManualOnward node = builder.clock(() -> now).startManual();
    stepped.add(node);
    nodes.add(node);
    onward = node;
    return node;
  }

  /** Starts a node with its own threads, on the real clock. */
  Onward startThreads(OnwardBuilder builder) {
    onward = builder.start();
    nodes.add(onward);
    return onward;
  }

  void stop() {
    stepped.remove(onward);
    onward.close();
  }

  void crash() {
    stepped.remove(onward);
    ((ManualOnward) onward).halt();
  }

  /** Steps every node until none has anything to do at the present time. */
  void drain() {
    for (int steps = 0, idle = 0; idle < 2; steps++) {
      assertThat(steps).as("steps without coming to rest").isLessThan(20_000);
      idle = stepped.stream().filter(ManualOnward::step).toList().isEmpty() ? idle + 1 : 0;
    }
  }

  /** Lets time pass, stopping wherever something is due. */
  void pass(Duration time) {
    Instant end = now.plus(time);
    for (drain(); now.isBefore(end); drain()) {
      Instant soonest = now.plusMillis(1);
      now =
          stepped.stream()
              .flatMap(node -> node.nextDue().stream())
              .filter(end::isAfter)
              .map(due -> due.isBefore(soonest) ? soonest : due)
              .min(Comparator.naturalOrder())
              .orElse(end);
    }
  }

  static void eventually(BooleanSupplier condition) {
    await().pollInterval(ofMillis(5)).atMost(PATIENCE).until(condition::getAsBoolean);
  }

  /** Takes {@code order.>}, and records each attempt before it decides. */
  Subscription deciding(String name, Handler.Decider<String> decider) {
    return Subscription.named(name)
        .topics("order.>")
        .decide(
            String.class,
            (body, delivery) -> {
              calls.add(new Call(delivery, Duration.between(START, now)));
              return decider.decide(body, delivery);
            });
  }

  Subscription billing(Handler.Decider<String> decider) {
    return deciding("billing", decider);
  }

  Subscription billing() {
    return accepting("billing");
  }

  Subscription accepting(String name) {
    return deciding(name, (body, delivery) -> Outcome.done());
  }

  static Message order(String body) {
    return Message.to("order.placed").text(body);
  }

  static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }

  static List<Message> orders(int count) {
    return numbers(count).stream().map(OnBothStores::order).toList();
  }

  static JsonNode json(String text) {
    return JsonMapper.shared().readTree(text);
  }

  String publish(Message message) {
    return onward.publish(message).id();
  }

  List<Delivery> seenBy(String subscription) {
    return calls.stream()
        .map(Call::delivery)
        .filter(delivery -> delivery.subscription().equals(subscription))
        .toList();
  }

  List<String> bodies(String subscription) {
    return seenBy(subscription).stream().map(Delivery::text).toList();
  }

  List<String> bodies() {
    return bodies("billing");
  }

  /** When each attempt was made, in whole seconds from the start. */
  List<Long> seconds() {
    return calls.stream().map(call -> call.at().toSeconds()).toList();
  }

  SubscriptionStatus status() {
    return onward.subscriptions().get("billing").orElseThrow();
  }

  DeliveryStatus delivery(String messageId) {
    return onward.messages().status(messageId).orElseThrow().deliveries().stream()
        .filter(delivery -> delivery.subscription().equals("billing"))
        .findFirst()
        .orElseThrow();
  }

  State state(String messageId) {
    return delivery(messageId).state();
  }

  List<Parked> parked() {
    return onward.parked().search(ParkedFilter.ALL, 1_000, null).items();
  }
}
