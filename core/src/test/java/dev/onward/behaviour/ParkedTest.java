package dev.onward.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.onward.Attempt;
import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Operations;
import dev.onward.Outcome;
import dev.onward.Page;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Rate;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ParkedTest extends OnBothStores {
  private volatile boolean fixed;

  /** Parks each message with its {@code error} header, until the cause is fixed. */
  private Subscription rejecting(String name) {
    return deciding(
        name,
        (body, d) ->
            fixed ? Outcome.done() : Outcome.park(d.headers().getOrDefault("error", "no")));
  }

  private List<String> found(ParkedFilter filter) {
    List<Parked> items = onward.parked().search(filter, 100, null).items();
    assertThat(onward.parked().count(filter)).isEqualTo(items.size());
    return items.stream().map(item -> item.message().key().orElseThrow()).toList();
  }

  @Test
  void eachConditionNarrowsASearchAndTextIsTakenLiterally() {
    start(rejecting("billing"), rejecting("mail").topics("mail"));
    publish(
        order("{\"customer\": {\"id\": 42}, \"items\": [{\"sku\": \"é\"}]}")
            .key("a")
            .header("tenant", "x"));
    pass(ofMinutes(1));
    publish(
        order("100% o'clock \\ \0").key("b").topic("order.paid").header("error", "HTTP 410 gone"));
    pass(ofMinutes(1));
    publish(order("{\"customer\": {\"id\": 421}}").key("c").topic("mail").header("tenant", "xy"));
    drain();

    ParkedFilter all = ParkedFilter.ALL;
    assertThat(found(all)).containsExactly("c", "b", "a");
    assertThat(found(all.subscription("billing"))).containsExactly("b", "a");
    assertThat(found(all.topic("order.paid"))).containsExactly("b");
    assertThat(found(all.key("c").reason(Parked.Reason.REJECTED))).containsExactly("c");
    assertThat(found(all.reason(Parked.Reason.EXPIRED))).isEmpty();
    assertThat(found(all.since(START.plusSeconds(60)).until(now))).containsExactly("b");
    assertThat(found(all.header("Tenant", "x"))).containsExactly("a");
    assertThat(found(all.field("customer.id", "42").field("items.0.sku", "é")))
        .containsExactly("a");
    for (String text : List.of("%", "o'clock", "\\", "\0", "410 gone")) {
      assertThat(found(all.text(text))).as(text).containsExactly("b");
    }
    assertThat(found(all.text("_"))).isEmpty();
    assertThat(found(all.text("é").subscription("mail"))).isEmpty();
  }

  @Test
  void pagesCoverEveryParkedDeliveryOnce() {
    start(rejecting("billing"));
    onward.publish(orders(25));
    drain();
    List<String> seen = new ArrayList<>();
    String cursor = null;
    do {
      Page<Parked> page = onward.parked().search(ParkedFilter.ALL, 10, cursor);
      page.items().forEach(item -> seen.add(item.message().text()));
      cursor = page.next();
    } while (cursor != null);

    assertThat(seen).containsExactlyInAnyOrderElementsOf(numbers(25));
    assertThatThrownBy(() -> onward.parked().search(ParkedFilter.ALL, 10, "junk"))
        .isInstanceOf(InvalidException.class);
  }

  @Test
  void errorsThatDifferOnlyInIdsAndNumbersFallTogether() {
    start(rejecting("billing"));
    Stream.of(
            "order 17 lacks 3.50",
            "order " + UUID.randomUUID() + " lacks 9",
            "order ord_8f3a lacks 1,200",
            "HTTP 400 no",
            "HTTP 422 no")
        .forEach(error -> publish(order("").header("error", error)));
    drain();
    assertThat(onward.parked().groups())
        .extracting(Parked.Group::count)
        .containsExactly(3L, 1L, 1L);

    ParkedFilter largest = ParkedFilter.ALL.cause(onward.parked().groups().get(0).cause());
    assertThat(onward.parked().discardAll(largest, count -> {})).isEqualTo(3);
    assertThat(onward.parked().groups())
        .extracting(Parked.Group::cause)
        .containsExactlyInAnyOrder("HTTP 400 no", "HTTP 422 no");
    assertThat(status().count(State.DROPPED)).isEqualTo(3);
  }

  @Test
  void anEditGoesToOneSubscriptionWithANewKeyAndTheOriginalIsKept() {
    start(rejecting("billing"), accepting("audit"));
    String id = publish(order("typo").header("old", "1"));
    drain();
    fixed = true;
    String parkedId = delivery(id).parkedId();
    onward
        .as("on-call")
        .parked()
        .retry(
            parkedId,
            new Parked.Edit("right".getBytes(UTF_8), null, Map.of("New", "2"), null, false));
    drain();

    Delivery again = seenBy("billing").get(1);
    assertThat(again.text()).isEqualTo("right");
    assertThat(again.headers()).containsExactly(entry("New", "2"));
    assertThat(again.attempt()).isOne();
    assertThat(again.idempotencyKey()).startsWith(id).isNotEqualTo(id);
    assertThat(bodies("audit")).containsExactly("typo");
    assertThat(delivery(id).attempts())
        .extracting(Attempt::outcome)
        .containsExactly(Outcome.Kind.PARK, Outcome.Kind.DONE);
    assertThat(onward.operations().actionsOn(id))
        .extracting(
            Operations.Action::actor,
            Operations.Action::action,
            Operations.Action::at,
            action -> action.original().text())
        .containsExactly(tuple("on-call", "parked.edit", START, "typo"));
    assertThatThrownBy(() -> onward.parked().retry(parkedId)).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> onward.parked().discard("junk")).isInstanceOf(NotFoundException.class);
  }

  @Test
  void aRetryGivesAnExpiredDeliveryAFreshTimeToLive() {
    start(billing());
    onward.subscriptions().pause("billing");
    String id = publish(order("a").ttl(ofMinutes(1)));
    pass(ofMinutes(5));
    onward.parked().retry(delivery(id).parkedId());
    pass(ofSeconds(30));
    onward.subscriptions().resume("billing");
    drain();

    assertThat(seenBy("billing")).extracting(Delivery::idempotencyKey).containsExactly(id);
  }

  @Test
  void aBulkRetryGoesInStepsAndThroughTheRate() {
    start(rejecting("billing"));
    onward.publish(orders(1_200));
    drain();
    calls.clear();
    fixed = true;
    onward.subscriptions().put(rejecting("billing").rate(Rate.perSecond(1)));
    List<Long> progress = new ArrayList<>();
    assertThat(onward.parked().retryAll(ParkedFilter.ALL, false, progress::add)).isEqualTo(1_200);
    assertThat(progress).hasSizeGreaterThan(1).isSorted().endsWith(1_200L);
    pass(ofMillis(2_500));
    assertThat(bodies()).containsExactly("0", "1", "2");

    onward.subscriptions().put(rejecting("billing"));
    pass(ofSeconds(1));
    assertThat(bodies()).hasSize(1_200).doesNotHaveDuplicates();
    assertThat(onward.parked().groups()).isEmpty();
  }

  @Test
  void aBulkRetryEndsThoughWhatItRetriesIsParkedAgain() {
    start(rejecting("billing"));
    onward.publish(orders(3));
    drain();

    assertThat(onward.parked().retryAll(ParkedFilter.ALL, false, count -> drain())).isEqualTo(3);
    assertThat(calls).hasSize(6);
    assertThat(parked()).hasSize(3);
  }

  @Test
  void aReplayDeliversATimeRangeToOneSubscriptionAndIsNotItselfReplayed() {
    start(billing(), accepting("audit"));
    List<String> ids = new ArrayList<>();
    for (Message message : orders(4)) {
      ids.add(publish(message));
      publish(Message.to("other"));
      pass(ofMinutes(1));
    }
    calls.clear();
    assertThat(
            onward
                .subscriptions()
                .replay("billing", START.plusSeconds(60), START.plusSeconds(180), false))
        .isEqualTo(2);
    drain();
    assertThat(calls)
        .extracting(call -> call.delivery().idempotencyKey())
        .isEqualTo(ids.subList(1, 3));

    calls.clear();
    assertThat(onward.subscriptions().replay("billing", START, null, true)).isEqualTo(4);
    drain();
    assertThat(bodies()).isEqualTo(numbers(4));
    assertThat(seenBy("billing"))
        .extracting(Delivery::idempotencyKey)
        .doesNotContainAnyElementsOf(ids);
    assertThat(delivery(ids.get(1)).attempts()).hasSize(3);
  }

  @Test
  void operatorsActionsAreListedNewestFirst() {
    start(billing());
    Onward operator = onward.as("on-call");
    operator.subscriptions().pause("billing");
    operator.messages().cancel(publish(order("a")));
    operator.subscriptions().replay("billing", START, null, false);
    operator.subscriptions().resume("billing");

    Page<Operations.Action> first = onward.operations().actions(3, null);
    assertThat(first.items())
        .allMatch(action -> action.actor().equals("on-call"))
        .extracting(Operations.Action::action)
        .containsExactly("subscription.resume", "subscription.replay", "message.cancel");
    assertThat(onward.operations().actions(1, first.next()).items())
        .extracting(Operations.Action::action)
        .containsExactly("subscription.pause");
  }

  @Test
  void parkingIsPublishedAndAParkedAlertMakesNoOther() {
    start(rejecting("billing"), rejecting("alerts").topics("onward.>"));
    String id = publish(order("a"));
    pass(ofHours(1));

    assertThat(seenBy("alerts")).extracting(Delivery::topic).containsExactly(Topics.PARKED);
    assertThat(bodies("alerts").get(0)).contains("\"subscription\":\"billing\"", "rejected", id);
    assertThat(parked()).extracting(Parked::subscription).containsExactly("alerts", "billing");
  }

  @Test
  void aMessageThatCouldNotBeAcceptedIsParkedOnceAndCanBeRepaired() {
    start(billing());
    for (int i = 0; i < 2; i++) {
      onward
          .parked()
          .parkInvalid(
              "order placed",
              "a".getBytes(UTF_8),
              order(""),
              Parked.Reason.INVALID,
              "bad topic",
              "queue-1");
    }
    assertThat(onward.operations().health().invalid()).isOne();
    String id = parked().get(0).id();
    assertThatThrownBy(() -> onward.parked().retry(id)).isInstanceOf(InvalidException.class);
    onward.parked().retry(id, new Parked.Edit(null, null, null, "order.placed", false));
    drain();

    assertThat(bodies()).containsExactly("a");
    assertThat(parked()).isEmpty();
  }
}
