package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.ManualOnward;
import dev.onward.Message;
import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Retry;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.Postgres;
import dev.onward.fixtures.TcpProxy;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transactions that overlap or lose their connection, which only a database server shows. */
class ContentionTest extends OnOneStore {
  ContentionTest() {
    super(TestDatabase.Kind.POSTGRESQL);
  }

  @Test
  void twoOpenTransactionsWithOneNewKeyAndOneIdempotencyKeyBothCommit() throws SQLException {
    ManualOnward onward = manual(recording("a").orderedByKey());
    try (Connection first = begin();
        Connection second = begin()) {
      Message shared = number("a", 0).key("new").idempotencyKey("same");
      onward.publish(first, List.of(shared, number("a", 1).key("new")));
      onward.publish(second, List.of(shared, number("a", 2).key("new")));
      second.commit();
      advance(onward, Duration.ofSeconds(1));
      assertThat(effects()).containsExactly(0, 2);
      first.commit();
    }
    advance(onward, Duration.ofSeconds(1));
    assertThat(effects()).containsExactly(0, 1, 2);
    assertThat(parked(onward)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "DURABLE,INSERT INTO effects,0",
    "DURABLE,COMMIT,0",
    "IN_MEMORY,INSERT INTO effects,0",
    "IN_MEMORY,COMMIT,1"
  })
  void aConnectionCutAroundAHandlersCommitLeavesItsEffectOnce(
      Mode mode, String lastRequest, int parkedInDoubt) throws Exception {
    AtomicBoolean cut = new AtomicBoolean();
    int port = Postgres.shared().port();
    try (TcpProxy proxy = new TcpProxy(port)) {
      DataSource pool =
          database.pool(config ->
              config.setJdbcUrl(
                  database.url().replace(":" + port, ":" + proxy.port()) + "&prepareThreshold=0"));
      Subscription subscription =
          on("a")
              .transactional()
              .mode(mode)
              .retry(Retry.fixed(Duration.ofMillis(10)))
              .handle(
                  Integer.class,
                  (n, delivery) -> {
                    if (delivery.attempt() == 1) {
                      proxy.cutAfter(request ->
                          request.contains(lastRequest) && cut.compareAndSet(false, true));
                    }
                    record(delivery.connection(), n);
                  });
      try (ManualOnward onward =
          Onward.builder(pool).clock(() -> now).subscribe(subscription).startManual()) {
        onward.publish(number("a", 1));
        IntStream.range(0, 3).forEach(i -> advance(onward, Duration.ofSeconds(2)));
        SubscriptionStatus status = onward.subscriptions().get("a").orElseThrow();
        assertThat(cut).isTrue();
        assertThat(parked(onward)).hasSize(parkedInDoubt);
        assertThat(status.unfinished()).isZero();
      }
    }
    assertThat(effects()).containsExactly(1);
  }
}
