package dev.onward.nodes;

import static dev.onward.nodes.Nodes.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.ManualOnward;
import dev.onward.Onward;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.fixtures.TestDatabase;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** PostgreSQL plans for an empty table until it next looks, however full the table has become. */
class PlansIT {
  private static final int BURST = 1_500;

  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.POSTGRESQL);
  private Instant now = Instant.now();

  @Test
  void aBurstAfterAVacuumReadsEachRowAFewTimes() {
    // Each transaction has a session of its own, whose counts are in once it has ended.
    PGSimpleDataSource sessions = new PGSimpleDataSource();
    sessions.setUrl(database.url());
    Subscription all =
        Subscription.named("all").topics("a").handle(byte[].class, (body, delivery) -> {});
    try (ManualOnward onward =
        Onward.builder(sessions).clock(() -> now).subscribe(all).startManual()) {
      burst(onward);
      database.execute("VACUUM ANALYZE");
      burst(onward);
      assertThat(onward.subscriptions().get("all").orElseThrow().count(State.DELIVERED))
          .isEqualTo(2 * BURST);
    }

    for (String table : new String[] {"outbox", "pending"}) {
      String counts = " FROM pg_stat_user_tables WHERE relname = 'onward_" + table + "'";
      patiently().until(() -> database.number("SELECT n_tup_del" + counts) == 2 * BURST);
      assertThat(database.number("SELECT idx_tup_fetch + seq_tup_read" + counts))
          .as(table)
          .isLessThan(2 * 12 * BURST);
    }
  }

  /** Delayed messages pass through the outbox and the pending rows. */
  private void burst(ManualOnward onward) {
    database.execute(
        "INSERT INTO onward_outbox (topic, delay) SELECT 'a', '1m' FROM generate_series(1, "
            + BURST
            + ")");
    for (int turn = 0; turn < 2; turn++) {
      for (int steps = 0; onward.step(); steps++) {
        assertThat(steps).isLessThan(1_000);
      }
      now = now.plusSeconds(60);
    }
  }
}
