package dev.onward.bridges.nats;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nats.client.api.ConsumerConfiguration;
import org.junit.jupiter.api.Test;

class NatsConsumersTest {
  /** Only NATS 2.10 and later can create such a consumer. */
  @Test
  void consumerWithSeveralFiltersIsRefused() {
    ConsumerConfiguration config = ConsumerConfiguration.builder().filterSubjects("a", "b").build();

    assertThatThrownBy(() -> NatsConsumers.checkSupported("orders", config))
        .hasMessageContaining("consumer orders has several filter_subjects");
  }
}
