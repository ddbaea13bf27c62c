package dev.onward.behaviour;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Delivery;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Outcome;
import dev.onward.Retry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Failures and unsafe conditions show in the log and in health. */
class FailureReportingTest extends OnBothStores {
  @Test
  void theFirstFailureOfEachCauseIsLoggedWithItsStack() {
    start(
        billing((body, delivery) -> {
          throw body.equals("7")
              ? new ArithmeticException("overflow")
              : new IllegalStateException("no customer " + body);
        }));
    PrintStream standardError = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      onward.publish(orders(50));
      pass(ofSeconds(10));
    } finally {
      System.setErr(standardError);
    }

    assertThat(log.toString(UTF_8).lines().filter(line -> line.contains("WARN")))
        .hasSize(2)
        .allMatch(line -> line.contains("\"billing\""));
    assertThat(log.toString(UTF_8))
        .contains(
            "IllegalStateException: no customer 0",
            "ArithmeticException: overflow",
            "at " + FailureReportingTest.class.getName());
  }

  @Test
  void healthNamesASubscriptionThatOnlyFailsUntilOneSucceeds() {
    start(
        billing((body, delivery) ->
            body.equals("good") ? Outcome.done() : Outcome.retry("no answer from 127.0.0.1:9000")));
    onward.publish(orders(20));
    drain();

    start();
    assertThat(getProblems())
        .singleElement()
        .asString()
        .contains("\"billing\"", "no answer from 127.0.0.1:9000");
    publish(order("good"));
    drain();
    assertThat(getProblems()).isEmpty();
  }

  @Test
  void healthNamesASubscriptionThatDroppedADeliveryInTheLastDay() {
    start(
        billing((body, delivery) -> Outcome.retry("no"))
            .retry(Retry.DEFAULT.maxAttempts(1).dropWhenExhausted()));
    publish(order("a"));
    drain();

    assertThat(getProblems()).singleElement().asString().contains("\"billing\"", "dropped");
    now = now.plus(ofHours(25));
    assertThat(getProblems()).isEmpty();
  }

  @Test
  void aNewStoreFileIsPrivateAndHealthReportsOneThatOthersCanRead(@TempDir Path directory)
      throws IOException {
    Path file = directory.resolve("onward.db");
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    start(Onward.builder(file));
    publish(order("a"));
    onward.operations().backup(directory.resolve("backup.db"));

    try (Stream<Path> files = Files.list(directory)) {
      assertThat(files)
          .hasSize(4)
          .allSatisfy(each ->
              assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(each)))
                  .isEqualTo("rw-------"));
    }
    assertThat(getProblems()).isEmpty();
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    assertThat(getProblems()).singleElement().asString().contains("onward.db", "chmod");
  }

  @Test
  void anUnroutedMessageIsParkedAtTheEndOfTheRetentionAfterAWarning() {
    start();
    String id = publish(order("forgotten").idempotencyKey("once"));
    onward.messages().cancel(publish(order("cancelled")));
    assertThat(getProblems()).isEmpty();
    now = now.plus(ofDays(1));
    assertThat(getProblems())
        .singleElement()
        .asString()
        .contains("order.placed", "no subscription");

    now = now.plus(ofDays(7));
    drain();
    assertThat(parked())
        .singleElement()
        .satisfies(parked -> {
          assertThat(parked.reason()).hasToString("UNROUTED");
          assertThat(parked.message().id()).isEqualTo(id);
        });
    assertThat(onward.operations().health().unrouted()).isZero();
    assertThat(onward.publish(order("forgotten").idempotencyKey("once")).duplicate()).isTrue();

    onward.subscriptions().put(billing());
    onward.parked().retry(parked().getFirst().id());
    drain();
    assertThat(seenBy("billing")).extracting(Delivery::id).containsExactly(id);
    assertThat(onward.publish(order("forgotten").idempotencyKey("once")).duplicate()).isTrue();
  }

  @Test
  void unroutedMessagesOfADroppedTopicAreNeitherReportedNorParked() {
    start(builder().dropUnrouted("metrics.>"));
    for (int index = 0; index < 40; index++) {
      publish(Message.to("metrics.cpu"));
    }
    now = now.plus(ofDays(1));
    drain();
    assertThat(getProblems()).isEmpty();
    publish(order("forgotten"));
    now = now.plus(ofDays(1));
    assertThat(getProblems()).singleElement().asString().contains("order.placed");

    now = now.plus(ofDays(7));
    drain();

    assertThat(parked())
        .extracting(parked -> parked.message().topic())
        .containsExactly("order.placed");
    assertThat(database.number("SELECT COUNT(*) FROM onward_log")).isZero();
  }

  private List<String> getProblems() {
    return onward.operations().health().problems();
  }
}
