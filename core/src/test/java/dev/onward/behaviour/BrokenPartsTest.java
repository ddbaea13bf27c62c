package dev.onward.behaviour;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Extension;
import dev.onward.InvalidException;
import dev.onward.Outcome;
import dev.onward.State;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.TargetType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** What a user plugs in may be wrong, and the node goes on. */
class BrokenPartsTest extends OnBothStores {
  @Test
  void subscriptionsThatAreRefusedTogetherLeaveRoutingAsItWas() {
    start(billing(), accepting("audit"));
    List<Subscription> changes =
        List.of(billing().topics("refund.>"), accepting("audit").concurrency(2), billing());
    assertThatThrownBy(() -> onward.subscriptions().putAll(changes))
        .isInstanceOf(InvalidException.class);

    publish(order("a"));
    drain();
    assertThat(bodies()).containsExactly("a");
  }

  @Test
  void anErrorFromASenderFailsOneAttempt() {
    TargetType type = new FailsOnce();
    Target target = new Target(type.name(), JsonNodeFactory.instance.objectNode());
    start(builder(Subscription.named("billing").topics("order.>").target(target)).targetType(type));
    String id = publish(order("a"));
    pass(ofMinutes(1));

    assertThat(delivery(id).attempts()).hasSize(2);
    assertThat(state(id)).isEqualTo(State.DELIVERED);
  }

  @Test
  void anErrorFromAnExtensionLeavesThePublishAnswered() {
    Extension broken =
        new Extension() {
          @Override
          public void stored(List<? extends StoredMessage> messages) {
            throw new NoClassDefFoundError("Meter");
          }
        };
    startThreads(builder(billing()).extension(broken));

    assertThat(onward.publishAsync(order("a"))).succeedsWithin(ofSeconds(60));
  }

  private static final class FailsOnce implements TargetType {
    private final AtomicBoolean failed = new AtomicBoolean();

    @Override
    public String name() {
      return "fails-once";
    }

    @Override
    public ObjectNode prepare(ObjectNode given, ObjectNode stored) {
      return given;
    }

    @Override
    public ObjectNode mask(ObjectNode stored) {
      return stored;
    }

    @Override
    public Sender open(Subscription subscription, int maxBody) {
      return delivery -> {
        if (!failed.getAndSet(true)) {
          throw new StackOverflowError();
        }
        return CompletableFuture.completedFuture(Outcome.done());
      };
    }
  }
}
