package dev.onward.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Http;
import dev.onward.server.TestServer;
import dev.onward.server.console.view.Links;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class UnroutedPagesIT {
  @Test
  void showsParkedUnroutedMessageAndRetriesItOnAnotherTopic() {
    try (TestServer server =
        new TestServer(settings -> settings.retention(Duration.ofSeconds(1)))) {
      Http http = server.http();
      http.subscribe("order");
      http.publish("ordr", "body");
      Http.patiently().until(() -> !http.get("/v1/parked").items().isEmpty());
      String page = Links.parked(http.get("/v1/parked").text("/items/0/id"));
      Visitor admin = new Visitor(http.url());
      admin.signIn(http.token(), "/");

      assertThat(admin.get("/").body())
          .contains("/parked?reason=unrouted")
          .doesNotContain("could not be accepted");
      assertThat(admin.get("/parked?reason=unrouted").body()).contains(page);
      assertThat(admin.get(page).body()).contains("No subscription took it");
      assertThat(admin.post(page + "/retry", "topic", "order", "body", "body").statusCode())
          .isEqualTo(303);

      assertThat(Http.body(http.pull("order"))).isEqualTo("body");
    }
  }
}
