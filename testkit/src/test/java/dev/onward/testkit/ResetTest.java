package dev.onward.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.From;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.TestDatabase;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ResetTest {
  private static final Subscription JOBS = Subscription.named("jobs").topics("job");

  private final List<String> received = new ArrayList<>();

  private void handleJob(String body, Delivery delivery) throws ConnectException {
    received.add(body);
    switch (body) {
      case "unavailable" -> throw new ConnectException("connection refused");
      case "invalid" -> throw new IllegalArgumentException("invalid job");
      default -> {}
    }
  }

  private Subscription createSubscription() {
    return JOBS.parkOn(IllegalArgumentException.class).handle(String.class, this::handleJob);
  }

  @Test
  void resetRemovesDeliveriesAndSubscriptionState() {
    try (OnwardKit kit = OnwardKit.create()) {
      Onward onward = kit.onward();
      onward.subscriptions().putAll(List.of(createSubscription().from(From.EARLIEST)));
      onward.publish(Message.to("job").text("invalid"));
      onward.publish(Message.to("job").text("delayed").delay(Duration.ofHours(1)));
      onward.publish(Message.to("audit").text("unrouted"));
      onward.publish(Collections.nCopies(60, Message.to("job").text("unavailable")));
      assertThat(kit.parked()).hasSize(1);
      assertThat(getStatus(kit).breaker()).isEqualTo(SubscriptionStatus.Breaker.OPEN);
      onward.inTransaction(transaction -> transaction.publish(Message.to("job").text("outbox")));
      onward.subscriptions().put(getStatus(kit).subscription().concurrency(3));
      received.clear();

      kit.reset();

      assertThat(getStatus(kit).subscription().concurrency()).isEqualTo(3);
      kit.assertNothingPublished(">");
      kit.subscribe(
          Subscription.named("audit").topics("audit").handle(String.class, this::handleJob));
      onward.publish(Message.to("job").text("next test"));
      kit.assertAllDelivered();
      kit.advance(Duration.ofHours(2));
      assertThat(received).containsExactly("next test");
      assertThat(getStatus(kit).count(State.DELIVERED)).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void resetForgetsIdempotencyKeysAndInboxIds(TestDatabase.Kind kind) {
    try (TestDatabase database = new TestDatabase(kind)) {
      // The second kit starts on the store that the first one has used.
      for (int kitIndex = 0; kitIndex < 2; kitIndex++) {
        OnwardBuilder builder = Onward.builder(database.dataSource());
        if (kind == TestDatabase.Kind.POSTGRESQL) {
          builder.schema("reset_test");
        }
        try (OnwardKit kit = OnwardKit.of(() -> builder).subscribe(createSubscription())) {
          for (String body : List.of("first", "second")) {
            kit.reset();
            kit.onward().publish(Message.to("job").idempotencyKey("order-1").text(body));
            assertThat(kit.onward().inbox("webhook").once("event-1", _ -> {})).isTrue();
            kit.assertPublished("job", body);
          }
        }
      }
      assertThat(received).containsExactly("first", "second", "first", "second");
    }
  }

  @Test
  void resetEmptiesAndResumesSubscriptionOfBuilder() {
    try (TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE);
        OnwardKit kit =
            OnwardKit.of(
                () -> Onward.builder(database.dataSource()).subscribe(createSubscription()))) {
      kit.onward().publish(Message.to("job").text("invalid"));
      kit.onward().publish(Message.to("job").text("unavailable"));
      kit.drain();
      kit.onward().subscriptions().pause("jobs");
      kit.onward().publish(Message.to("job").text("waiting"));
      received.clear();

      kit.reset();

      kit.onward().publish(Message.to("job").text("next test"));
      kit.advance(Duration.ofHours(2));
      kit.assertAllDelivered();
      assertThat(received).containsExactly("next test");
    }
  }

  private static SubscriptionStatus getStatus(OnwardKit kit) {
    return kit.onward().subscriptions().get("jobs").orElseThrow();
  }
}
