package dev.onward.bench.features;

import dev.onward.Message;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Channel;
import dev.onward.bench.load.Load;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * A feature that is set up and ready to be measured, the same way as every other.
 *
 * @param publisher publishes one message, and returns once that is acknowledged
 * @param queues whether messages can wait for it, so that there is a backlog to drain
 */
record Feature(Channel channel, Consumer<Message> publisher, boolean queues) {
  /** The name of each feature's subscription and topic. */
  static final String NAME = "feature";

  private static final Bodies LARGE = new Bodies(64 << 10);
  private static final int KEYS = 1_000;

  /** Sets a feature up on a new database. */
  @FunctionalInterface
  interface Setup {
    Feature on(Trial trial, Store store) throws Exception;

    default void measure(Trial trial, Store store) throws Exception {
      on(trial, store).measure(trial);
    }
  }

  /** Keeps a server that has just started busy until its code is compiled. */
  Feature warmedUp(Trial trial) throws Exception {
    channel.live(trial.time(Duration.ofSeconds(4)), sender(Bodies.SMALL));
    return this;
  }

  private void measure(Trial trial) throws Exception {
    trial.report(channel.live(trial.time(Duration.ofSeconds(1)), sender(Bodies.SMALL)));
    if (queues) {
      channel.fill(trial.count(10_000), Load.BATCH, number -> message(Bodies.SMALL, number));
      trial.report(channel.drain());
    }
    channel.reportLatency(trial.time(Duration.ofMillis(1_500)), sender(Bodies.SMALL));
    trial.report(
        channel.live(trial.time(Duration.ofMillis(400)), sender(LARGE)).named("live, 64 KiB"));
  }

  private Load.Sender sender(Bodies bodies) {
    return number -> publisher.accept(message(bodies, number));
  }

  private Message message(Bodies bodies, int number) {
    return channel.message(bodies, number).key("key-" + number % KEYS);
  }
}
