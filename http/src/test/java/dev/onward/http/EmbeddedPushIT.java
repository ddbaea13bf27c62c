package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.Attempt;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.Published;
import dev.onward.Retry;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Target;
import io.vertx.core.buffer.Buffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The target in a real node, which finds it on the class path. */
class EmbeddedPushIT {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Message ORDER = Message.to("order.placed").text("7");

  @AutoClose final Receiver receiver = new Receiver();
  Onward onward;

  @BeforeEach
  void start(@TempDir Path folder) {
    onward =
        Onward.builder(folder.resolve("onward.db"))
            .maxBody(10_000)
            .shutdownTimeout(Duration.ZERO)
            .start();
  }

  @AfterEach
  void stop() {
    onward.close();
  }

  @Test
  void theSameBytesArriveSignedOnReplayToo() throws Exception {
    String url = receiver.url("/hook");
    String secret = HttpTarget.newSecret();
    Target hook = HttpTarget.to(url).secrets(secret).build();
    onward.subscriptions().put(Subscription.named("billing").topics("order.*").target(hook));
    String body = "{ \"z\":1.0 ,\r\n\t\"a\" : \"é\\u00e9\" } ";
    String id = onward.publish(ORDER.contentType("application/json").text(body)).id();
    awaitCount("billing", State.DELIVERED, 1);
    onward.subscriptions().replay("billing", Instant.EPOCH, null, false);

    for (Receiver.Seen seen : List.of(receiver.next(), receiver.next())) {
      assertThat(seen.body()).isEqualTo(body.getBytes(UTF_8));
      assertThat(seen.header("Idempotency-Key")).isEqualTo('"' + id + '"');
      seen.verify(secret);
    }
  }

  @Test
  void aCloudEventReplayedWithANewKeyHasANewId() throws Exception {
    put(hook("events").target(HttpTarget.to(receiver.url("/")).cloudEvents().build()));
    onward.publish(ORDER.header("ce-id", "e1"));
    awaitCount("events", State.DELIVERED, 1);
    onward.subscriptions().replay("events", Instant.EPOCH, null, true);

    assertThat(receiver.next().header("ce-id")).isEqualTo("e1");
    assertThat(receiver.next().header("ce-id")).isNotBlank().isNotEqualTo("e1");
  }

  @Test
  void aHungEndpointWithABacklogHoldsUpNoOtherOnItsHost() {
    receiver.onRequest(seen -> {
      if (!seen.request().path().equals("/hung")) {
        seen.answer(200, "");
      }
    });
    put(hook("hung").timeout(Duration.ofHours(1)));
    put(hook("well"));
    onward.publish(Collections.nCopies(500, ORDER));

    awaitCount("well", State.DELIVERED, 500);
    await().atMost(PATIENCE).until(() -> requestsTo("/hung").size() == 64);
  }

  @Test
  void aHugeAnswerIsRecordedByItsStart() {
    Buffer megabyte = Buffer.buffer("x".repeat(1 << 20));
    receiver.onRequest(seen -> {
      seen.request().response().setStatusCode(400).putHeader("Content-Length", "" + (100 << 20));
      IntStream.range(0, 100).forEach(i -> seen.request().response().write(megabyte));
    });
    put(hook("big"));
    String id = onward.publish(ORDER).id();

    awaitCount("big", State.PARKED, 1);
    Attempt attempt = attempts(id).get(0);
    assertThat(attempt.status()).isEqualTo(400);
    assertThat(attempt.detail()).startsWith("HTTP 400: xxx").hasSizeLessThan(1_100);
  }

  @Test
  void anEndpointThatClosesIdleConnectionsCostsNoAttempt() {
    try (Receiver impatient = new Receiver()) {
      put(hook("idle").target(HttpTarget.to(impatient.url("/")).build()));
      for (int round = 1; round <= 3; round++) {
        onward.publish(Collections.nCopies(5, ORDER));
        awaitCount("idle", State.DELIVERED, 5L * round);
        impatient.closeUsedConnections();
      }
      assertThat(onward.subscriptions().get("idle").orElseThrow().failedAttempts()).isZero();
    }
  }

