package dev.onward.behaviour;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.ConflictException;
import dev.onward.Delivery;
import dev.onward.From;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.State;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoutingTest extends OnBothStores {
  @Test
  void patternsAndFiltersChooseAndOverlapsDeliverOnce() {
    start(
        accepting("one").topics("order.*"),
        accepting("rest").topics("order.>", "*.placed"),
        accepting("eu").topics(">").filter("Region", "de", "fr").filter("tier", "gold"));
    for (String topic : List.of("order", "order.placed", "order.item.added", "Order.paid")) {
      publish(Message.to(topic).text(topic).header("region", "de"));
    }
    Message gold = Message.to("x").text("gold").header("REGION", "fr").header("tier", "gold");
    publish(gold);
    publish(gold.header("region", "us"));
    drain();

    assertThat(bodies("one")).containsExactly("order.placed");
    assertThat(bodies("rest")).containsExactlyInAnyOrder("order.placed", "order.item.added");
    assertThat(bodies("eu")).containsExactly("gold");
    assertThat(onward.subscriptions().matching(order(""))).containsExactlyInAnyOrder("one", "rest");
    assertThat(onward.operations().health().unrouted()).isEqualTo(3);
  }

  @Test
  void fromSaysWhichEarlierMessagesANewSubscriptionTakes() {
    start(accepting("first").topics("order.paid"));
    publish(order("unrouted"));
    pass(ofMinutes(1));
    publish(order("routed").topic("order.paid"));
    assertThat(onward.operations().health().unrouted()).isOne();

    onward.subscriptions().put(accepting("now").from(From.NOW));
    onward.subscriptions().put(accepting("default"));
    onward.subscriptions().put(accepting("second"));
    onward.subscriptions().put(accepting("earliest").from(From.EARLIEST));
    onward.subscriptions().put(accepting("time").from(From.time(now)));
    publish(order("new"));
    pass(ofSeconds(2));

    assertThat(bodies("now")).containsExactly("new");
    assertThat(bodies("default")).containsExactly("unrouted", "new").isEqualTo(bodies("second"));
    assertThat(bodies("earliest")).containsExactly("unrouted", "routed", "new");
    assertThat(bodies("time")).containsExactly("routed", "new");
    assertThat(onward.operations().health().unrouted()).isZero();
  }

  @Test
  void aNodeWithoutTheHandlerLeavesItsBacklogAloneAndReportsIt() {
    start(billing());
    stop();
    start(accepting("renamed"));
    String id = publish(order("a"));
    pass(ofDays(30));

    assertThat(bodies("renamed")).containsExactly("a");
    assertThat(delivery(id).attempts()).isEmpty();
    assertThat(status().local()).isFalse();
    assertThat(status().count(State.WAITING)).isOne();
    assertThat(status().oldestWaiting()).isEqualTo(START);
    assertThat(onward.operations().health().problems())
        .singleElement()
        .asString()
        .contains("\"billing\" has 1 waiting");

    start(billing());
    drain();
    assertThat(seenBy("billing")).extracting(Delivery::attempt).containsExactly(1);
  }

  @Test
  void anUpdateKeepsTheBacklogAndADeleteNeedsForceToLoseIt() {
    start(billing());
    onward.subscriptions().pause("billing");
    publish(order("old"));
    assertThat(onward.subscriptions().put(billing().topics("invoice.>")).created()).isFalse();
    assertThat(status().paused()).isTrue();
    assertThatThrownBy(() -> onward.subscriptions().delete("billing", false))
        .isInstanceOf(ConflictException.class);
    onward.subscriptions().resume("billing");
    drain();
    assertThat(bodies()).containsExactly("old");

    publish(order("lost").topic("invoice.sent").delay(ofMinutes(1)));
    onward.subscriptions().delete("billing", true);
    assertThatThrownBy(() -> onward.subscriptions().pause("billing"))
        .isInstanceOf(NotFoundException.class);
    assertThat(onward.subscriptions().put(billing().topics("invoice.>")).created()).isTrue();
    pass(ofMinutes(2));
    assertThat(bodies()).containsExactly("old");
    assertThat(status().unfinished()).isZero();
  }
}
