package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Outcome;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ParkedCommandIT extends WithServer {
  private static final String HOSTILE = "a\033[2J\u009b\u202Eb";

  @BeforeEach
  void parkThree() {
    subscribe();
    for (String body : List.of("{\"n\": 1}", "{\"n\": 2}", HOSTILE)) {
      server.onward().publish(Message.to(name).text(body).header("a", "1").header("b", "é"));
    }
    take(3, delivery -> Outcome.park("cannot read " + delivery.text()));
  }

  @Test
  void groupsCountByCause() {
    assertThat(cli.run("parked", "groups").ok())
        .containsPattern(" 2  " + name + " +rejected .* cannot read");
    assertThat(cli.run("parked", "groups", "--limit", "1").ok()).hasLineCount(2);
  }

  @Test
  void filtersNarrowTheList() {
    assertThat(list()).hasSize(3);
    assertThat(list("--field", "n=2")).hasSize(1);
    assertThat(list("-q", "{\"n\": ", "-H", "b=é", "--since", "1h", "--reason", "Rejected"))
        .hasSize(2);
    assertThat(list("--until", "1h")).isEmpty();
    assertThat(list("--limit", "2")).hasSize(2);
  }

  @Test
  void controlCharactersNeverReachATerminalButAPipeGetsTheBodyUnchanged() {
    String id = id("[2J");
    for (String command :
        List.of("list", "list --json", "groups", "show " + id, "show --body " + id, "export")) {
      assertThat(cli.atTerminal(1).run(("parked " + command).split(" ", -1)).ok())
          .as(command)
          .doesNotContain("\033", "\u009b", "\u202E");
    }
    assertThat(cli.run("parked", "show", id, "--json").json().path("error").asString())
        .contains(HOSTILE);
    assertThat(cli.run("parked", "show", id, "--body").ok()).isEqualTo(HOSTILE);
  }

  @Test
  void anEditDeliversTheNewBodyAndHeaders() {
    cli.run("parked", "edit", id("[2J"), "--body", "mended", "-H", "C=ü %", "--remove-header", "A")
        .ok();

    Delivery delivery = take(1, each -> Outcome.done()).get(0);
    assertThat(delivery.text()).isEqualTo("mended");
    assertThat(delivery.headers()).isEqualTo(Map.of("b", "é", "C", "ü %"));
    assertThat(cli.run("actions").ok()).contains("parked.");
  }

  @Test
  void anEditWithNoChangeOpensTheEditor() {
    Cli person = cli.atTerminal(0);
    assertThat(person.with("EDITOR", "true").run("parked", "edit", id("[2J")).failure())
        .contains("unchanged");
    person.with("EDITOR", "printf typed >").run("parked", "edit", id("[2J")).ok();

    assertThat(take(1, each -> Outcome.done()).get(0).text()).isEqualTo("typed");
  }

  @Test
  void aDryRunOnlyCountsAndARetryDelivers() {
    assertThat(cli.run("parked", "retry", "-s", name, "--dry-run").ok())
        .isEqualTo("Would retry 3 deliveries.\n");
    assertThat(list()).hasSize(3);
    assertThat(cli.run("parked", "retry", id("[2J")).ok()).isEqualTo("Retried 1 delivery.\n");

    Cli.Result rest = cli.atTerminal(2).run("parked", "retry", "-s", name, "--new-key");
    assertThat(rest.ok()).isEqualTo("Retried 2 deliveries.\n");
    assertThat(rest.err()).contains("2/2");
    assertThat(take(3, each -> Outcome.done())).hasSize(3);
  }

  @Test
  void nothingIsDiscardedWithoutSayingWhich() {
    assertThat(cli.run("parked", "discard").failure()).contains("--all");
    assertThat(cli.run("parked", "discard", "-s", "").failure()).contains("empty");
    cli.run("parked", "discard", id("[2J"), "--all").failure();
    cli.run("parked", "discard", id("[2J"), "mistyped").failure();
    assertThat(list()).hasSize(3);

    cli.run("parked", "discard", id("[2J")).ok();
    assertThat(cli.run("parked", "discard", "-s", name, "--json").ok())
        .isEqualTo("{\"count\":2}\n");
    assertThat(list()).isEmpty();
  }

  @Test
  void anExportIsReadBackByPublish() {
    Path file = folder.resolve(name + ".ndjson");
    cli.run("parked", "export", "-s", name, "-o", file.toString()).ok();
    assertThat(file).content(UTF_8).isEqualTo(cli.run("parked", "export", "-s", name).ok());
    cli.run("publish", "--file", file.toString()).ok();

    assertThat(take(3, each -> Outcome.done()))
        .allMatch(delivery -> delivery.headers().equals(Map.of("a", "1", "b", "é")))
        .map(Delivery::text)
        .containsExactlyInAnyOrder("{\"n\": 1}", "{\"n\": 2}", HOSTILE);
  }

  private String id(String text) {
    return list("-q", text).get(0).path("id").asString();
  }

  private JsonNode list(String... filters) {
    Stream<String> command = Stream.of("parked", "list", "--json", "-s", name);
    return cli.run(Stream.concat(command, Stream.of(filters)).toArray(String[]::new))
        .json()
        .path("items");
  }
}
