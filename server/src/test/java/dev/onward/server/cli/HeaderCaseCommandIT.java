package dev.onward.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Outcome;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class HeaderCaseCommandIT extends WithServer {
  @Test
  void keepsCaseAndMergesNamesWithoutIt() {
    JsonNode saved =
        cli.run(
                "subscribe",
                name,
                name,
                "pull",
                "--filter",
                "Region=eu",
                "--filter",
                "REGION=uk",
                "--json")
            .json();
    assertThat(saved.get("filter").valueStream().map(Text::of)).containsExactly("eu uk");

    String line = "{\"topic\": \"" + name + "\", \"headers\": {\"Region\": \"uk\"}}";
    cli.pipe(line, "publish", "-H", "region=us", "-H", "__TypeId__=Order").ok();
    Delivery parked = take(1, _ -> Outcome.park("rejected")).getFirst();
    assertThat(parked.headers().entrySet().stream().map(Object::toString))
        .containsExactlyInAnyOrder("Region=uk", "__TypeId__=Order");
    assertThat(cli.run("message", parked.id()).ok()).contains("__TypeId__: Order");

    String parkedId =
        cli.run("parked", "list", "-s", name, "--json").json().at("/items/0/id").asString();
    cli.run("parked", "edit", parkedId, "-H", "REGION=eu").ok();
    assertThat(
            take(1, _ -> Outcome.done()).getFirst().headers().entrySet().stream()
                .map(Object::toString))
        .containsExactlyInAnyOrder("REGION=eu", "__TypeId__=Order");
  }
}
