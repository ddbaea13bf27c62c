package dev.onward.server.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.server.console.view.Params;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class SubscriptionFormTest {
  @Test
  void savingAFormThatWasLeftAloneChangesNothing() {
    for (String json :
        List.of(
            """
            {"topics": ["a,b", "c.>"], "filter": {"region": ["eu", "uk"], "tier": "1"}, "from": "2030-01-01T00:00:00Z",
             "target": {"type": "http", "url": "http://127.0.0.1/x", "headers": {"A": "********"}, "deferOn202": true},
             "retry": {"delays": ["1m", "2h"], "maxAge": "1d", "onExhausted": "drop"}, "parkOn": [], "ttl": "5m",
             "ordered": true, "parkedHoldsKey": false, "rate": "500/m", "breaker": false}\
            """,
            """
            {"topics": ["a"], "target": {"type": "pull"}, "retry": {"backoff": "fixed", "maxAttempts": "unlimited"}}\
            """,
            """
            {"topics": ["a"], "target": {"type": "amqp", "url": "amqp://127.0.0.1", "exchange": "", "routingKey": "q"}}\
            """,
            """
            {"topics": ["a"], "target": {"type": "custom", "url": "kept"}, "retry": {"preset": "sns"}}\
            """)) {
      Subscription before = Subscription.named("s").withJson(JsonMapper.shared().readTree(json));

      assertThat(SubscriptionForm.read("s", SubscriptionForm.values(before), before).toJson())
          .isEqualTo(before.toJson());
    }
  }

  @Test
  void aBlankFormGivesTheDefaults() {
    Params typed =
        SubscriptionForm.BLANK
            .with("topics", " a.*,b  c ")
            .with("target.type", "pull")
            .with("target.url", "hidden");

    assertThat(SubscriptionForm.read("s", typed, null).toJson())
        .isEqualTo(Subscription.named("s").topics("a.*", "b", "c").target(Target.PULL).toJson());
  }

  @Test
  void brokenJsonIsRefusedWithItsPlace() {
    assertThatThrownBy(
            () -> SubscriptionForm.read("s", Params.NONE.with("filter", "{\n\"a\" 1}"), null))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("Header filter cannot be read at line 2");
  }
}
