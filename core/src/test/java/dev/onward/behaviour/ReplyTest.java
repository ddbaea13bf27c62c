package dev.onward.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.onward.Delivery;
import dev.onward.From;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.Published;
import dev.onward.Requests;
import dev.onward.State;
import dev.onward.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ReplyTest extends OnBothStores {
  private Subscription answering() {
    return billing((body, delivery) ->
        switch (body) {
          case "bad" -> Outcome.park("declined");
          case "slow" -> Outcome.deferred();
          case "big" -> Outcome.done().reply(new byte[1_001], null);
          default -> Outcome.done().replyJson(Map.of("paid", body));
        });
  }

  private Subscription results() {
    return accepting("results").topics("result");
  }

  @Test
  void aReplyCarriesTheResponseOrTheFinalFailureWithTheCallersContext() {
    start(builder(answering(), results()).maxBody(1_000));
    List<String> ids = new ArrayList<>();
    for (String body : List.of("a", "bad", "big")) {
      ids.add(publish(order(body).replyTo("result").header("cart", body)));
      drain();
    }

    assertThat(seenBy("results"))
        .extracting(
            reply -> reply.correlationId().orElseThrow(),
            reply -> reply.headers().get("cart"),
            Delivery::failedReply)
        .containsExactly(
            tuple(ids.get(0), "a", false),
            tuple(ids.get(1), "bad", true),
            tuple(ids.get(2), "big", true));
    assertThat(bodies("results").get(0)).isEqualTo("{\"paid\":\"a\"}");
    assertThat(bodies("results").get(1)).contains("\"reason\":\"rejected\"", "declined");
    assertThat(bodies("results").get(2)).contains("over the limit");
    assertThat(state(ids.get(2))).isEqualTo(State.DELIVERED);
  }

  @Test
  void aRequestIsAnsweredByAnotherNodeAndARepeatGetsTheSameAnswer() {
    start(answering());
    start();
    Message request = order("a").idempotencyKey("k");
    var first = onward.requests().request(request, ofMinutes(1));
    pass(ofSeconds(1));
    var repeat = onward.requests().request(request, ofMinutes(1));
    pass(ofSeconds(1));

    for (var answer : List.of(first, repeat)) {
      assertThat(answer.getNow(null).reply().orElseThrow().text()).isEqualTo("{\"paid\":\"a\"}");
    }
    assertThat(calls).hasSize(1);
    assertThat(onward.operations().health().unrouted()).isZero();
  }

  @Test
  void afterATimeOutTheWorkGoesOnAndItsResultCanBeFetched() {
    start(answering());
    var answer = onward.requests().request(order("slow"), ofSeconds(10));
    pass(ofSeconds(9));
    assertThat(answer).isNotDone();
    pass(ofSeconds(1));
    assertThat(answer.getNow(null).reply()).isEmpty();
    String id = answer.join().id();
    assertThat(onward.requests().reply(id)).isEmpty();

    onward.subscriptions().settle(seenBy("billing").get(0).receipt(), Outcome.done().replyJson(7));
    drain();
    assertThat(onward.requests().reply(id).orElseThrow().text()).isEqualTo("7");
  }

  @Test
  void aRequestThatSeveralMatchMustNameWhoReplies() {
    start(accepting("audit"), answering());
    assertThatThrownBy(onward.requests().request(order("a"), ofMinutes(1))::join)
        .hasCauseInstanceOf(InvalidException.class);
    var answer = onward.requests().request(order("b").replyFrom("billing"), ofMinutes(1));
    drain();

    assertThat(answer.getNow(null).reply().orElseThrow().text()).contains("paid");
    assertThat(bodies("audit")).containsExactly("b");
  }

  @Test
  void aGroupGivesOneResultWhenAllPartsFinishAcrossACrashAndARepeat() {
    start(answering(), results());
    List<Message> parts = List.of(order("slow"), order("a"), order("bad"));
    Message result = Message.to("result").header("trip", "9").idempotencyKey("k");
    Requests.Group group = onward.requests().scatter(parts, result, ofMinutes(30));
    drain();
    crash();
    start(answering(), results());
    assertThat(onward.requests().scatter(parts, result, ofMinutes(30)).id()).isEqualTo(group.id());
    onward.subscriptions().settle(seenBy("billing").get(0).receipt(), Outcome.done());
    drain();
    assertThat(bodies("results")).hasSize(1);
    onward.requests().scatter(parts, result, ofMinutes(30));
    pass(ofHours(1));

    assertThat(bodies()).hasSize(3);
    assertThat(seenBy("results"))
        .extracting(Delivery::id, Delivery::headers)
        .containsExactly(tuple(group.id(), Map.of("trip", "9")));
    JsonNode body = json(bodies("results").get(0));
    assertThat(body.get("complete").asBoolean()).isTrue();
    assertThat(body.findValuesAsString("status")).containsExactly("ok", "ok", "failed");
    assertThat(body.findValuesAsString("id"))
        .isEqualTo(group.parts().stream().map(Published::id).toList());
    assertThat(body.at("/parts/1/body").asString()).isEqualTo("{\"paid\":\"a\"}");
  }

  @Test
  void aSubscriptionThatIsMadeLaterDoesNotAnswerARequest() {
    start(answering());
    var answer = onward.requests().request(order("slow"), ofMinutes(1));
    drain();
    onward.subscriptions().put(accepting("audit").from(From.EARLIEST));
    drain();
    assertThat(bodies("audit")).containsExactly("slow");
    assertThat(answer).isNotDone();
  }

  @Test
  void aRequestThatIsCancelledBeforeAnyoneTookItGetsAFailedReply() {
    start(results());
    onward.messages().cancel(publish(order("a").replyTo("result")));
    drain();
    assertThat(seenBy("results")).extracting(Delivery::failedReply).containsExactly(true);
  }

  @Test
  void aGroupsDeadlineGivesItsOnlyResult() {
    start(answering(), results());
    start(answering(), results());
    onward
        .requests()
        .scatter(List.of(order("slow"), order("a")), Message.to("result"), ofMinutes(5));
    pass(ofSeconds(299));
    assertThat(bodies("results")).isEmpty();
    pass(ofSeconds(2));
    onward.subscriptions().settle(seenBy("billing").get(0).receipt(), Outcome.done());
    pass(ofMinutes(5));

    assertThat(bodies("results")).hasSize(1);
    JsonNode body = json(bodies("results").get(0));
    assertThat(body.get("complete").asBoolean()).isFalse();
    assertThat(body.findValuesAsString("status")).containsExactly("unfinished", "ok");
  }

  @Test
  void aGroupReportsACancelledPartAndLeavesOutAResponseThatDoesNotFit() {
    start(builder(answering(), results()).maxBody(1_000));
    String text = "x".repeat(600);
    List<Message> parts = List.of(order(text), order("a").delay(ofMinutes(1)));
    Requests.Group group = onward.requests().scatter(parts, Message.to("result"), ofHours(1));
    onward.messages().cancel(group.parts().get(1).id());
    drain();

    JsonNode body = json(bodies("results").get(0));
    assertThat(body.findValuesAsString("status")).containsExactly("ok", "failed");
    assertThat(body.at("/parts/0/bodyOmitted").asBoolean()).isTrue();
    assertThat(body.at("/parts/1/body").asString()).contains("cancelled");
    assertThat(onward.requests().reply(group.parts().get(0).id()).orElseThrow().text())
        .contains(text);
  }

  @Test
  void aRepairedRequestRepliesAgainAndTheLatestReplyCounts() {
    start(answering());
    var answer = onward.requests().request(order("bad"), ofMinutes(1));
    drain();
    assertThat(answer.getNow(null).reply().orElseThrow().failedReply()).isTrue();
    onward.parked().retry(parked().get(0).id(), Parked.Edit.ofBody("a".getBytes(UTF_8)));
    drain();

    assertThat(onward.requests().reply(answer.join().id()).orElseThrow().text()).contains("paid");
  }
}
