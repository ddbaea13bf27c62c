package dev.onward.spring;

import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariConfig;
import dev.onward.ManualOnward;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.SubscriptionStatus;
import dev.onward.fixtures.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Small applications on a real database. */
final class Applications {
  private Applications() {}

  static ApplicationContextRunner on(TestDatabase database) {
    return on(database, pool -> {});
  }

  static ApplicationContextRunner on(TestDatabase database, Consumer<HikariConfig> pool) {
    return createRunner(() -> database.pool(pool));
  }

  static ApplicationContextRunner createRunner(Supplier<DataSource> dataSource) {
    return new ApplicationContextRunner()
        .withBean("dataSource", DataSource.class, dataSource)
        .withConfiguration(
            AutoConfigurations.of(
                OnwardAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class,
                JdbcTemplateAutoConfiguration.class, TransactionAutoConfiguration.class));
  }

  /** Delivers only in {@link #drain}, so that a test can show that something did not happen. */
  static ApplicationContextRunner manual(ApplicationContextRunner runner) {
    return runner.withUserConfiguration(Manual.class);
  }

  static void drain(ApplicationContext context) {
    ManualOnward onward = context.getBean(ManualOnward.class);
    while (onward.step()) {}
  }

  static SubscriptionStatus status(ApplicationContext context, String name) {
    return context.getBean(Onward.class).subscriptions().get(name).orElseThrow();
  }

  static ConditionFactory eventually() {
    return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofMinutes(1));
  }

  static class Manual {
    @Bean
    ManualOnward onward(OnwardBuilder builder) {
      return builder.clock(InstantSource.fixed(Instant.now())).startManual();
    }
  }
}
