package dev.onward.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import dev.onward.SubscriptionStatus;
import dev.onward.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/**
 * The real engine on a real database, with no threads and a clock that stands still. Handlers run
 * on the test's thread, in {@link #drain} and {@link #advance}.
 *
 * <p>The node starts at its first use. In a {@code @RegisterExtension} field, each test gets a new
 * one. Every method that reports what was published or parked drains first, so none passes merely
 * because nothing has run yet. Not safe for use by several threads.
 */
public final class OnwardKit implements BeforeEachCallback, AfterEachCallback, AutoCloseable {
  private final Function<Path, OnwardBuilder> builders;
  private final List<Consumer<OnwardBuilder>> settings = new ArrayList<>();
  private final List<Subscription> subscriptions = new ArrayList<>();
  private ObjectMapper mapper = JsonMapper.shared();
  private @Nullable Instant start;
  private boolean twice;
  private @Nullable Run run;
  private Runnable forgetTest = () -> {};

  private OnwardKit(Function<Path, OnwardBuilder> builders) {
    this.builders = builders;
  }

  /** A kit on a temporary SQLite file. */
  public static OnwardKit create() {
    return new OnwardKit(folder -> Onward.builder(folder.resolve("onward.db")));
  }

  /** A kit on the application's own builder, and so on its database. See {@link #reset}. */
  public static OnwardKit of(Supplier<OnwardBuilder> builder) {
    return new OnwardKit(folder -> builder.get());
  }

  /** Adds a subscription: where the kit is declared, for every test; in a test, for that one. */
  public OnwardKit subscribe(Subscription subscription) {
    if (run == null) {
      subscriptions.add(subscription);
    } else {
      run.node().subscriptions().put(subscription);
    }
    return this;
  }

  /** Sets the mapper of the node and of the assertions. */
  public OnwardKit mapper(ObjectMapper mapper) {
    requireUnused("mapper");
    this.mapper = mapper;
    settings.add(builder -> builder.mapper(mapper));
    return this;
  }

  /** Sets the time that the clock starts at. By default, the present. */
  public OnwardKit startingAt(Instant time) {
    requireUnused("startingAt");
    start = time;
    return this;
  }

  /**
   * Repeats each successful call of a handler, as a crash before its settlement would. A handler
   * that is not idempotent then shows double effects; a transactional one does not.
   */
  public OnwardKit deliverTwice() {
    if (run == null) {
      twice = true;
    } else {
      run.deliverTwice();
    }
    return this;
  }

  /** The node, to give to the code under test. */
  public Onward onward() {
    return run().node();
  }

  /** The node's clock, to give to the code under test. */
  public InstantSource clock() {
    return run();
  }

  /** Does all that is due now, and all that follows from it, without moving the clock. */
  public void drain() {
    run().drain();
  }

  /**
   * Lets this much time pass, stopping to drain whenever something is due. An hour thus runs every
   * retry of that hour, each at its own time.
   */
  public void advance(Duration time) {
    if (time.isNegative()) {
      throw new InvalidException("the time to advance is " + time + "; give zero or more");
    }
    run().advance(time);
  }

  /** The committed messages whose topic matches the pattern, in the order stored. */
  public List<StoredMessage> published(String pattern) {
    Topics.checkPattern("the pattern", pattern);
    drain();
    return run().stored().stream()
        .filter(message -> Topics.matches(pattern, message.topic()))
        .toList();
  }

  /** The bodies of {@link #published(String)}, as text or read from JSON. */
  public <T> List<T> published(String pattern, Class<T> type) {
    return published(pattern).stream().map(message -> read(message, type)).toList();
  }

  /** Forgets what was published so far, such as by a test's set-up. */
  public void clearPublished() {
    drain();
    run().stored().clear();
  }

  /**
   * Removes the state of earlier tests from a kit that several tests share: unfinished and parked
   * deliveries, unrouted messages, idempotency keys, inbox ids, pauses and the record of what was
   * published. The node, its subscriptions, the clock and the application's tables stay.
   */
  public void reset() {
    run().reset();
  }

