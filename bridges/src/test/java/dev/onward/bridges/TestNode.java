package dev.onward.bridges;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Published;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** A node on SQLite with its sources, which keeps what arrives on the topics {@code in.>}. */
public final class TestNode implements AutoCloseable {
  public final Onward onward;
  public final Sources sources;
  public final Queue<Delivery> arrived = new ConcurrentLinkedQueue<>();

  public TestNode(OnwardBuilder builder, SourceType... types) {
    onward =
        builder
            .subscribe(
                Subscription.named("collect")
                    .topics("in.>")
                    .orderedByKey()
                    .handle(byte[].class, (body, delivery) -> arrived.add(delivery)))
            .start();
    sources = new Sources(onward, types);
  }

  public static ConditionFactory patiently() {
    return Awaitility.await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofMillis(20));
  }

  /** Sends the topics {@code out.>} to a broker, retrying quickly and for ever. */
  public void sendTo(String type, Map<String, ?> settings) {
    onward
        .subscriptions()
        .put(
            Subscription.named("send")
                .topics("out.>")
                .orderedByKey()
                .retry(Retry.fixed(Duration.ofMillis(100)).unlimited())
                .breaker(false)
                .target(Bridges.target(type, settings)));
  }

  /** Waits for this many arrivals, and gives all that there are. */
  public List<Delivery> awaitArrivals(int count) {
    patiently()
        .untilAsserted(
            () -> assertThat(arrived.size()).as(this::problems).isGreaterThanOrEqualTo(count));
    return List.copyOf(arrived);
  }

  /** Waits for this many arrivals, and gives their bodies. */
  public List<String> awaitTexts(int count) {
    return awaitArrivals(count).stream().map(Delivery::text).toList();
  }

  public SourceStatus awaitSource(String name, SourceStatus.State state) {
    AtomicReference<SourceStatus> seen = new AtomicReference<>();
    patiently()
        .untilAsserted(() -> {
          seen.set(sources.get(name).orElseThrow());
          assertThat(seen.get().state()).as(this::problems).isEqualTo(state);
        });
    return seen.get();
  }

  /** Waits until the source's status has a gap, and returns it as the HTTP API shows it. */
  public JsonNode awaitGap(String name) {
    return patiently().until(() -> getLastGap(name), JsonNode::isObject);
  }

  public JsonNode getLastGap(String name) {
    return sources.get(name).orElseThrow().toJson().at("/status/lastGap");
  }

  public List<Parked> awaitParked(int count) {
    patiently().until(() -> onward.parked().count(ParkedFilter.ALL) >= count);
    return onward.parked().search(ParkedFilter.ALL, 100, null).items();
  }

  /** Waits for the message's first attempt at {@code send} to end. */
  public Attempt awaitAttempt(Published message) {
    Callable<List<Attempt>> attempts =
        () ->
            onward.messages().status(message.id()).orElseThrow().deliveries().stream()
                .flatMap(delivery -> delivery.attempts().stream())
                .toList();
    return patiently().until(attempts, all -> !all.isEmpty()).get(0);
  }

  /** Waits until the broker has confirmed everything. */
  public void awaitSent() {
    patiently()
        .untilAsserted(() -> {
          SubscriptionStatus status = onward.subscriptions().get("send").orElseThrow();
          assertThat(status.unfinished()).as(status::toString).isZero();
        });
  }

  private String problems() {
    return sources.problems() + " " + onward.parked().groups();
  }

  @Override
  public void close() {
    sources.close();
    onward.close();
  }
}
