package dev.onward.bench.load;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.State;
import dev.onward.SubscriptionStatus;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** How a benchmark feeds, holds and watches one subscription, in this process or on a server. */
public interface Control {
  /** The subscription's name, which is also its topic. */
  String name();

  void publish(List<Message> messages);

  void pause();

  void resume();

  /** How many of its deliveries the store shows in these states. */
  long count(Predicate<State> states);

  /** How many of its deliveries are neither finished nor parked. */
  default long unfinished() {
    return count(state -> !state.isFinal());
  }

  /** Controls a subscription of a node in this process. */
  record Embedded(Onward onward, String name) implements Control {
    @Override
    public void publish(List<Message> messages) {
      onward.publish(messages);
    }

    @Override
    public void pause() {
      onward.subscriptions().pause(name);
    }

    @Override
    public void resume() {
      onward.subscriptions().resume(name);
    }

    @Override
    public long count(Predicate<State> states) {
      SubscriptionStatus status = onward.subscriptions().get(name).orElseThrow();
      return Stream.of(State.values()).filter(states).mapToLong(status::count).sum();
    }
  }
}
