package dev.onward.server.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Parked;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.server.console.view.Links;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** The console in a real browser. Each test has subscriptions of its own. */
class ConsoleIT {
  @TempDir static Path folder;
  private static Shop shop;
  private static Browser browser;

  @BeforeAll
  static void start() throws IOException {
    shop = new Shop(folder.resolve("data"));
    browser = new Browser(shop.server.url(), folder.resolve("profile"));
    browser.driver.get(shop.server.signInLink());
  }

  @AfterAll
  static void stop() {
    browser.close();
    shop.close();
  }

  @AfterEach
  void theBrowserHadNoComplaint() {
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void aPersonFindsTheGroupReadsTheErrorFixesTheBodyAndSeesItDelivered() {
    shop.onward.subscriptions().put(shop.http("billing").orderedByKey());
    shop.park(Message.to("billing.due").text("{\"id\": 7, \"currency\": \"EURO\"}"));
    shop.park(Message.to("billing.due").key("ann").text("{\"id\": 42, \"currency\": \"EURO\"}"));
    String held = shop.onward.publish(Message.to("billing.due").key("ann").text("next")).id();

    browser.open(Links.message(held));
    browser.see("#deliveries", "Waits for an earlier message of its key");
    browser.open("/");
    browser.see("#attention", "billing: 2 deliveries parked");
    browser.leave(() -> browser.find("#attention a[href$=billing]").click());
    assertThat(browser.count("#groups tbody tr")).isOne();
    browser.leave(() -> browser.find("#groups a").click());
    browser.see("#total", "2 deliveries");
    browser.leave(() -> browser.find("#deliveries a").click());
    browser.see("#error", "unknown currency EURO");
    browser.type("body", "{\"id\": 42, \"currency\": \"EUR\"}");
    browser.follow("Retry");

    browser.see("#deliveries", "Delivered");
    browser.see(".timeline", "Rejected");
    browser.see(".timeline", "by admin");
    browser.click("The message before this edit");
    browser.see(".original", "\"currency\": \"EURO\"");
    Shop.until(() -> shop.acceptedBy("billing").size() == 2);
    assertThat(shop.acceptedBy("billing"))
        .map(body -> new String(body, UTF_8))
        .containsExactly("{\"id\": 42, \"currency\": \"EUR\"}", "next");
  }

  @Test
  void aBodyThatIsLeftAloneKeepsItsBytesAndItsIdempotencyKey() {
    Queue<Delivery> delivered = shop.parkingOnce("intact", "no");
    List<byte[]> bodies =
        List.of(
            "\n\uFEFF a\r\nb\nc\rd\u0085\u2028\u001b😀 &amp; </textarea>\t\r\n".getBytes(UTF_8),
            "caf\u00e9\0\r\n".getBytes(ISO_8859_1),
            new byte[0]);
    for (byte[] body : bodies) {
      Map<String, String> headers = Map.of("note", " two\r\nlines\u2028 \"é\" ");
      Parked parked = shop.park(Message.to("intact.x").bytes(body).headers(headers));
      browser.open(Links.parked(parked.id()));
      browser.follow("Retry");

      Shop.until(() -> !delivered.isEmpty());
      Delivery delivery = delivered.remove();
      assertThat(delivery.body()).isEqualTo(body);
      assertThat(delivery.headers()).isEqualTo(headers);
      assertThat(delivery.contentType()).isEmpty();
      assertThat(delivery.idempotencyKey()).isEqualTo(delivery.id());
    }
  }

  @Test
  void anEditKeepsTheBodysKindOfLineBreak() {
    Queue<Delivery> delivered = shop.parkingOnce("breaks", "no");
    for (String end : List.of("\n", "\r\n")) {
      browser.open(Links.parked(shop.park(Message.to("breaks.x").text("a" + end + "b")).id()));
      browser.find("[name=body]").sendKeys("\nc");
      browser.follow("Retry");

      Shop.until(() -> !delivered.isEmpty());
      assertThat(delivered.remove().text()).isEqualTo("a" + end + "b" + end + "c");
    }
  }

  @Test
  void anInvalidMessageGetsANewTopicHeadersAndABodyFromAFile() throws IOException {
    Queue<Delivery> delivered = new ConcurrentLinkedQueue<>();
    shop.onward
        .subscriptions()
        .put(
            Subscription.named("mended")
                .topics("mended.x")
                .handle(byte[].class, (body, delivery) -> delivered.add(delivery)));
    shop.onward
        .parked()
        .parkInvalid(
            "mended x",
            new byte[] {0, 1},
            Message.to("invalid"),
            Parked.Reason.INVALID,
            "a space in the topic",
            null);
    byte[] bytes = {0, -1, 13, 10, 10, -128};
    Path file = Files.write(folder.resolve("body.bin"), bytes);

    browser.open("/parked?reason=invalid&q=a%20space");
    browser.leave(() -> browser.find("#deliveries a").click());
    browser.type("headers", "{\"region\": \"eu\"}");
    browser.follow("Retry");
    browser.see("[role=alert]", "topic");
    browser.type("topic", "mended.x");
    browser.find("[type=file]").sendKeys(file.toString());
    Shop.until(() -> browser.count("input:invalid") == 0);
    browser.follow("Retry");

    Shop.until(() -> !delivered.isEmpty());
    assertThat(delivered.element().body()).isEqualTo(bytes);
    assertThat(delivered.element().headers()).containsEntry("region", "eu");
  }

  @Test
  void aBulkRetryTakesOnlyWhatItsDryRunCounted() {
    Queue<Delivery> delivered = shop.parkingOnce("bulk", "not now");
    shop.onward.publish(
        IntStream.range(0, 60)
            .mapToObj(i -> Message.to("bulk.x").json(Map.of("lot", i % 2)))
            .toList());
    Shop.until(() -> shop.parked("bulk") == 60);

    browser.open(Links.parkedOf("bulk"));
    browser.click("More filters");
    browser.type("field", "lot=1");
    browser.follow("Apply filters");
    assertThat(browser.driver.getCurrentUrl()).endsWith("/parked?subscription=bulk&field=lot%3D1");
    browser.follow("Retry these");
    browser.see("h1", "Retry 30 deliveries?");
    assertThat(shop.parked("bulk")).isEqualTo(60);
    shop.park(Message.to("bulk.x").json(Map.of("lot", 1)));
    browser.follow("Retry 30 deliveries");

    browser.see(".badge", "Finished");
    browser.see("#progress", "30 of 30");
    Shop.until(() -> delivered.size() == 30);
    assertThat(shop.parked("bulk")).isEqualTo(31);
  }

  @Test
  void aSubscriptionIsCreatedTestedPausedEditedReplayedAndDeleted() {
    browser.open("/new/subscription");
    browser.type("name", "ship?é");
    browser.type("topics", "ship.*");
    browser.type("target.url", shop.hook("ship"));
    browser.follow("Create subscription");
    String secret = browser.text("#secret");
    assertThat(secret).startsWith("whsec_");

    browser.follow("Send a test message");
    browser.follow("Publish");
    browser.see("#deliveries", "Delivered");
    browser.follow("ship?é");
    browser.follow("Pause");
    assertThat(shop.status("ship?é").paused()).isTrue();

    browser.follow("Edit");
    assertThat(browser.driver.getPageSource()).doesNotContain(secret);
    browser.type("timeout", "5");
    browser.follow("Save changes");
    browser.see("[role=alert]", "add a unit");
    browser.type("timeout", "5s");
    browser.follow("Save changes");
    Subscription saved = shop.status("ship?é").subscription();
    assertThat(saved.timeout()).isEqualTo(Duration.ofSeconds(5));
    assertThat(shop.onward.subscriptions().put(saved).subscription().toJson().toString())
        .contains(secret);

    browser.click("Replay…");
    browser.type("since", "1h");
    browser.follow("Replay");
    browser.follow("Resume");
    browser.see("#delivered", "2");
    browser.click("Delete…");
    browser.follow("Delete");
    assertThat(shop.onward.subscriptions().get("ship?é")).isEmpty();
  }

  @Test
  void htmlInABodyAnErrorOrAKeyShowsAsText() {
    String html = "</textarea></pre><b id=\"markup\">bold</b>";
    shop.parkingOnce("markup", html);
    Parked parked =
        shop.park(
            Message.to("markup.x").text(html).contentType("text/html").key(html).header("h", html));

    for (String path :
        List.of(
            Links.parkedOf("markup"),
            Links.parked(parked.id()),
            Links.message(parked.message().id()),
            Links.subscription("markup"),
            "/messages?q=markup.x")) {
      browser.open(path);
      assertThat(browser.text("main")).as(path).contains(html);
      assertThat(browser.count("#markup")).as(path).isZero();
    }
  }

  @Test
  void theKeyboardReachesSectionsRowsAndSearch() {
    shop.onward
        .subscriptions()
        .put(Subscription.named("keyboard").topics("keyboard.x").target(Target.PULL));
    browser.open("/sources");

    browser.leave(() -> new Actions(browser.driver).sendKeys("gs").perform());
    browser.leave(() -> new Actions(browser.driver).sendKeys("/keyb", Keys.ENTER).perform());
    browser.leave(() -> new Actions(browser.driver).sendKeys("j", Keys.ENTER).perform());

    assertThat(browser.text("h1")).isEqualTo("keyboard");
  }

  @Test
  void theOverviewUpdatesItselfAndKeepsTheChosenTheme() {
    browser.open("/");
    browser.find("#theme").click();
    browser.open("/");
    assertThat(browser.count("html[data-theme=dark]")).isOne();
    browser.driver.executeScript("localStorage.clear()");

    shop.onward
        .subscriptions()
        .put(Subscription.named("live").topics("live.x").target(Target.PULL));
    shop.onward.publish(Collections.nCopies(1500, Message.to("live.x")));

    browser.see(".chart.info .figure", "1,5");
    shop.onward.subscriptions().delete("live", true);
  }

  @Test
  void noPageIsWiderThanAPhone() throws IOException {
    String name = "wide" + "w".repeat(80);
    shop.parkingOnce(name, "e".repeat(400));
    Parked parked = shop.park(Message.to(name + ".x").text("b".repeat(400)).key("k".repeat(200)));
    browser.screen(360, 800, "dark");
    try {
      List<String> paths =
          List.of(
              "/",
              "/subscriptions",
              Links.subscription(name),
              "/new/subscription",
              "/parked",
              Links.parked(parked.id()),
              "/parked/bulk/discard?subscription=" + name,
              "/messages",
              Links.message(parked.message().id()),
              "/sources",
              "/actions");
      for (String path : paths) {
        browser.open(path);
        assertThat(browser.count("h1")).as(path).isOne();
        assertThat(
                (Long) browser.driver.executeScript("return document.documentElement.scrollWidth"))
            .as(path)
            .isLessThanOrEqualTo(360);
      }
    } finally {
      browser.screen(1360, 900, "light");
      shop.onward.subscriptions().delete(name, true);
    }
  }
}
