package dev.onward.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.onward.Onward;
import dev.onward.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class PoolsTest extends OnOneStore {
  PoolsTest(TestDatabase.Kind kind) {
    super(kind);
  }

  @Test
  void withAutocommitOffDirectPublishesPersistAndTheCallersWorkIsNotCommitted()
      throws SQLException {
    DataSource pool = database.pool(config -> config.setAutoCommit(false));
    Onward publisher = start(pool, recording("a"));
    publisher.subscriptions().pause("a");
    publisher.publish(number("a", 1));
    try (Connection connection = pool.getConnection()) {
      record(connection, 2);
      publisher.publish(connection, number("a", 3));
      connection.rollback();
    }
    publisher.close();

    Onward onward = start(pool, recording("a"));
    onward.subscriptions().resume("a");
    eventually(() -> assertThat(effects()).containsExactly(1));
    assertThat(onward.operations().health().published()).isOne();
  }

  @Test
  void aHundredHandlersThatThrowNeitherLeakNorBlockAPoolOfFour() {
    HikariDataSource pool = database.pool(config -> config.setMaximumPoolSize(4));
    Onward onward =
        start(
            pool,
            recording("b"),
            on("a")
                .transactional()
                .breaker(false)
                .handle(
                    Integer.class,
                    (n, delivery) -> {
                      record(delivery.connection(), n);
                      throw new IllegalStateException("no");
                    }));
    onward.publish(numbers("a", 100));
    eventually(() -> assertThat(parked(onward)).hasSize(100));
    onward.publish(number("b", 0));
    eventually(() -> assertThat(effects()).containsExactly(0));
    onward.close();
    assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
  }
}
