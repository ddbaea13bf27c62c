package dev.onward.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.fixtures.Programs;
import dev.onward.server.Http;
import dev.onward.server.console.view.Links;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the console lets whom do, and what it answers, over plain HTTP. */
class ConsoleTest {
  @TempDir static Path folder;
  private static Shop shop;
  private static Visitor admin;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop(folder);
    admin = Visitor.signedIn(shop, Shop.TOKEN);
  }

  @AfterAll
  static void stop() {
    shop.close();
  }

  @Test
  void aSharedLinkLeadsThroughSignInToItsPageAndNeverToAnotherHost() {
    Visitor visitor = new Visitor(shop);
    assertThat(Visitor.location(visitor.get("/parked?q=a")))
        .isEqualTo("/sign-in?next=%2Fparked%3Fq%3Da");
    assertThat(visitor.signIn("wrong", "/").statusCode()).isEqualTo(401);

    HttpResponse<String> signedIn = visitor.signIn(" " + Shop.TOKEN + "\n", "/parked?q=a");

    assertThat(Visitor.location(signedIn)).isEqualTo("/parked?q=a");
    assertThat(signedIn.headers().firstValue("Set-Cookie").orElseThrow())
        .containsIgnoringCase("HttpOnly")
        .contains("SameSite=Lax")
        .doesNotContain(Shop.TOKEN);
    for (String next :
        List.of("//127.0.0.1", "/%5C127.0.0.1", "/%09/127.0.0.1", "http://127.0.0.1")) {
      assertThat(Visitor.location(visitor.get("/sign-in?next=" + next))).isEqualTo("/");
    }
  }

  @Test
  void aSignInLinkWorksOnce() {
    String link = shop.server.signInLink();
    Visitor first = new Visitor(shop);

    first.get(link);

    assertThat(first.get("/").statusCode()).isEqualTo(200);
    assertThat(new Visitor(shop).get(link).statusCode()).isEqualTo(401);
  }

  @Test
  void aSignInIsKnownToOtherNodesUntilItExpiresOrIsEnded() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    SignIns one =
        new SignIns(
            shop.onward.registry("sign-in-test"),
            shop.onward.registry("link-test"),
            shop.tokens,
            now::get);
    SignIns other =
        new SignIns(
            shop.onward.registry("sign-in-test"),
            shop.onward.registry("link-test"),
            shop.tokens,
            now::get);
    String kept = one.begin(shop.tokens.admin());
    String ended = one.begin(shop.tokens.admin());
    String link = one.newLink(shop.tokens.admin());

    one.end(ended);
    assertThat(other.callerInStore(kept)).isPresent();
    assertThat(other.callerInStore(ended)).isEmpty();
    assertThat(shop.onward.registry("sign-in-test").all().toString()).doesNotContain(kept);

    now.set(now.get().plus(Duration.ofHours(25)));
    assertThat(other.callerInStore(kept)).isEmpty();
    assertThat(one.useLink(link)).isEmpty();
  }

  @Test
  void deletingATokenEndsItsSignInEvenIfTheNameIsUsedAgain() {
    Visitor visitor = Visitor.signedIn(shop, shop.token("leaver", "admin"));

    shop.tokens.delete(shop.tokens.admin(), "leaver");
    shop.token("leaver", "admin");

    assertThat(Visitor.location(visitor.get("/"))).isEqualTo("/sign-in");
    assertThat(visitor.post("/new/message", "topic", "a.b").statusCode()).isEqualTo(401);
  }

  @Test
  void aReaderSeesEverythingAndChangesNothing() {
    shop.parkingOnce("guarded", "no");
    Parked parked = shop.park(Message.to("guarded.x").text("kept"));
    String one = Links.parked(parked.id());
    String message = Links.message(parked.message().id());
    Visitor reader = Visitor.signedIn(shop, shop.token("reader", "read"));

    for (String page :
        List.of(
            "/",
            "/subscriptions",
            "/subscriptions/guarded",
            "/parked",
            one,
            "/messages",
            message,
            "/actions")) {
      HttpResponse<String> response = reader.get(page);
      assertThat(response.statusCode()).as(page).isEqualTo(200);
      assertThat(response.body().replace("method=\"post\" action=\"/sign-out\"", ""))
          .as(page)
          .doesNotContain("method=\"post\"");
    }
    Stream.concat(
            Stream.of("pause", "resume", "replay", "delete", "edit")
                .map(verb -> "/subscriptions/guarded/" + verb),
            Stream.of(
                one + "/retry",
                one + "/discard",
                message + "/cancel",
                "/parked/bulk/retry",
                "/parked/bulk/discard",
                "/jobs/1/stop",
                "/new/subscription",
                "/new/message"))
        .forEach(
            change -> assertThat(reader.post(change).body()).as(change).contains("admin scope"));
    assertThat(shop.parked("guarded")).isOne();
  }

  @Test
  void aPublishScopeCoversOnlyItsTopicsAndDoesNotOpenTheConsole() {
    assertThat(new Visitor(shop).signIn(shop.token("writer", "publish:>"), "/").statusCode())
        .isEqualTo(403);
    Visitor tester = Visitor.signedIn(shop, shop.token("tester", "read", "publish:trial.*"));

    assertThat(Visitor.location(tester.post("/new/message", "topic", "trial.x")))
        .startsWith("/messages/");
    assertThat(tester.post("/new/message", "topic", "order.x").statusCode()).isEqualTo(403);
  }

  @Test
  void aFormWithoutItsCsrfTokenIsRefusedAndOneWithItIsRecordedByName() {
    shop.onward.subscriptions().put(shop.http("forms"));
    Visitor dana = Visitor.signedIn(shop, shop.token("dana", "admin"));

    assertThat(dana.post("/subscriptions/forms/pause", "csrf", "").statusCode()).isEqualTo(403);
    assertThat(new Visitor(shop).post("/sign-in", "token", Shop.TOKEN).statusCode()).isEqualTo(403);
    assertThat(shop.status("forms").paused()).isFalse();

    dana.post("/subscriptions/forms/pause");
    assertThat(shop.status("forms").paused()).isTrue();
    assertThat(shop.onward.operations().actions(1, null).items().get(0).actor()).isEqualTo("dana");
  }

  @Test
  void aStrangersLargeFormIsRefused() {
    assertThat(new Visitor(shop).post("/sign-in", "token", "x".repeat(100_000)).statusCode())
        .isEqualTo(413);
  }

  @Test
  void aStoredBodyIsOnlyEverADownloadAndPagesHaveAStrictPolicy() {
    shop.parkingOnce("pages", "no");
    Parked parked = shop.park(Message.to("pages.x").text("<h1>hi</h1>").contentType("text/html"));
    String message = Links.message(parked.message().id());
    List<HttpResponse<String>> bodies =
        new ArrayList<>(
            List.of(admin.get(Links.parked(parked.id()) + "/body"), admin.get(message + "/body")));
    shop.onward.parked().retry(parked.id(), Parked.Edit.ofBody(new byte[1]));
    bodies.add(admin.get(message + "/originals/0"));

    for (HttpResponse<String> body : bodies) {
      assertThat(body.body()).isEqualTo("<h1>hi</h1>");
      assertThat(body.headers().allValues("Content-Type"))
          .containsExactly("application/octet-stream");
      assertThat(body.headers().allValues("X-Content-Type-Options")).containsExactly("nosniff");
      assertThat(body.headers().firstValue("Content-Disposition").orElseThrow())
          .startsWith("attachment");
    }
    assertThat(admin.get("/").headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
  }

  @Test
  void eachFilterNarrowsTheSearchAndTheExport() {
    shop.parkingOnce("sieve", "no");
    shop.park(Message.to("sieve.hay").json(Map.of("a", Map.of("b", 1))));
    Parked needle =
        shop.park(
            Message.to("sieve.pin")
                .key("k")
                .header("region", "eu")
                .json(Map.of("a", Map.of("b", "100%"))));

    for (String filter :
        List.of(
            "topic=sieve.pin",
            "key=k",
            "header=region%3Deu",
            "field=a.b%3D100%25",
            "q=100%25",
            "since=" + needle.parkedAt())) {
      String query = "?subscription=sieve&reason=rejected&cause=no&" + filter;
      assertThat(admin.get("/parked" + query).body())
          .as(filter)
          .contains(">1 delivery<", needle.id());
      Message exported =
          Message.fromJson(
              JsonMapper.shared().readTree(admin.get("/parked/export" + query).body()));
      assertThat(exported.body()).isEqualTo(needle.message().body());
    }
    assertThat(admin.get("/parked?subscription=sieve&until=1h").body())
        .contains("No parked delivery matches");
  }

  @Test
  void aMistypedFilterIsRefusedAndNeverWidensABulkAction() {
    assertThat(admin.get("/parked?since=5").body()).contains("add a unit");
    assertThat(admin.get("/parked/bulk/discard?subscripton=x").statusCode()).isEqualTo(400);
    assertThat(admin.get("/parked/bulk/discard?header=region").statusCode()).isEqualTo(400);
    assertThat(admin.post("/parked/bulk/discard", "count", "1").statusCode()).isEqualTo(400);
  }

  @Test
  void aJavaSubscriptionIsShownButLeftToItsApplication() {
    shop.parkingOnce("in-code", "no");

    assertThat(admin.get("/subscriptions/in-code").body())
        .contains("A Java application")
        .doesNotContain("/edit", "/delete");
    assertThat(
            admin
                .post("/subscriptions/in-code/edit", "topics", "a", "target.type", "pull")
                .statusCode())
        .isEqualTo(409);
    assertThat(admin.post("/subscriptions/in-code/delete", "force", "true").statusCode())
        .isEqualTo(409);
    assertThat(
            admin
                .post("/new/subscription", "name", "in-code", "topics", "a", "target.type", "pull")
                .statusCode())
        .isEqualTo(409);
  }

  @Test
  void aSecretIsShownOnlyWhenItIsMade() {
    Function<String, String> edit =
        url ->
            admin
                .post(
                    "/subscriptions/moved/edit",
                    "topics",
                    "moved.x",
                    "target.type",
                    "http",
                    "target.url",
                    url)
                .body();
    shop.onward.subscriptions().put(shop.http("moved"));

    assertThat(edit.apply(shop.hook("other-path"))).doesNotContain("whsec_");
    assertThat(edit.apply(shop.hook("moved").replace("127.0.0.1", "localhost"))).contains("whsec_");
  }

  @Test
  void theListOfSubscriptionsIsPagedAndSearched() {
    for (int i = 100; i < 160; i++) {
      shop.onward
          .subscriptions()
          .put(Subscription.named("tenant-" + i).topics("tenant." + i).target(Target.PULL));
    }
    admin.post("/subscriptions/tenant-159/pause");

    assertThat(admin.get("/subscriptions?q=TENANT").body())
        .contains(">tenant-149<", "after=tenant-149")
        .doesNotContain(">tenant-150<");
    assertThat(admin.get("/subscriptions?q=tenant&after=tenant-149").body())
        .contains(">tenant-150<")
        .doesNotContain("Next page");
    assertThat(admin.get("/subscriptions?show=troubled").body())
        .contains(">tenant-159<")
        .doesNotContain(">tenant-158<");
    assertThat(admin.get("/subscriptions").body())
        .contains("Next page")
        .doesNotContain(">tenant-159<");
  }

  @Test
  void showsUrlPathsOnlyToAdmin() {
    shop.onward
        .subscriptions()
        .put(
            Subscription.named("masked")
                .withJson(
                    JsonMapper.shared()
                        .readTree(
                            Http.bytes(
                                "{'topics': ['masked'], 'target': {'type': 'http', 'url': '"
                                    + shop.hook("t0ken")
                                    + "'}}"))));
    Http api = new Http(shop.server.url(), Shop.TOKEN);
    api.put(
            "/v1/sources/masked",
            "{'type': 'amqp', 'queue': 'a', 'topic': 'a', 'url': 'amqp://127.0.0.1:"
                + Programs.freePort()
                + "/t0ken'}")
        .is(201);
    Visitor reader = Visitor.signedIn(shop, shop.token("url-reader", "read"));

    for (String page : List.of("/subscriptions/masked", "/sources")) {
      assertThat(admin.get(page).body()).as(page).contains("/t0ken");
      assertThat(reader.get(page).body()).as(page).contains("/********").doesNotContain("t0ken");
    }
    api.delete("/v1/sources/masked").is(204);
  }

  @Test
  void appliesAnEditThatChangesOnlyTheCaseOfAHeaderName() {
    Queue<Delivery> delivered = shop.parkingOnce("cased", "no");
    Parked parked = shop.park(Message.to("cased.x").text("a").header("__typeID__", "Order"));
    assertThat(admin.get(Links.parked(parked.id())).body()).contains("__typeID__");

    admin.post(
        Links.parked(parked.id()) + "/retry",
        "body",
        "a",
        "contentType",
        parked.message().contentType().orElseThrow(),
        "headers",
        "{\"__TypeId__\": \"Order\"}");

    Shop.until(() -> !delivered.isEmpty());
    assertThat(List.copyOf(delivered.remove().headers().keySet())).containsExactly("__TypeId__");
  }

  @ParameterizedTest
  @CsvSource({"done, DELIVERED, Delivered", "retry, CANCELLED, Attempt failed"})
  void showsCancellationDuringAnAttemptAsARequest(
      String outcome, State expectedState, String expectedEvent) {
    String name = "cancel-" + outcome;
    Http api = new Http(shop.server.url(), Shop.TOKEN);
    api.subscribe(name);
    String id = api.publish(name, "x");
    String page = Links.message(id);
    JsonNode delivery = api.pull(name);
    assertThat(admin.get(page).body()).contains("data-opens=\"#cancel\"");

    admin.post(page + "/cancel");
    assertThat(admin.get(page).body())
        .contains("<h3>Cancellation requested</h3>", "An attempt is in progress")
        .doesNotContain("<h3>Cancelled</h3>");
    api.settle(name, delivery, "'outcome': '" + outcome + "'");

    Shop.until(() -> shop.status(name).count(expectedState) == 1);
    assertThat(admin.get(page).body())
        .contains("<h3>Cancellation requested</h3>", "<h3>" + expectedEvent + "</h3>");
  }
}
