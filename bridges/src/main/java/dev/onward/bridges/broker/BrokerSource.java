package dev.onward.bridges.broker;

import dev.onward.bridges.Incoming;
import dev.onward.bridges.Intake;
import dev.onward.bridges.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One connection of a broker source: it stores each batch, and only then acknowledges it. */
final class BrokerSource implements Source {
  /** About a minute, after which the broker is assumed to have processed every acknowledgement. */
  private static final int IDLE_READS_BEFORE_KEY_RELEASE = 300;

  private final BrokerReader reader;
  private final Intake intake;
  private final Function<Received, Incoming> converter;
  private final SubscriptionReconciler reconciler;
  private long idleReadCount;

  BrokerSource(
      BrokerReader reader,
      Intake intake,
      Function<Received, Incoming> converter,
      SubscriptionReconciler reconciler) {
    this.reader = reader;
    this.intake = intake;
    this.converter = converter;
    this.reconciler = reconciler;
  }

  @Override
  public void step() throws Exception {
    reconciler.recordFinishedRemovals();
    List<Received> batch = reader.read();
    Map<String, String> checkpoints = reader.getCheckpoints();
    if (!batch.isEmpty() || !checkpoints.isEmpty()) {
      idleReadCount = 0;
      store(batch, checkpoints);
      reader.acknowledge();
    } else if (++idleReadCount == IDLE_READS_BEFORE_KEY_RELEASE) {
      intake.releaseKeys();
    }
  }

  private void store(List<Received> batch, Map<String, String> checkpoints) {
    List<Incoming> readable = new ArrayList<>(batch.size());
    for (Received received : batch) {
      Incoming incoming = converter.apply(received);
      String problem = received.getProblem();
      if (problem == null) {
        readable.add(incoming);
      } else {
        intake.park(incoming, problem);
      }
    }
    intake.store(readable, checkpoints);
  }

  @Override
  public void close() throws Exception {
    reader.close();
  }
}
