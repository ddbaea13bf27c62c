package dev.onward.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.Subscription;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CommandsIT extends WithServer {
  @Test
  void subscribingShowsTheSecretOnceAndAChangeKeepsTheRest() {
    String url = server.url() + "/hook";
    assertThat(
            cli.run(
                    "subscribe",
                    name,
                    name + ".*",
                    "other",
                    url,
                    "--ordered",
                    "--delays",
                    "1m,2m",
                    "--filter",
                    "region=eu",
                    "--filter",
                    "region=us",
                    "--set",
                    "parkOn=[400, 404]")
                .ok())
        .contains("Created " + name, "whsec_");
    assertThat(cli.run("subscribe", name, name, url, "--rate", "5/s").ok())
        .contains("Updated")
        .doesNotContain("whsec_");

    Subscription changed = definition();
    assertThat(changed.topics()).containsExactly(name);
    assertThat(changed.ordered()).isTrue();
    assertThat(changed.filter()).isEqualTo(Map.of("region", List.of("eu", "us")));
    assertThat(changed.parkOnStatus()).containsExactlyInAnyOrder(400, 404);
    assertThat(changed.toJson().at("/retry/delays").toString()).isEqualTo("[\"1m\",\"2m\"]");

    cli.run("subscribe", name, name, url, "--no-ordered").ok();
    assertThat(definition().ordered()).isFalse();
    assertThat(definition().rate()).isPresent();
    cli.run("subscribe", name, name, url, "--replace").ok();
    assertThat(definition().rate()).isEmpty();
  }

  @Test
  void newDelaysLeaveUnlimitedAttemptsUnlimited() {
    cli.run("subscribe", name, name, "pull", "--max-attempts", "unlimited").ok();
    cli.run("subscribe", name, name, "pull", "--delays", "1m,5m").ok();
    assertThat(definition().toJson().at("/retry/maxAttempts").asString()).isEqualTo("unlimited");
  }

  @Test
  void aBrokersTlsSchemeNamesItsType() {
    cli.run("subscribe", name, name, "kafkas://127.0.0.1:1", "--set", "target.remoteTopic=a").ok();
    assertThat(definition().target().type()).isEqualTo("kafka");
    cli.run("subscribe", name, name, "tls://127.0.0.1:1", "--set", "target.subject=a").ok();
    assertThat(definition().target().type()).isEqualTo("nats");
  }

  @Test
  void aMistakeInASubscriptionNamesItsField() {
    assertThat(cli.run("subscribe", name, name, "pull", "--timeout", "5").failure())
        .contains("timeout", "add a unit");
    assertThat(cli.run("subscribe", name, name, "localhost:9000").failure()).contains("http://");
  }

  @Test
  void aSubscriptionWithWorkIsDeletedOnlyByForce() {
    subscribe();
    cli.run("publish", name, "a").ok();

    assertThat(cli.run("unsubscribe", name).failure()).contains("--force");
    cli.run("unsubscribe", name, "--force").ok();
    assertThat(server.onward().subscriptions().get(name)).isEmpty();
  }

  @Test
  void statusShowsPausesAndCounts() {
    subscribe();
    cli.run("pause", name).ok();
    cli.pipe("1\n2\n", "publish", name).ok();
    assertThat(cli.run("status").ok()).contains("Ready.").containsPattern(name + " +paused +2 ");

    cli.run("resume", name).ok();
    take(2, each -> Outcome.done());
    assertThat(
            cli.run("status", name, "--json")
                .json()
                .at("/subscriptions/0/status/counts/delivered")
                .asInt())
        .isEqualTo(2);
  }

  @Test
  void aWatchSeesAChange() throws Exception {
    subscribe();
    String screens =
        cli.follow(
            seen -> {
              if (seen.contains("active")) {
                server.onward().subscriptions().pause(name);
              }
              return seen.contains("paused");
            },
            "status",
            name,
            "--watch");
    assertThat(screens).containsSubsequence("active", "Ready.", "paused");
  }

  @Test
  void tailShowsEarlierMessagesAndThenNewOnes() throws Exception {
    cli.run("publish", name, "before\nit").ok();
    String lines =
        cli.follow(
            seen -> {
              server.onward().publish(Message.to(name).text("after").idempotencyKey("once"));
              return seen.contains("after");
            },
            "tail",
            name);
    assertThat(lines).hasLineCount(2).containsSubsequence("before\\nit", "after");
    assertThat(cli.run("tail", name, "--no-follow", "--json").ok()).hasLineCount(2);
  }

  @Test
  void aMessageShowsItsAttemptsAndCanBeReplayed() {
    subscribe();
    String id = cli.run("publish", name, "hello").ok().strip();
    take(1, each -> Outcome.done());

    assertThat(cli.run("message", id).ok()).containsSubsequence(id, name, "delivered", "done");
    assertThat(cli.run("message", id, "--body").ok()).isEqualTo("hello");
    assertThat(cli.run("replay", name, "--since", "1h").ok()).contains("1 message to");
    assertThat(take(1, each -> Outcome.done()).get(0).id()).isEqualTo(id);
  }

  @Test
  void aDelayedMessageCanBeCancelled() {
    subscribe();
    String id = cli.run("publish", name, "later", "--delay", "1h").ok().strip();

    assertThat(cli.run("cancel", id).ok()).isEqualTo("Cancelled 1 delivery.\n");
    assertThat(cli.run("message", id).ok()).contains("cancelled");
  }

  @Test
  void aScopedTokenWorksWithinItsScopesUntilItIsDeleted() {
    String token = cli.run("tokens", "create", name, "publish:" + name).ok().strip();
    Cli scoped = cli.with("ONWARD_TOKEN", token);

    assertThat(cli.run("tokens").ok())
        .isEqualTo(cli.run("tokens", "list").ok())
        .contains("publish:" + name)
        .doesNotContain(token);
    scoped.run("publish", name, "a").ok();
    assertThat(scoped.run("publish", "other", "a").failure()).contains("scope");
    cli.run("tokens", "delete", name).ok();
    assertThat(scoped.run("publish", name, "a").failure())
        .contains("ONWARD_TOKEN")
        .doesNotContain(token);
    assertThat(scoped.run("status").failure()).contains("ONWARD_TOKEN");
  }

  @Test
  void theAdminTokenIsFoundInTheDataFolder() {
    Cli elsewhere = cli.with("ONWARD_DATA", folder.resolve("none").toString());

    assertThat(elsewhere.run("status").failure()).contains("no token", "ONWARD_TOKEN");
    elsewhere.with("ONWARD_TOKEN", cli.run("token").ok()).run("status").ok();
  }

  private Subscription definition() {
    return server.onward().subscriptions().get(name).orElseThrow().subscription();
  }

  @Test
  void cancelReportsAnAttemptInProgress() {
    subscribe();
    String id = cli.run("publish", name, "x").ok().strip();
    assertThat(server.onward().subscriptions().pull(name, 1, Cli.PATIENCE).join()).hasSize(1);

    assertThat(cli.run("cancel", id).ok()).contains("0 deliveries", "in progress");
  }
}
