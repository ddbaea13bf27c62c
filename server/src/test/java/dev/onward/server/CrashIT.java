package dev.onward.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.fixtures.ServerProcess;
import dev.onward.fixtures.TestDatabase;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CrashIT {
  private static final int KILLS = 3;
  private static final int PUBLISHERS = 8;

  @ParameterizedTest
  @EnumSource(TestDatabase.Kind.class)
  void everyAcknowledgedMessageArrivesThoughTheServerIsKilledUnderLoad(TestDatabase.Kind kind)
      throws Exception {
    Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    Set<String> delivered = ConcurrentHashMap.newKeySet();
    AtomicBoolean publishing = new AtomicBoolean(true);
    ExecutorService publishers = Executors.newFixedThreadPool(PUBLISHERS);
    try (TestDatabase database = new TestDatabase(kind);
        ServerProcess server = new ServerProcess("--db", database.url());
        Endpoint endpoint =
            new Endpoint(push -> {
              delivered.add(push.header("webhook-id") + " " + push.text());
              return 200;
            })) {
      Http http = new Http(server.start().url(), ServerProcess.TOKEN);
      http.put(
              "/v1/subscriptions/a",
              "{'topics': ['a'], 'target': {'type': 'http', 'url': '" + endpoint.url() + "'}}")
          .is(201);
      for (int i = 0; i < PUBLISHERS; i++) {
        publishers.execute(() -> publish(http, publishing, acknowledged));
      }
      for (int kill = 0; kill < KILLS; kill++) {
        int accepted = acknowledged.size();
        int arrived = delivered.size();
        Http.patiently()
            .until(() -> acknowledged.size() > accepted + 300 && delivered.size() > arrived);
        server.kill();
        publishing.set(kill < KILLS - 1);
        server.start();
      }
      publishers.shutdown();
      assertThat(publishers.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

      Http.patiently().until(() -> delivered.containsAll(acknowledged));
      assertThat(http.get("/v1/parked").is(200).items()).isEmpty();
    } finally {
      publishing.set(false);
      publishers.shutdown();
    }
  }

  private static void publish(Http http, AtomicBoolean publishing, Set<String> acknowledged) {
    while (publishing.get()) {
      String body = UUID.randomUUID().toString();
      try {
        Http.Answer answer = http.post("/v1/topics/a/messages", body);
        if (answer.status() == 202) {
          acknowledged.add(answer.text("/id") + " " + body);
        }
      } catch (CompletionException serverIsDown) {
        LockSupport.parkNanos(50_000_000);
      }
    }
  }
}
