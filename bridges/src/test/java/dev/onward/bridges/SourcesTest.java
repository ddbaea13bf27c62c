package dev.onward.bridges;

import static dev.onward.bridges.TestNode.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.NotFoundException;
import dev.onward.Onward;
import dev.onward.Parked;
import dev.onward.bridges.SourceStatus.State;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

class SourcesTest {
  /** A type whose sources each bring one message, the definition's password. */
  private static final class Echo implements SourceType {
    final AtomicInteger open = new AtomicInteger();

    @Override
    public String name() {
      return "echo";
    }

    @Override
    public void check(ObjectNode definition) {}

    @Override
    public boolean oneNodeAtATime() {
      return true;
    }

    @Override
    public Source open(ObjectNode definition, Intake intake) throws IOException {
      String password = definition.path("password").asString();
      if (password.equals("wrong-one")) {
        throw new IOException("refused " + password);
      }
      open.incrementAndGet();
      intake.store(List.of(incoming(definition.path("topic").asString("in.a"), password)));
      return new Source() {
        @Override
        public void step() {
          intake.pause(Duration.ofMillis(10));
        }

        @Override
        public void close() {
          open.decrementAndGet();
        }
      };
    }
  }

  private final Echo echo = new Echo();
  private Path file;
  private TestNode node;

  @BeforeEach
  void start(@TempDir Path folder) {
    file = folder.resolve("onward.db");
    node = new TestNode(Onward.builder(file), echo);
  }

  @AfterEach
  void stop() {
    node.close();
  }

  @Test
  void aSourceFollowsItsDefinitionAndKeepsAMaskedSecret() {
    assertThat(node.sources.put("a", Map.of("type", "Echo", "password", "s3cret"))).isTrue();
    ObjectNode shown = node.awaitSource("a", State.RUNNING).toJson();
    assertThat(shown.toString()).doesNotContain("s3cret");

    assertThat(node.sources.put("a", shown.put("topic", "in.b"))).isFalse();

    assertThat(node.awaitTexts(2)).containsExactly("s3cret", "s3cret");
    node.sources.delete("a");
    assertThat(node.sources.list()).isEmpty();
    patiently().until(() -> echo.open.get() == 0);
    assertThatThrownBy(() -> node.sources.delete("a")).isInstanceOf(NotFoundException.class);
  }

  @Test
  void aDefinitionGivenAtTheStartReplacesTheStoredOneBeforeThatRuns() {
    node.sources.put("a", Map.of("type", "echo", "password", "old"));
    node.awaitTexts(1);
    node.sources.close();

    Map<String, ?> changed = Map.of("a", Map.of("type", "echo", "password", "new"));
    try (Sources again = new Sources(node.onward, changed, echo)) {
      assertThat(node.awaitTexts(2)).containsExactly("old", "new");
      assertThat(again.list()).hasSize(1);
    }
  }

  @Test
  void aLargeBatchIsStoredInOrderAndEachPartIsToldOfOnceItIsOnDisk() {
    List<String> bodies = IntStream.range(0, 2_500).mapToObj(String::valueOf).toList();
    List<Incoming> batch = new ArrayList<>();
    bodies.forEach(body ->
        batch.add(
            new Incoming(
                "in.a",
                body.getBytes(UTF_8),
                Map.of(),
                body,
                message -> message.key("k" + body.hashCode() % 50))));
    batch.add(1_500, new Incoming("in.a", new byte[0], Map.of(), "7", message -> message));
    node.onward.subscriptions().pause("collect");
    List<Integer> ends = new ArrayList<>();

    new Intake("a", node.onward, new SourceHealth("a"))
        .store(
            batch,
            (from, to) -> {
              assertThat(node.onward.operations().health().published())
                  .isGreaterThanOrEqualTo(to - 1);
              ends.add(to);
            });

    assertThat(ends).containsExactly(1_000, 2_000, 2_501);
    assertThat(node.awaitParked(1).get(0).error()).contains("another body");
    node.onward.subscriptions().resume("collect");
    assertThat(
            node.awaitArrivals(2_500).stream()
                .filter(each -> each.key().orElseThrow().equals("k7"))
                .map(each -> Integer.valueOf(each.text())))
        .isNotEmpty()
        .isSorted();
  }

