package dev.onward.behaviour;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Onward;
import dev.onward.State;
import dev.onward.shared.NodeClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ClockTest extends OnBothStores {
  @Test
  void aJumpThatTwoThreadsSeeIsNotedAndMadeOnce() {
    NodeClock clock = new NodeClock(null);
    long asked = System.nanoTime();
    long earlier = clock.now() - ofHours(1).toMillis();
    clock.follow(earlier, asked);
    clock.follow(earlier, asked);
    assertThat(clock.jumpedAt()).isEqualTo(earlier);
    assertThat(clock.now()).isGreaterThanOrEqualTo(earlier - NodeClock.JUMP);
  }

  @Test
  void aNodeWhoseClockIsSetBackStillHearsOfOtherNodesMessages() {
    AtomicReference<Duration> behind = new AtomicReference<>(Duration.ZERO);
    startThreads(builder(billing()).clock(() -> Instant.now().minus(behind.get())));
    Onward other = startThreads(builder().clock(() -> Instant.now().minus(behind.get())));
    other.publish(order("before"));
    eventually(() -> status().count(State.DELIVERED) == 1);

    behind.set(ofHours(1));
    other.publish(order("after"));
    eventually(() -> status().count(State.DELIVERED) == 2);
    assertThat(bodies()).containsExactly("before", "after");
  }
}
