package dev.onward.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.client.RestClient;

class OrdersApplicationIT {
  @Test
  void anOrderPlacedOverHttpIsPaidAndShowsInHealthAndMetrics(@TempDir Path folder) {
    try (ConfigurableApplicationContext application =
        SpringApplication.run(
            OrdersApplication.class,
            "--server.port=0",
            "--logging.level.root=warn",
            "--orders.file=" + folder.resolve("orders.db"))) {
      RestClient http =
          RestClient.create(
              "http://127.0.0.1:" + application.getEnvironment().getProperty("local.server.port"));
      http.post().uri("/orders").body(new Order("7", "demo", 1200)).retrieve().toBodilessEntity();

      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> "paid".equals(http.get().uri("/orders/7").retrieve().body(String.class)));
      assertThat(http.get().uri("/actuator/health/onward").retrieve().body(String.class))
          .contains("\"UP\"");
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() ->
              http.get()
                  .uri("/actuator/metrics/onward.attempts")
                  .retrieve()
                  .body(String.class)
                  .contains("charge-card"));
    }
  }
}
