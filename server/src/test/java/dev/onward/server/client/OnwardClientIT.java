package dev.onward.server.client;

import static dev.onward.server.client.RemoteServer.PATIENCE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.onward.ConflictException;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Outcome;
import dev.onward.Published;
import dev.onward.Settlement;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.TooLargeException;
import dev.onward.UnavailableException;
import dev.onward.http.OnwardClient;
import dev.onward.http.Pulled;
import dev.onward.http.RefusedException;
import dev.onward.http.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class OnwardClientIT {
  record Order(String id) {}

  @AutoClose final RemoteServer server = new RemoteServer();
  @AutoClose final OnwardClient client = server.client().build();

  @Test
  void publishesAsTheManualShows() {
    String url = server.url();
    String token = RemoteServer.TOKEN;
    Order order = new Order("7");
    try (OnwardClient client = OnwardClient.builder(url).token(token).build()) {
      client.publish(Message.to("order.placed").key(order.id()).json(order));
    }
    assertThat(server.bodies("order.placed")).containsExactly("{\"id\":\"7\"}");
  }

  @Test
  void everyPartOfAMessageArrivesByPublishAndByRequest() {
    Message message =
        Message.to("größe.a/b+c%")
            .bytes(new byte[] {0, -1, 10})
            .contentType("a/b; c=d")
            .key(" k€ 100%25")
            .idempotencyKey("\"i€ %41\"")
            .header("__TypeId__", "Euro € 100%")
            .header("traceparent", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
            .ttl(Duration.ofHours(1))
            .delay(Duration.ofMinutes(5))
            .replyTo("answers.ü");
    String id = client.request(message, Duration.ofMillis(1)).id();
    assertThat(client.publish(message)).isEqualTo(new Published(id, true));
    client.publish(message.idempotencyKey("another"));

    assertThat(server.stored(message.topic()))
        .hasSize(2)
        .allSatisfy(stored -> {
          assertThat(stored.body()).isEqualTo(message.body());
          assertThat(stored.headers()).isEqualTo(message.headers());
          assertThat(List.copyOf(stored.headers().keySet())).contains("__TypeId__");
          assertThat(List.of(stored.contentType(), stored.key(), stored.ttl(), stored.replyTo()))
              .isEqualTo(
                  List.of(message.contentType(), message.key(), message.ttl(), message.replyTo()));
          assertThat(stored.dueAt()).isEqualTo(stored.publishedAt().plusSeconds(300));
        });
  }

  @Test
  void aLostAcknowledgementMakesNoDuplicate() {
    server.loseNextAcknowledgement();
    Published published = client.publish(Message.to("a").text("once"));

    assertThat(published.duplicate()).isFalse();
    assertThat(server.stored("a")).extracting(StoredMessage::id).containsExactly(published.id());
    assertThat(server.lostOne).isTrue();
  }

  @Test
  void publishesKeepTheirOrderThroughAnOutageAndARefusalFailsAlone() {
    server.goOffline();
    List<CompletableFuture<Published>> results = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      results.add(
          client.publishAsync(
              Message.to("a").text(i == 100 ? "x".repeat(RemoteServer.MAX_BODY + 1) : "" + i)));
    }
    server.loseNextAcknowledgement();
    server.goOnline();
    client.close();

    assertThatThrownBy(results.remove(100)::join).hasCauseInstanceOf(TooLargeException.class);
    assertThat(server.bodies("a"))
        .isEqualTo(
            IntStream.range(0, 300).filter(i -> i != 100).mapToObj(Integer::toString).toList());
    assertThat(server.stored("a"))
        .map(StoredMessage::id)
        .isEqualTo(results.stream().map(result -> result.join().id()).toList());
  }

  @Test
  void refusalsAreThrownWithTheServersReason() {
    Message message = Message.to("a").idempotencyKey("k");
    client.publish(message.text("1"));

    assertThatThrownBy(() -> client.publish(List.of(Message.to("a"), message.text("2"))))
        .isInstanceOf(ConflictException.class);
    assertThat(server.bodies("a")).containsExactly("1");
    assertThatThrownBy(() -> client.pull("nobody", 1, Duration.ZERO))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("nobody");
    try (OnwardClient stranger = server.client().token("wrong").build()) {
      assertThatThrownBy(() -> stranger.publish(message))
          .isInstanceOfSatisfying(
              RefusedException.class, e -> assertThat(e.status()).isEqualTo(401));
    }
  }

  @Test
  void anUnreachableServerIsNamedOnceTheRetriesAreSpent() {
    server.goOffline();
    try (OnwardClient hasty = server.client().retryFor(Duration.ofMillis(100)).build()) {
      assertThatThrownBy(() -> hasty.publish(Message.to("a")))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining(server.url());
    }
  }

  @Test
  void aRequestGetsItsReplyOrItsFailure() {
    server
        .onward()
        .subscriptions()
        .put(
            Subscription.named("quote")
                .topics("price.asked")
                .decide(
                    String.class,
                    (item, delivery) ->
                        item.equals("tea")
                            ? Outcome.done().replyJson(3)
                            : Outcome.park("not sold")));

    OnwardClient.Answer answer =
        client.request(Message.to("price.asked").text("tea"), ofSeconds(30));
    Optional<Reply> reply = answer.reply().or(() -> client.reply(answer.id()));
    assertThat(reply.orElseThrow().json(Integer.class)).isEqualTo(3);

    Reply failure =
        client.request(Message.to("price.asked").text("air"), ofSeconds(30)).reply().orElseThrow();
    assertThat(failure.failed()).isTrue();
    assertThat(failure.text()).contains("not sold");
  }

  @Test
  void aRequestThatTimesOutIsAnsweredLaterByAPullConsumer() {
    subscribePull();
    OnwardClient.Answer answer =
        client.request(Message.to("order.placed").key("k").header("a", "b"), Duration.ofMillis(1));
    assertThat(answer.reply()).isEmpty();
    assertThat(client.reply(answer.id())).isEmpty();

    Pulled first = client.pull("billing", 10, ofSeconds(30)).get(0);
    assertThat(List.of(first.id(), first.topic(), first.key(), first.headers(), first.attempt()))
        .isEqualTo(List.of(answer.id(), "order.placed", Optional.of("k"), Map.of("a", "b"), 1));
    assertThat(client.settle("billing", first, Outcome.deferred()))
        .isEqualTo(Settlement.Result.APPLIED);
    client.settle("billing", first, Outcome.retry("busy").after(Duration.ZERO));
    Pulled second = client.pull("billing", 10, ofSeconds(30)).get(0);
    client.settle("billing", second, Outcome.done().reply(new byte[] {-1}, "a/b"));

    assertThat(client.settle("billing", first, Outcome.done())).isEqualTo(Settlement.Result.STALE);
    await().atMost(PATIENCE).until(() -> client.reply(answer.id()).isPresent());
    assertThat(client.reply(answer.id()).orElseThrow().body()).containsExactly(-1);
  }

  @Test
  void pullsAsTheManualShows() {
    subscribePull();
    client.publish(
        List.of(
            Message.to("order.placed").json(new Order("1")),
            Message.to("order.placed").json(new Order("2"))));
    List<Order> charged = new ArrayList<>();

    for (Pulled delivery : client.pull("billing", 100, ofSeconds(20))) {
      charged.add(delivery.json(Order.class));
      client.settle("billing", delivery, Outcome.done());
    }

    assertThat(charged).containsExactly(new Order("1"), new Order("2"));
    JsonNode billing = client.call("GET", "/v1/subscriptions/billing", null);
    assertThat(billing.at("/status/counts/delivered").asInt()).isEqualTo(2);
  }

  @Test
  void closingEndsAWaitingPull() {
    subscribePull();
    CompletableFuture<List<Pulled>> pull =
        CompletableFuture.supplyAsync(() -> client.pull("billing", 1, ofSeconds(50)));
    client.close();
    assertThatThrownBy(pull::join).hasMessageContaining("the client is closed");
  }

  private void subscribePull() {
    client.call(
        "PUT",
        "/v1/subscriptions/billing",
        Subscription.named("billing").topics("order.*").target(Target.PULL).toJson());
  }
}
