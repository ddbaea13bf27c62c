package dev.onward.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.State;
import dev.onward.Subscription;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** The nodes of one test, each with its own pool, and what their one subscription has handled. */
final class Nodes implements AutoCloseable {
  private static final int KEYS = 10;

  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private final Queue<Integer> handled = new ConcurrentLinkedQueue<>();
  private final AtomicInteger published = new AtomicInteger();

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90)).pollInterval(Duration.ofMillis(20));
  }

  /** Closes the resource with the nodes, after those that were started later. */
  <T extends AutoCloseable> T keep(T resource) {
    open.push(resource);
    return resource;
  }

  OnwardBuilder builder(String url, Consumer<HikariConfig> settings) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMinimumIdle(0);
    settings.accept(config);
    return Onward.builder(keep(new HikariDataSource(config)));
  }

  OnwardBuilder builder(String url) {
    return builder(url, config -> {});
  }

  Subscription subscription(Runnable onEach) {
    return Subscription.named("count")
        .topics("number")
        .orderedByKey()
        .handle(
            Integer.class,
            (number, delivery) -> {
              handled.add(number);
              onEach.run();
            });
  }

  Onward start(OnwardBuilder builder) {
    return keep(builder.subscribe(subscription(() -> {})).start());
  }

  Onward startTransactional(OnwardBuilder builder) {
    return keep(builder.subscribe(subscription(() -> {}).transactional()).start());
  }

  /** Publishes the next numbers, directly and in a transaction by turns. */
  void publish(Onward onward, int count) {
    int first = published.get();
    List<Message> messages =
        IntStream.range(first, first + count)
            .mapToObj(number -> Message.to("number").key("k" + number % KEYS).json(number))
            .toList();
    if (first / count % 2 == 0) {
      onward.publish(messages);
    } else {
      onward.inTransaction(transaction -> transaction.publish(messages));
    }
    published.addAndGet(count);
  }

  void assertEachHandledOnceInOrder(Onward onward) {
    patiently()
        .until(() ->
            onward.subscriptions().get("count").orElseThrow().count(State.DELIVERED)
                >= published.get());
    assertThat(byKey(handled.stream()))
        .isEqualTo(byKey(IntStream.range(0, published.get()).boxed()));
  }

  private static Map<Integer, List<Integer>> byKey(Stream<Integer> numbers) {
    return numbers.collect(Collectors.groupingBy(number -> number % KEYS));
  }

  @Override
  public void close() {
    try {
      while (!open.isEmpty()) {
        open.pop().close();
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
