package dev.onward.testkit;

import dev.onward.Extension;
import dev.onward.ManualOnward;
import dev.onward.OnwardBuilder;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** One test's node, with its clock and its record of what was stored. */
final class Run implements InstantSource, Extension, AutoCloseable {
  private static final int MOST_STEPS = 10_000;

  private final Path folder;
  private final List<StoredMessage> stored = new ArrayList<>();
  private final Repeater repeater = new Repeater();
  private final SubscriptionRecorder recorder = new SubscriptionRecorder();
  private final ManualOnward node;
  private final StoreReset storeReset;
  private volatile Instant now;

  Run(Function<Path, OnwardBuilder> builders, List<Subscription> subscriptions, Instant start) {
    now = start.truncatedTo(ChronoUnit.MILLIS);
    try {
      folder = Files.createTempDirectory("onward-kit");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    OnwardBuilder builder = builders.apply(folder).clock(this).extension(this).extension(repeater);
    subscriptions.forEach(builder::subscribe);
    subscriptions.forEach(recorder::recordSubscription);
    node = recorder.wrap(builder.startManual());
    storeReset = new StoreReset(node, this::drain);
  }

  @Override
  public Instant instant() {
    return now;
  }

  ManualOnward node() {
    return node;
  }

  @Override
  public void stored(List<? extends StoredMessage> messages) {
    stored.addAll(messages);
  }

  List<StoredMessage> stored() {
    return stored;
  }

  void reset() {
    storeReset.run(recorder.getSubscriptions());
    stored.clear();
  }

  void deliverTwice() {
    repeater.turnOn();
  }

  void drain() {
    for (int steps = 0; repeater.during(node::step); steps++) {
      if (steps == MOST_STEPS) {
        throw new AssertionError(
            "there is still work after "
                + MOST_STEPS
                + " steps; look for handlers that publish in a cycle, or retries without a wait or a limit");
      }
    }
  }

  void advance(Duration time) {
    Instant end = now.plus(time);
    drain();
    while (now.isBefore(end)) {
      Instant due = node.nextDue().orElse(end);
      now = Collections.min(List.of(end, due.isAfter(now) ? due : now.plusMillis(1)));
      drain();
    }
  }

  @Override
  public void close() {
    node.close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
