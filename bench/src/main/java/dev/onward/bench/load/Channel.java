package dev.onward.bench.load;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.State;
import dev.onward.Subscription;
import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Trial;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;

/** A subscription to the topic of its own name, with the check that each message arrived. */
public final class Channel {
  private final Trial trial;
  private final Control control;
  private final Arrivals arrivals;
  private int sent;
  private long stuck;

  /** Measures a subscription whose target reports to the arrivals. */
  public Channel(Trial trial, Control control, Arrivals arrivals) {
    this.trial = trial;
    this.control = control;
    this.arrivals = arrivals;
  }

  /** Subscribes. The function gives the subscription a target that reports to the arrivals. */
  public Channel(
      Trial trial,
      Onward onward,
      String name,
      BiFunction<Subscription, Arrivals, Subscription> target) {
    this(trial, new Control.Embedded(onward, name), new Arrivals());
    onward.subscriptions().put(target.apply(Subscription.named(name).topics(name), arrivals));
  }

  /** Subscribes a handler that does nothing, with the default policy. */
  public Channel(Trial trial, Onward onward, String name) {
    this(trial, onward, name, Channel::counting);
  }

  /** Starts a node with default settings on a new database. */
  public static Onward start(Trial trial, Store store) throws IOException, SQLException {
    return trial.closing(trial.database(store).onward().start());
  }

  /** Gives the subscription a handler that only notes the arrival. */
  public static Subscription counting(Subscription subscription, Arrivals arrivals) {
    return subscription.handle(byte[].class, (body, delivery) -> arrivals.add(body));
  }

  /** Gives the subscription a handler that waits, and then notes the arrival. */
  public static Subscription slow(Subscription subscription, Arrivals arrivals, Duration time) {
    return subscription.handle(
        byte[].class,
        (body, delivery) -> {
          Load.sleep(time);
          arrivals.add(body);
        });
  }

  /** How many of its deliveries the store shows in this state. */
  public long count(State state) {
    return control.count(state::equals);
  }

  public Arrivals arrivals() {
    return arrivals;
  }

  /** A small message for this subscription. */
  public Message message(int number) {
    return message(Bodies.SMALL, number);
  }

  public Message message(Bodies bodies, int number) {
    return bodies.message(control.name(), number);
  }

  /** Publishes one small message. */
  public void send(int number) {
    control.publish(List.of(message(number)));
  }

  /** Pauses the subscription, and publishes small messages in bulk. Gives the rate. */
  public Figure fill(int count) throws Exception {
    return fill(count, Load.BATCH, this::message);
  }

  /** Pauses the subscription, and publishes messages, {@code batch} to a call. Gives the rate. */
  public Figure fill(int count, int batch, IntFunction<Message> make) throws Exception {
    int first = sent;
    sent += count;
    return publishPaused(count, batch, number -> make.apply(first + number));
  }

  /** As {@link #fill}, with an idempotency key for each, as a source's messages have. */
  public Figure fillKeyed(int count) throws Exception {
    return fill(count, Load.BATCH, n -> message(n).idempotencyKey("key-" + n));
  }

  /** As {@link #fill}, with messages that are meant never to arrive or finish. */
  public Figure fillStuck(int count, IntFunction<Message> make) throws Exception {
    stuck += count;
    return publishPaused(count, Load.BATCH, make);
  }

  private Figure publishPaused(int count, int batch, IntFunction<Message> make) throws Exception {
    control.pause();
    return Figure.rate(
        "publish", count, Trial.timed(() -> Load.bulk(count, batch, make, control::publish)));
  }

  /** Pauses the subscription, and publishes single messages from one thread. Gives the rate. */
  public Figure fillSingly(Duration time) throws Exception {
    control.pause();
    int first = sent;
    Duration took = Trial.timed(() -> sent = Load.flatOut(1, time, first, this::send));
    return Figure.rate("publish", sent - first, took);
  }

  /** Resumes the subscription, and waits until the store shows it finished. Gives the rate. */
  public Figure drain() throws Exception {
    long backlog = sent - arrivals.count();
    return Figure.rate("drain", backlog, timeToDrain());
  }

  /** As {@link #drain}, giving the time. */
  public Duration timeToDrain() throws Exception {
    return Trial.timed(control::resume).plus(Trial.timed(this::finish));
  }

  /** Sixteen publishers send single messages while they are delivered. Gives the rate. */
  public Figure live(Duration time, Load.Sender sender) throws Exception {
    int first = sent;
    Duration took =
        Trial.timed(() -> {
          sent = Load.flatOut(Load.PUBLISHERS, time, first, sender);
          finish();
        });
    return Figure.rate("live", sent - first, took);
  }

  /** Sends a hundred a second, and reports how long each took to arrive. */
  public void reportLatency(Duration time, Load.Sender sender) throws Exception {
    arrivals.startTiming();
    sent = Load.paced(Load.GENTLE_RATE, time, sent, sender);
    finish();
    arrivals.reportLatency(trial);
  }

  /** Waits until all that was sent has arrived, and the store has none of it unfinished. */
  private void finish() throws Exception {
    arrivals.await(trial, sent);
    trial.await("settled", sent, () -> sent + stuck - control.unfinished());
  }
}