  /** Asserts that exactly these bodies were published to the pattern, in this order. */
  public void assertPublished(String pattern, Object first, Object... more) {
    List<Object> expected = Stream.concat(Stream.of(first), Stream.of(more)).toList();
    List<StoredMessage> messages = published(pattern);
    if (messages.size() != expected.size()) {
      fail(
          "expected "
              + expected
              + " on "
              + pattern
              + ", but all that was published is "
              + describe(run().stored()));
    }
    for (int i = 0; i < expected.size(); i++) {
      Object body = expected.get(i);
      StoredMessage message = messages.get(i);
      String which = "message " + (i + 1) + " on " + pattern;
      if (body instanceof String) {
        assertEquals(body, message.text(), which);
      } else if (body instanceof byte[] bytes) {
        assertArrayEquals(bytes, message.body(), which);
      } else {
        // As JSON, so that a class needs no equals.
        assertEquals(
            mapper.readTree(mapper.writeValueAsBytes(body)),
            mapper.readTree(message.body()),
            which);
      }
    }
  }

  /** Asserts that no committed message matches the pattern. */
  public void assertNothingPublished(String pattern) {
    List<StoredMessage> messages = published(pattern);
    if (!messages.isEmpty()) {
      fail("expected nothing on " + pattern + ", but found " + describe(messages));
    }
  }

  /** The parked deliveries, newest first. */
  public List<Parked> parked() {
    drain();
    return Pages.readAll(
        after -> onward().parked().search(ParkedFilter.ALL, Limits.PAGE_ITEMS, after));
  }

  /** Asserts that the subscription has exactly one parked delivery, for this reason; returns it. */
  public Parked assertParked(String subscription, Parked.Reason reason) {
    List<Parked> all = parked();
    List<Parked> own =
        all.stream().filter(each -> subscription.equals(each.subscription())).toList();
    if (own.size() != 1 || own.get(0).reason() != reason) {
      fail(
          "expected one delivery of "
              + subscription
              + " parked as "
              + reason
              + ", but all that is parked is "
              + explain(all));
    }
    return own.get(0);
  }

  /** Asserts that nothing is parked. A delivery may still be waiting for a retry. */
  public void assertNothingParked() {
    List<Parked> all = parked();
    if (!all.isEmpty()) {
      fail("expected nothing parked, but found " + explain(all));
    }
  }

  /** Asserts that no delivery is parked or unfinished, and names the error of one that is. */
  public void assertAllDelivered() {
    assertNothingParked();
    for (SubscriptionStatus status :
        Pages.readAll(after -> onward().subscriptions().list(Limits.PAGE_ITEMS, after))) {
      if (status.unfinished() > 0) {
        fail(
            status.subscription()
                + " has "
                + status.unfinished()
                + " unfinished; its last error is "
                + status.lastError());
      }
    }
  }

  /** Notes the settings, so that what one test adds to a static kit does not reach the next. */
  @Override
  public void beforeEach(ExtensionContext context) {
    int settingsBefore = settings.size();
    int subscriptionCount = subscriptions.size();
    ObjectMapper mapperBefore = mapper;
    Instant startBefore = start;
    boolean twiceBefore = twice;
    forgetTest =
        () -> {
          settings.subList(settingsBefore, settings.size()).clear();
          subscriptions.subList(subscriptionCount, subscriptions.size()).clear();
          mapper = mapperBefore;
          start = startBefore;
          twice = twiceBefore;
        };
  }

  @Override
  public void afterEach(ExtensionContext context) {
    forgetTest.run();
    close();
  }

  /** Stops the node and deletes its temporary file. The next use starts another. */
  @Override
  public void close() {
    Run ended = run;
    run = null;
    if (ended != null) {
      ended.close();
    }
  }

  private Run run() {
    if (run == null) {
      run =
          new Run(
              folder -> {
                OnwardBuilder builder = builders.apply(folder);
                settings.forEach(setting -> setting.accept(builder));
                return builder;
              },
              subscriptions,
              start == null ? Instant.now() : start);
      if (twice) {
        run.deliverTwice();
      }
    }
    return run;
  }

  private void requireUnused(String setting) {
    if (run != null) {
      throw new IllegalStateException(
          "the node has started; call " + setting + " before its first use");
    }
  }

  private <T> T read(StoredMessage message, Class<T> type) {
    return type == String.class
        ? type.cast(message.text())
        : mapper
            .readerFor(type)
            .without(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .readValue(message.body());
  }

  private static List<String> describe(List<StoredMessage> messages) {
    return messages.stream().map(each -> each.topic() + " " + each.text()).toList();
  }

  private static List<String> explain(List<Parked> parked) {
    return parked.stream()
        .map(each -> each.subscription() + " " + each.reason() + ": " + each.error())
        .toList();
  }
}
