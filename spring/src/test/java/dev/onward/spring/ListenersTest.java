package dev.onward.spring;

import static dev.onward.spring.Applications.drain;
import static dev.onward.spring.Applications.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.State;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.ResourceAccessException;

class ListenersTest {
  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE);
  private final Seen seen = new Seen(new ArrayList<>());
  private final ApplicationContextRunner application =
      Applications.manual(Applications.on(database)).withBean(Seen.class, () -> seen);

  record Seen(List<Object> values) {}

  record Order(String orderId) {}

  record Envelope<T>(T content) {}

  abstract static class Base<T> {
    private final Seen seen;

    Base(Seen seen) {
      this.seen = seen;
    }

    @OnwardListener(name = "inherited", topics = "envelope")
    void inherited(Envelope<T> envelope) {
      seen.values().add(envelope);
    }
  }

  @Lazy
  static class Inheriting extends Base<Order> {
    Inheriting(Seen seen) {
      super(seen);
    }
  }

  record Typed(Seen seen) {
    @OnwardListener(name = "one", topics = "${shop.topic}")
    void one(Delivery delivery, Order order) {
      seen.values().addAll(List.of(order, delivery.text()));
    }

    @OnwardListener(name = "array", topics = "array")
    void array(List<Order> orders) {
      seen.values().add(orders);
    }
  }

  @Test
  void bodiesAreReadIntoTheDeclaredTypeByTheApplicationsMapper() {
    application
        .withUserConfiguration(Typed.class, Inheriting.class)
        .withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
        .withPropertyValues(
            "shop.topic=order", "spring.jackson.property-naming-strategy=SNAKE_CASE")
        .run(context -> {
          Order order = new Order("7");
          publish(
              context,
              Message.to("order").json(order),
              Message.to("array").json(List.of(order)),
              Message.to("envelope").json(new Envelope<>(order)));
          assertThat(seen.values())
              .containsExactlyInAnyOrder(
                  order, "{\"order_id\":\"7\"}", List.of(order), new Envelope<>(order));
        });
  }

  record Batches(Seen seen) {
    @OnwardListener(name = "index", topics = "order.placed", batchSize = 100, batchWait = "50ms")
    void index(List<Order> orders) {
      seen.values().add(orders.size());
    }

    @OnwardListener(name = "check", topics = "order.placed", batchSize = 100)
    List<Outcome> check(List<Order> orders, List<Delivery> deliveries) {
      return orders.stream()
          .map(order -> order.orderId().equals("3") ? Outcome.park("unlucky") : Outcome.done())
          .toList();
    }
  }

  @Test
  void aBatchArrivesInOneCallAndMayHaveAnOutcomeForEach() {
    application
        .withUserConfiguration(Batches.class)
        .run(context -> {
          publish(
              context,
              IntStream.range(0, 100)
                  .mapToObj(i -> Message.to("order.placed").json(new Order("" + i)))
                  .toArray(Message[]::new));
          assertThat(seen.values()).containsExactly(100);
          assertThat(status(context, "check").counts())
              .containsEntry(State.DELIVERED, 99L)
              .containsEntry(State.PARKED, 1L);
        });
  }

  static class Failing {
    @OnwardListener(
        name = "failing",
        topics = "x",
        parkOn = ArithmeticException.class,
        unavailableOn = IllegalMonitorStateException.class)
    Outcome fail(String how) throws Exception {
      return switch (how) {
        case "pool" -> throw new CannotGetJdbcConnectionException("no connection");
        case "query" -> throw new QueryTimeoutException("slow");
        case "rest" -> throw new ResourceAccessException("no route");
        case "503" ->
            throw HttpServerErrorException.create(
                HttpStatus.SERVICE_UNAVAILABLE, "", HttpHeaders.EMPTY, new byte[0], null);
        case "own" -> throw new IllegalMonitorStateException();
        case "checked" -> throw new Exception("checked");
        case "hopeless" -> throw new ArithmeticException();
        case "null" -> null;
        default -> Outcome.deferred();
      };
    }
  }

  @Test
  void springsConnectionAndTimeOutExceptionsCountAsUnavailable() {
    application
        .withUserConfiguration(Failing.class)
        .withPropertyValues("onward.defaults.breaker=false")
        .run(context -> {
          assertThat(
                  Stream.of("pool", "query", "rest", "503", "own")
                      .map(how -> outcome(context, how)))
              .containsOnly(Outcome.Kind.UNAVAILABLE);
          assertThat(
                  Stream.of("checked", "null", "hopeless", "later")
                      .map(how -> outcome(context, how)))
              .containsExactly(
                  Outcome.Kind.RETRY, Outcome.Kind.RETRY, Outcome.Kind.PARK, Outcome.Kind.DEFERRED);
        });
  }

  static class Important {
    @OnwardListener(name = "important", topics = "x", mode = Mode.DURABLE)
    void keep(String body) {}
  }

  @Test
  void aListenerThatAsksToBeDurableIsSoWhateverTheDefaults() {
    application
        .withUserConfiguration(Important.class)
        .withPropertyValues("onward.defaults.mode=in-memory")
        // Only a durable success is recorded.
        .run(context -> assertThat(outcome(context, "a")).isEqualTo(Outcome.Kind.DONE));
  }

  static class Isolated {
    private final Seen seen;

    Isolated(Seen seen) {
      this.seen = seen;
    }

    @Transactional(isolation = Isolation.SERIALIZABLE)
    @OnwardListener(name = "isolated", topics = "x")
    void listen() {
      seen.values().add(TransactionSynchronizationManager.getCurrentTransactionIsolationLevel());
    }
  }

  @Test
  void aTransactionalWithSettingsOfItsOwnKeepsThem() {
    application
        .withUserConfiguration(Isolated.class)
        .run(context -> {
          publish(context, Message.to("x"));
          assertThat(seen.values()).containsExactly(Connection.TRANSACTION_SERIALIZABLE);
        });
  }

  static class Future {
    @OnwardListener(name = "a", topics = "x")
    CompletableFuture<String> listen() {
      return new CompletableFuture<>();
    }
  }

  static class Asynchronous {
    @Async
    @OnwardListener(name = "a", topics = "x")
    void listen() {}
  }

  static class TwoBodies {
    @OnwardListener(name = "a", topics = "x")
    void listen(Order order, String key) {}
  }

  static class BatchOfOne {
    @OnwardListener(name = "a", topics = "x", batchSize = 10)
    void listen(Order order) {}
  }

  static class NoBatchSize {
    @OnwardListener(name = "a", topics = "x")
    void listen(List<Delivery> deliveries) {}
  }

  static class Escaping {
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    @OnwardListener(name = "a", topics = "x", transactional = true)
    void listen() {}
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(Future.class, "must return void or Outcome"),
        arguments(Asynchronous.class, "@Async"),
        arguments(TwoBodies.class, "must take a body, a Delivery"),
        arguments(BatchOfOne.class, "must be a List"),
        arguments(NoBatchSize.class, "set batchSize"),
        arguments(Escaping.class, "use the default propagation"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aListenerThatCannotWorkStopsTheStartAndIsNamed(Class<?> bean, String remedy) {
    application
        .withUserConfiguration(bean)
        .run(context ->
            assertThat(context)
                .getFailure()
                .rootCause()
                .hasMessageContainingAll(bean.getSimpleName() + ".listen", remedy));
  }

  private static void publish(ApplicationContext context, Message... messages) {
    context.getBean(Onward.class).publish(List.of(messages));
    drain(context);
  }

  private static Outcome.Kind outcome(ApplicationContext context, String body) {
    Onward onward = context.getBean(Onward.class);
    String id = onward.publish(Message.to("x").text(body)).id();
    drain(context);
    return onward
        .messages()
        .status(id)
        .orElseThrow()
        .deliveries()
        .get(0)
        .attempts()
        .get(0)
        .outcome();
  }
}
