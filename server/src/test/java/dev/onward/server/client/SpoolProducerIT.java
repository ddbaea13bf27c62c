package dev.onward.server.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.onward.Message;
import dev.onward.Subscription;
import dev.onward.http.OnwardClient;
import dev.onward.http.Spool;
import dev.onward.server.ServerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server retains a spool's idempotency keys until the spool has confirmed its messages. */
class SpoolProducerIT {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final Message READING = Message.to("reading").idempotencyKey("r1").text("7");

  @AutoClose
  final RemoteServer server =
      new RemoteServer(new ServerSettings().retention(Duration.ofSeconds(1)));

  @AutoClose final OnwardClient client = server.client().build();
  @TempDir Path directory;
  final List<String> deliveredBodies = new CopyOnWriteArrayList<>();

  @BeforeEach
  void subscribe() {
    server
        .onward()
        .subscriptions()
        .put(
            Subscription.named("readings")
                .topics("reading", "probe")
                .handle(String.class, (body, _) -> deliveredBodies.add(body)));
  }

  @Test
  void unconfirmedBatchIsStoredOnceAfterOutageLongerThanRetention() {
    server.dropAcknowledgements();
    try (Spool spool = openSpool()) {
      spool.publish(READING);
      await().atMost(TIMEOUT).until(() -> deliveredBodies.contains("7"));
    }
    waitUntilRetentionHasPassed();
    server.deliverAcknowledgements();

    try (Spool spool = openSpool()) {
      await().atMost(TIMEOUT).until(() -> spool.waiting() == 0);
    }
    await()
        .atMost(TIMEOUT)
        .until(
            () -> server.onward().subscriptions().get("readings").orElseThrow().unfinished() == 0);
    assertThat(deliveredBodies).containsOnlyOnce("7");
  }

  @Test
  void cleanCloseReleasesKeysOfEarlierRun() {
    try (Spool spool = openSpool()) {
      spool.publish(READING);
      await().atMost(TIMEOUT).until(() -> spool.waiting() == 0);
      server.goOffline();
    }
    server.goOnline();
    waitUntilRetentionHasPassed();
    assertThat(server.onward().publish(READING).duplicate()).isTrue();

    openSpool().close();
    await().atMost(TIMEOUT).until(() -> !server.onward().publish(READING).duplicate());
  }

  /** Returns when the server has forgotten an ordinary key that is newer than all earlier ones. */
  private void waitUntilRetentionHasPassed() {
    Message probe = Message.to("probe").idempotencyKey(UUID.randomUUID().toString());
    server.onward().publish(probe);
    await().atMost(TIMEOUT).until(() -> !server.onward().publish(probe).duplicate());
  }

  private Spool openSpool() {
    return Spool.open(client, directory.resolve("spool.db"), 2 << 20);
  }
}
