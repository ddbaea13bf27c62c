package dev.onward.bridges.broker;

import static dev.onward.bridges.TestNode.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArrivalsTest {
  private final Arrivals<Integer> arrivals = new Arrivals<>();

  @Test
  void aClientWaitsOnceABatchOfBytesHasGathered() throws Exception {
    Thread client = addInBackground(3, BrokerReader.BATCH_BYTES / 2);
    patiently().until(() -> client.getState() == Thread.State.WAITING);

    assertThat(arrivals.take()).hasSize(2);
    assertThat(arrivals.taken()).containsExactly(0, 1);
    client.join();
    assertThat(arrivals.take()).hasSize(1);
    assertThat(arrivals.taken()).containsExactly(2);
  }

  @Test
  void aFailureFreesTheClientAndReachesTheSource() throws Exception {
    Thread client = addInBackground(BrokerReader.BATCH + 5, 0);
    patiently().until(() -> client.getState() == Thread.State.WAITING);

    arrivals.fail(new IOException("lost"));
    arrivals.close();

    client.join();
    assertThatThrownBy(arrivals::take).hasRootCauseMessage("lost");
  }

  private Thread addInBackground(int count, int size) {
    Thread client =
        new Thread(() ->
            IntStream.range(0, count)
                .forEach(n -> arrivals.add(new Received("a", new byte[size]), n)));
    client.start();
    return client;
  }
}