  @Test
  void aRedirectIsNeitherFollowedNorDelivered() {
    receiver.answer(301, "", "Location", receiver.url("/moved"));
    put(hook("old").retry(Retry.delays()));
    onward.publish(ORDER);

    awaitCount("old", State.PARKED, 1);
    assertThat(requestsTo("/moved")).isEmpty();
  }

  @Test
  void threeSubscriptionsEachMakeExactlyTheirOwnAttempts() {
    receiver.answer(500, "no");
    Map<String, Integer> allowed = Map.of("a", 2, "b", 3, "c", 4);
    allowed.forEach((name, count) ->
        put(hook(name).retry(Retry.fixed(Duration.ofMillis(5)).maxAttempts(count))));
    onward.publish(ORDER);

    allowed.forEach((name, count) -> {
      awaitCount(name, State.PARKED, 1);
      assertThat(requestsTo("/" + name))
          .map(seen -> Integer.valueOf(seen.header("Onward-Attempt")))
          .isEqualTo(IntStream.rangeClosed(1, count).boxed().toList());
    });
  }

  @Test
  void pauseHoldsRetriesTooAndResumeLosesNothing() {
    Set<String> taken = ConcurrentHashMap.newKeySet();
    AtomicBoolean failing = new AtomicBoolean(true);
    receiver.onRequest(seen -> {
      boolean take = !failing.get() || seen.request().path().equals("/clock");
      if (take && seen.request().path().equals("/busy")) {
        taken.add(seen.header("webhook-id"));
      }
      seen.answer(take ? 200 : 500, "");
    });
    put(hook("busy").retry(Retry.fixed(Duration.ofMillis(20)).unlimited()));
    put(hook("clock").topics("tick"));
    List<Published> published = new ArrayList<>(onward.publish(Collections.nCopies(100, ORDER)));
    await().atMost(PATIENCE).until(() -> receiver.all.size() > 150);

    onward.subscriptions().pause("busy");
    awaitCount("busy", State.RUNNING, 0);
    int before = requestsTo("/busy").size();
    published.addAll(onward.publish(Collections.nCopies(100, ORDER)));
    onward.publish(Message.to("tick").delay(Duration.ofMillis(200)));
    awaitCount("clock", State.DELIVERED, 1);
    assertThat(requestsTo("/busy")).hasSize(before);

    failing.set(false);
    onward.subscriptions().resume("busy");
    awaitCount("busy", State.DELIVERED, 200);
    assertThat(taken).hasSameElementsAs(published.stream().map(Published::id).toList());
  }

  @Test
  void theTimeOutCoversTheResponsesBodyAndFreesTheConnection() {
    receiver.onRequest(seen -> seen.request().response().setChunked(true).write("never ends"));
    put(hook("slow").timeout(Duration.ofMillis(300)).retry(Retry.delays()));
    String id = onward.publish(ORDER).id();

    awaitCount("slow", State.PARKED, 1);
    assertThat(attempts(id)).extracting(Attempt::outcome).containsExactly(Outcome.Kind.UNAVAILABLE);
    await().atMost(PATIENCE).until(() -> receiver.closed.get() == receiver.opened.get());
  }

  @Test
  void retryAfterSetsTheNextAttempt() {
    receiver.answer(503, "", "Retry-After", "3600");
    put(hook("later"));
    String id = onward.publish(ORDER).id();

    awaitCount("later", State.RETRYING, 1);
    assertThat(onward.messages().status(id).orElseThrow().deliveries().get(0).nextAttemptAt())
        .isAfter(attempts(id).get(0).at().plusSeconds(3_599));
  }