  @Test
  void aFailureShowsInStatusProblemsAndMetricsUntilItIsMended() {
    SimpleMeterRegistry meters = new SimpleMeterRegistry();
    new SourceMetrics(node.sources).bindTo(meters);
    node.sources.put("a", Map.of("type", "echo", "password", "wrong-one"));
    node.awaitSource("a", State.FAILING);
    assertThat(node.sources.problems())
        .containsExactly("Source \"a\" is failing: refused ********");
    assertThat(meters.get("onward.source.failing").gauge().value()).isEqualTo(1);

    node.sources.put("a", Map.of("type", "echo", "password", "right"));

    node.awaitSource("a", State.RUNNING);
    assertThat(node.sources.problems()).isEmpty();
    assertThat(
            meters.get("onward.source.messages").tag("result", "stored").functionCounter().count())
        .isEqualTo(1);
    node.sources.delete("a");
    patiently().until(() -> meters.getMeters().isEmpty());
  }

  @Test
  void gapIsVisibleOnEveryNodeUntilTheSourceIsDeleted() {
    node.sources.put("a", Map.of("type", "echo", "password", "p"));
    SourceState state = new Intake("a", node.onward, new SourceHealth("a")).getState();
    state.markResourceMissing("queue", "never seen before");
    state.markResourcePresent("queue");
    state.markResourceMissing("queue", "queue was deleted");
    state.markResourceMissing("queue", "still missing");

    try (TestNode other = new TestNode(Onward.builder(file), echo)) {
      SimpleMeterRegistry meters = new SimpleMeterRegistry();
      new SourceMetrics(other.sources).bindTo(meters);
      assertThat(other.sources.problems())
          .containsExactly("Source \"a\" detected a gap: queue was deleted");
      assertThat(meters.get("onward.source.gaps").functionCounter().count()).isEqualTo(1);
    }

    node.sources.delete("a");
    node.sources.put("a", Map.of("type", "echo", "password", "p"));
    assertThat(node.sources.problems()).isEmpty();
  }

  @Test
  void anotherNodeStandsByAndTakesOverWhenTheFirstStops() {
    node.sources.put("a", Map.of("type", "echo", "password", "once"));
    node.awaitSource("a", State.RUNNING);
    try (Sources other = new Sources(node.onward, echo)) {
      patiently().until(() -> other.get("a").orElseThrow().state() == State.STANDBY);
      assertThat(echo.open).hasValue(1);

      node.sources.close();

      patiently().until(() -> other.get("a").orElseThrow().duplicates() == 1);
    }
  }

  @Test
  void aNodeThatLacksTheTypeSaysSoAndLeavesTheSourceToOthers() {
    try (Sources lacking = new Sources(node.onward)) {
      node.sources.put("a", Map.of("type", "echo", "password", "p"));

      assertThat(lacking.get("a").orElseThrow().error()).contains("type is \"echo\"");
      node.awaitSource("a", State.RUNNING);
    }
  }

  @Test
  void badTopicsAreParkedOnceAndLongIdentitiesStillRecogniseRepeats() {
    SourceHealth health = new SourceHealth("a");
    Intake intake = new Intake("a", node.onward, health);
    List<Incoming> batch =
        List.of(
            incoming("in a", "space"),
            incoming("onward.parked", "forged"),
            incoming("in.a", "é\n".repeat(300)));

    intake.store(batch);
    intake.store(batch);

    assertThat(node.awaitParked(2))
        .extracting(parked -> parked.message().topic())
        .containsExactlyInAnyOrder("in a", "onward.parked");
    assertThat(health.status(null).stored()).isEqualTo(1);
    assertThat(health.status(null).duplicates()).isEqualTo(1);
  }

  @Test
  void aParkedMessageIsRepairedWithItsKeyAndContentType() {
    UnaryOperator<Message> details = message -> message.key("k7").contentType("text/csv");
    new Intake("a", node.onward, new SourceHealth("a"))
        .store(List.of(new Incoming("in a", new byte[] {1}, Map.of("h", "v"), "1", details)));

    String id = node.awaitParked(1).get(0).id();
    node.onward.parked().retry(id, new Parked.Edit(null, null, null, "in.a", false));

    Delivery repaired = node.awaitArrivals(1).get(0);
    assertThat(repaired.key()).contains("k7");
    assertThat(repaired.contentType()).contains("text/csv");
    assertThat(repaired.headers()).isEqualTo(Map.of("h", "v"));
  }

  private static Incoming incoming(String topic, String text) {
    return new Incoming(topic, text.getBytes(UTF_8), Map.of(), text, UnaryOperator.identity());
  }
}
