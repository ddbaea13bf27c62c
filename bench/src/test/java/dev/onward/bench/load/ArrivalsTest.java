package dev.onward.bench.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArrivalsTest {
  @Test
  void aRepeatDoesNotMakeUpForALoss() {
    Arrivals arrivals = new Arrivals();

    IntStream.of(0, 64, 64, 1 << 20, 9_999_999, 0)
        .forEach(number -> arrivals.add(Bodies.SMALL.body(number)));

    assertThat(arrivals.count()).isEqualTo(4);
  }
}