  @Test
  void theResponseIsPushedAsAReplyAndOneOverTheLimitFails() throws Exception {
    try (Receiver caller = new Receiver()) {
      put(hook("api"));
      put(hook("caller").topics("answers").target(HttpTarget.to(caller.url("/")).build()));
      for (int size : new int[] {10_000, 10_001}) {
        receiver.answer(200, "x".repeat(size), "Content-Type", "text/csv");
        String id = onward.publish(ORDER.replyTo("answers").header("cart", "9")).id();

        Receiver.Seen reply = caller.next();
        assertThat(reply.headers())
            .containsEntry("Onward-Correlation-Id", id)
            .containsEntry("Onward-Header-cart", "9")
            .containsEntry("Onward-Reply-Status", size == 10_000 ? "ok" : "failed")
            .containsEntry("Content-Type", size == 10_000 ? "text/csv" : "application/json");
        assertThat(reply.body().length == 10_000).isEqualTo(size == 10_000);
      }
    }
  }

  @Test
  void aDeferredDeliveryIsSettledByTheReceiptInItsCallback() throws Exception {
    receiver.answer(202, "");
    put(
        hook("job")
            .target(
                HttpTarget.to(receiver.url("/")).deferOn202("https://shop.test/onward").build()));
    onward.publish(ORDER);
    String callback = receiver.next().header("Onward-Callback");
    awaitCount("job", State.AWAITING, 1);

    onward
        .subscriptions()
        .settle(callback.replace("https://shop.test/onward/v1/callbacks/", ""), Outcome.done());
    awaitCount("job", State.DELIVERED, 1);
  }

  @Test
  void webhookIdChangesAfterEditAndNewKey() throws Exception {
    String secret = HttpTarget.newSecret();
    receiver.onRequest(seen -> seen.answer(receiver.all.size() == 1 ? 500 : 200, ""));
    put(
        hook("billing")
            .retry(Retry.delays())
            .target(HttpTarget.to(receiver.url("/")).secrets(secret).build()));
    String id = onward.publish(ORDER).id();
    awaitCount("billing", State.PARKED, 1);
    Parked parked = onward.parked().search(ParkedFilter.ALL, 1, null).items().getFirst();
    onward.parked().retry(parked.id(), Parked.Edit.ofBody("8".getBytes(UTF_8)));
    awaitCount("billing", State.DELIVERED, 1);
    onward.subscriptions().replay("billing", Instant.EPOCH, null, true);
    awaitCount("billing", State.DELIVERED, 2);

    assertThat(receiver.all)
        .map(seen -> seen.header("webhook-id"))
        .hasSize(3)
        .startsWith(id)
        .doesNotHaveDuplicates();
    for (Receiver.Seen seen : receiver.all) {
      seen.verify(secret);
      assertThat(seen.header("Onward-Message-Id")).isEqualTo(id);
      assertThat(seen.header("Idempotency-Key")).isEqualTo('"' + seen.header("webhook-id") + '"');
    }
  }

  @Test
  void replyDoesNotInheritContentEncodingOfRequest() throws Exception {
    put(hook("api"));
    put(hook("caller").topics("answers"));
    onward.publish(ORDER.replyTo("answers").header("Content-Encoding", "gzip"));

    assertThat(receiver.next().header("Content-Encoding")).isEqualTo("gzip");
    assertThat(receiver.next().header("Content-Encoding")).isNull();
  }

  private Subscription hook(String name) {
    return Subscription.named(name)
        .topics("order.*")
        .target(HttpTarget.to(receiver.url("/" + name)).build());
  }

  private void put(Subscription subscription) {
    onward.subscriptions().put(subscription);
  }

  private List<Receiver.Seen> requestsTo(String path) {
    return receiver.all.stream().filter(seen -> seen.request().path().equals(path)).toList();
  }

  private List<Attempt> attempts(String id) {
    return onward.messages().status(id).orElseThrow().deliveries().get(0).attempts();
  }

  private void awaitCount(String name, State state, long count) {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(() ->
            assertThat(onward.subscriptions().get(name).orElseThrow().count(state))
                .isEqualTo(count));
  }
}
