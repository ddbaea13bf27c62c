package dev.onward.bench.features;

import dev.onward.Onward;
import dev.onward.bench.harness.Database;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Control;
import dev.onward.spring.OnwardListener;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Listeners of a Spring Boot application, which publishes in Spring's transactions. */
final class SpringFeatures {
  private SpringFeatures() {}

  @EnableAutoConfiguration
  static class Application {}

  /** A listener that does nothing. */
  public static class Plain {
    private final Arrivals arrivals;

    Plain(Arrivals arrivals) {
      this.arrivals = arrivals;
    }

    @OnwardListener(name = Feature.NAME, topics = Feature.NAME)
    public void on(byte[] body) {
      arrivals.add(body);
    }
  }

  /** A listener that inserts a row, exactly once. */
  public static class Transactional {
    private final Arrivals arrivals;
    private final JdbcTemplate jdbc;

    Transactional(Arrivals arrivals, JdbcTemplate jdbc) {
      this.arrivals = arrivals;
      this.jdbc = jdbc;
    }

    @OnwardListener(name = Feature.NAME, topics = Feature.NAME, transactional = true)
    public void on(byte[] body) {
      arrivals.add(body);
      jdbc.update(JavaFeatures.ENTRY, Bodies.number(body));
    }
  }

  static Feature.Setup listener(Class<?> listener) {
    return (trial, store) -> {
      Database database = trial.database(store);
      database.execute(JavaFeatures.LEDGER);
      ConfigurableApplicationContext context =
          trial.closing(
              new SpringApplicationBuilder(Application.class, Arrivals.class, listener)
                  .bannerMode(Banner.Mode.OFF)
                  .properties(
                      "spring.datasource.url=" + database.url(),
                      "spring.datasource.hikari.maximum-pool-size=" + Database.POOL_SIZE)
                  .run());
      Onward onward = context.getBean(Onward.class);
      TransactionTemplate transactions = context.getBean(TransactionTemplate.class);
      return new Feature(
          new Channel(
              trial, new Control.Embedded(onward, Feature.NAME), context.getBean(Arrivals.class)),
          message -> transactions.executeWithoutResult(status -> onward.publish(message)),
          true);
    };
  }
}
