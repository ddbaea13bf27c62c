package dev.onward.bridges.broker;

import static dev.onward.fixtures.brokers.BrokerServer.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Attempt;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.bridges.SourceStatus.State;
import dev.onward.bridges.TestNode;
import dev.onward.fixtures.brokers.NatsOperator;
import dev.onward.fixtures.brokers.NatsServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server takes one way of signing in at a time, so each test has its own. */
class NatsSignInIT {
  private static final String TOKEN = "s3cret/t@ken";

  @TempDir Path folder;
  private int nodes;

  @Test
  void signsInWithATokenAndReportsAWrongOne() throws Exception {
    try (NatsServer broker = NatsServer.withToken(TOKEN)) {
      broker.start();
      String url = "nats://%s@127.0.0.1:" + broker.port();

      assertSignsIn(broker, "token", TOKEN);
      assertSignsIn(broker, "url", url.formatted("s3cret%2Ft%40ken"));
      assertThat(refusals(broker, "token", "not-the-one"))
          .allMatch(error -> error.startsWith("NATS refused the sign-in"))
          .noneMatch(error -> error.contains("not-the-one"));
    }
  }

  @Test
  void signsInWithACredentialsFileAndReportsAWrongOne() throws Exception {
    NatsOperator operator = new NatsOperator();
    try (NatsServer broker = NatsServer.trusting(operator)) {
      broker.start();
      String good = operator.newCredentials();
      String seed = good.lines().filter(line -> line.startsWith("SU")).findFirst().orElseThrow();
      String stranger = new NatsOperator().newCredentials();
      String damaged = file(good.replace(seed, seed.substring(0, 50)));
      String missing = folder.resolve("missing.creds").toString();

      assertSignsIn(broker, "credentialsFile", file(good));
      assertThat(refusals(broker, "credentialsFile", file(stranger)))
          .allMatch(error -> error.startsWith("NATS refused the sign-in"))
          .noneMatch(error -> stranger.lines().anyMatch(it -> !it.isBlank() && error.contains(it)));
      assertThat(refusals(broker, "credentialsFile", damaged))
          .allMatch(error -> error.startsWith(damaged + " does not hold a user's JWT and seed"))
          .noneMatch(error -> error.contains(seed.substring(0, 20)));
      assertThat(refusals(broker, "credentialsFile", missing))
          .allMatch(error -> error.startsWith("cannot read " + missing));
    }
  }

  private void assertSignsIn(NatsServer broker, String field, String value) throws Exception {
    try (TestNode node = node()) {
      String channel = "channel" + nodes;
      broker.create(channel);
      node.sendTo("nats", with(broker.target(channel), field, value));
      node.sources.put("from", with(with(broker.source(channel), "topic", "in.a"), field, value));

      node.onward.publish(Message.to("out.a").text("private"));

      assertThat(node.awaitTexts(1)).containsExactly("private");
      assertThat(node.sources.get("from").orElseThrow().toJson().toString())
          .doesNotContain("s3cret");
    }
  }

  /** What a source and a target each report. */
  private List<String> refusals(NatsServer broker, String field, String value) {
    try (TestNode node = node()) {
      Map<String, Object> target = with(broker.target("any"), field, value);
      node.sendTo("nats", target);
      node.sources.put("from", with(target, "type", "nats"));
      Attempt attempt = node.awaitAttempt(node.onward.publish(Message.to("out.a")));
      assertThat(attempt.outcome()).isEqualTo(Outcome.Kind.UNAVAILABLE);
      return List.of(attempt.detail(), node.awaitSource("from", State.FAILING).error());
    }
  }

  private TestNode node() {
    return new TestNode(Onward.builder(folder.resolve(++nodes + ".db")));
  }

  private String file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "user", ".creds"), text).toString();
  }
}
