package dev.onward.bridges;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Onward;
import dev.onward.Registry;
import dev.onward.UnavailableException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TurnTest {
  private final AtomicLong nanos = new AtomicLong();
  private Onward onward;
  private Registry turns;
  private Turn first;
  private Turn second;

  @BeforeEach
  void start(@TempDir Path folder) {
    onward = Onward.builder(folder.resolve("onward.db")).startManual();
    turns = onward.registry("source-turns");
    first = new Turn(turns, "orders", nanos::get);
    second = new Turn(turns, "orders", nanos::get);
  }

  @AfterEach
  void stop() {
    onward.close();
  }

  @Test
  void aHolderThatAnswersKeepsTheTurnUntilItLetsGo() {
    for (int seconds = 0; seconds < 20; seconds++) {
      assertThat(first.take()).isTrue();
      assertThat(second.take()).isFalse();
      pass(Duration.ofSeconds(1));
    }

    first.release();

    assertThat(second.take()).isTrue();
    assertThat(turns.all()).hasSize(1);
  }

  @Test
  void aSilentHolderLosesTheTurnAndLearnsOfIt() {
    assertThat(first.take()).isTrue();
    assertThat(second.take()).isFalse();
    assertSecondWaitsOutItsPatience();

    first.release();
    assertThat(first.take()).isFalse();
    assertThat(second.take()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"refresh", "put"})
  void aHolderGetsItsWholeTimeAgainAfterTheStoreHasFailed(String call) {
    AtomicBoolean down = new AtomicBoolean();
    Registry failing =
        (Registry)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Registry.class},
                (self, method, arguments) -> {
                  if (down.get() && method.getName().equals(call)) {
                    throw new UnavailableException("the database is down");
                  }
                  return method.invoke(turns, arguments);
                });
    second = new Turn(failing, "orders", nanos::get);
    assertThat(first.take()).isTrue();
    assertThat(second.take()).isFalse();
    down.set(true);
    pass(Duration.ofMinutes(1));
    assertThatThrownBy(second::take).isInstanceOf(UnavailableException.class);
    pass(Duration.ofMinutes(1));
    down.set(false);
    assertSecondWaitsOutItsPatience();
  }

  private void assertSecondWaitsOutItsPatience() {
    for (int look = 1; look <= Turn.LOOKS; look++) {
      pass(Turn.BETWEEN_LOOKS);
      assertThat(second.take()).isEqualTo(look == Turn.LOOKS);
    }
  }

  private void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
  }
}
