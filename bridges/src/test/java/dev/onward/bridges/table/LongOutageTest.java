package dev.onward.bridges.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Subscription;
import dev.onward.bridges.Source;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A source that stops between storing and deleting, for longer than the retention. */
class LongOutageTest extends ShopSuite {
  private final Queue<String> delivered = new ConcurrentLinkedQueue<>();
  private volatile Duration clockOffset = Duration.ZERO;

  @Override
  Shop.Kind kind() {
    return Shop.Kind.SQLITE;
  }

  @Override
  Onward startNode() {
    return Onward.builder(folder.resolve("onward.db"))
        .clock(() -> Instant.now().plus(clockOffset))
        .subscribe(
            Subscription.named("collect")
                .topics("orders")
                .handle(String.class, (body, _) -> delivered.add(body)))
        .start();
  }

  @ParameterizedTest
  @ValueSource(strings = {"outbox", "table"})
  void lastBatchIsNotStoredAgain(String type) throws SQLException {
    boolean isOutbox = type.equals("outbox");
    String table = isOutbox ? "onward_outbox" : "orders";
    shop.execute(
        isOutbox
            ? OutboxSchema.SQLITE.ddl()
            : "CREATE TABLE orders (id INTEGER PRIMARY KEY, topic TEXT, body TEXT)",
        "INSERT INTO " + table + " (topic, body)" + Shop.values(1, 5, "'orders', '#'"));
    Source.Opener source =
        isOutbox
            ? Outbox.source(shop.hooked(), QUICK)
            : TableSource.of(table).delete().interval(QUICK).in(shop.hooked());
    AtomicInteger failedDeletes = shop.breakRetiring();
    sources.run("shop", type, source);
    Shop.eventually(() -> assertThat(failedDeletes).hasPositiveValue());
    sources.close();
    Message marker = Message.to("orders").text("marker").idempotencyKey("marker");
    onward.publish(marker);
    Shop.eventually(() -> assertThat(delivered).hasSize(6));

    clockOffset = Duration.ofDays(30);
    restart();
    // The marker's key is newer than the batch's, so the retention has passed for both.
    Shop.eventually(() -> assertThat(onward.publish(marker).duplicate()).isFalse());
    shop.mend();
    sources.run("shop", type, source);

    shop.awaitNone(table);
    assertThat(sources.get("shop").orElseThrow().stored()).isZero();
    assertThat(sources.get("shop").orElseThrow().duplicates()).isEqualTo(5);
  }

  @Test
  void keysOfDeletedRowsExpireWithTheRetention() throws SQLException {
    shop.execute(
        OutboxSchema.SQLITE.ddl(),
        "INSERT INTO onward_outbox (topic, body, idempotency_key) VALUES ('orders', 'report', 'monthly')");
    sources.run("shop", "outbox", Outbox.source(shop.pool, QUICK));
    shop.awaitNone("onward_outbox");
    Message repeat = Message.to("orders").text("report").idempotencyKey("monthly");
    assertThat(onward.publish(repeat).duplicate()).isTrue();

    Shop.eventually(() -> {
      clockOffset = clockOffset.plusDays(1);
      assertThat(onward.publish(repeat).duplicate()).isFalse();
    });
  }
}
