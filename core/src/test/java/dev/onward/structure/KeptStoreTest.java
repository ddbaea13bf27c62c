package dev.onward.structure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.MessageStatus;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.ParkedFilter;
import dev.onward.Published;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every later release must pass this on the stores as they were released. */
class KeptStoreTest {
  private Instant now = KeptStore.WRITTEN_AT;

  @ParameterizedTest
  @EnumSource
  void aStoreOfVersionOneIsOpenedAndItsWorkFinished(TestDatabase.Kind kind) throws Exception {
    if (System.getProperty("onward.rewrite") != null) {
      KeptStore.write(kind);
    }
    try (TestDatabase database = new TestDatabase(kind)) {
      KeptStore.load(database, 1);
      List<String> handled = new ArrayList<>();
      try (ManualOnward onward =
          Onward.builder(database.dataSource())
              .clock(() -> now)
              .subscribe(
                  KeptStore.billing((body, delivery) -> {
                    assertThat(delivery.headers()).containsEntry("shop", "north");
                    handled.add(body);
                    return Outcome.done();
                  }))
              .startManual()) {
        SubscriptionStatus found = onward.subscriptions().get("billing").orElseThrow();
        assertThat(State.values())
            .allSatisfy(state -> assertThat(found.count(state)).as(state.name()).isPositive());
        assertThat(onward.registry("notes").all()).containsKey("one");
        assertThat(onward.parked().search(ParkedFilter.ALL, 10, null).items())
            .singleElement()
            .satisfies(parked -> assertThat(parked.error()).isEqualTo("declined"));

        Published repeat =
            onward.publish(
                Message.to(KeptStore.TOPIC)
                    .text("delivered")
                    .header("shop", "north")
                    .idempotencyKey("first"));
        assertThat(repeat.duplicate()).isTrue();
        assertThat(onward.messages().status(repeat.id()).orElseThrow().deliveries())
            .extracting(MessageStatus.DeliveryStatus::state)
            .containsExactly(State.DELIVERED);
        onward.parked().retryAll(ParkedFilter.ALL, false, count -> {});
        for (int i = 0; i < 4; i++) {
          now = now.plus(Duration.ofMinutes(40));
          KeptStore.settle(onward);
        }

        assertThat(handled)
            .containsExactlyInAnyOrder(
                "retrying",
                "behind its key",
                "awaiting",
                "parked",
                "scheduled",
                "running",
                "in the backlog",
                "in the outbox")
            .containsSubsequence("retrying", "behind its key");
        assertThat(database.column("SELECT body FROM effect"))
            .containsOnlyOnce("delivered", "committed but not settled", "running");
        SubscriptionStatus left = onward.subscriptions().get("billing").orElseThrow();
        assertThat(left.unfinished()).isZero();
        assertThat(left.count(State.DELIVERED)).isEqualTo(10);
      }
    }
  }
}
