package dev.onward.examples.orders;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Parked;
import dev.onward.testkit.OnwardKit;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.NONE,
    properties = {"logging.level.root=warn", "spring.main.banner-mode=off"})
@DirtiesContext
class BillingTest {
  @TempDir static Path folder;
  @Autowired OnwardKit kit;
  @Autowired Orders orders;
  @Autowired JdbcClient jdbc;

  @TestConfiguration
  static class ByHand {
    @Bean
    OnwardKit kit(OnwardBuilder builder) {
      return OnwardKit.of(() -> builder).deliverTwice();
    }

    @Bean
    Onward onward(OnwardKit kit) {
      return kit.onward();
    }
  }

  @DynamicPropertySource
  static void database(DynamicPropertyRegistry properties) {
    properties.add("orders.file", () -> folder.resolve("orders.db").toString());
  }

  @BeforeEach
  void resetKit() {
    kit.reset();
  }

  @Test
  void anOrderIsChargedOnceThoughItIsDeliveredTwice() {
    Order order = new Order("1", "demo", 1200);
    orders.place(order);

    kit.assertPublished("order.paid", order);
    assertThat(orders.state("1")).isEqualTo("paid");
    assertThat(jdbc.sql("SELECT cents FROM accounts").query(Integer.class).single())
        .isEqualTo(8800);
  }

  @Test
  void anOrderThatCannotBePaidIsParkedAfterItsRetries() {
    orders.place(new Order("2", "demo", 1_000_000));
    kit.advance(ofHours(1));

    assertThat(kit.assertParked("charge-card", Parked.Reason.EXHAUSTED).attempts()).hasSize(4);
    kit.assertNothingPublished("order.paid");
  }
}
