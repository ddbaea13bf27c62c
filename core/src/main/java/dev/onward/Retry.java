package dev.onward;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * When a failed delivery is tried again, and when it is given up on. Immutable; each setter checks
 * its argument and returns a copy.
 *
 * <p>The default waits 1 s, 2 s, 4 s and so on up to an hour, each within 20%, for 80 attempts:
 * nearly three days. Then it parks.
 */
public final class Retry {
  /** The default policy. */
  public static final Retry DEFAULT = exponential(Duration.ofSeconds(1), Duration.ofHours(1));

  static final int UNLIMITED = Integer.MAX_VALUE;

  enum Backoff {
    FIXED,
    LINEAR,
    EXPONENTIAL,
    DELAYS
  }

  final Backoff backoff;
  final List<Duration> waits;
  double jitter;
  int maxAttempts = 80;
  boolean drop;
  @Nullable Duration maxAge;

  /** The waits are the initial and the longest one or, for a list of delays, that list. */
  private Retry(Backoff backoff, List<Duration> waits) {
    this.backoff = backoff;
    this.waits = List.copyOf(waits);
  }

  static Retry growing(Backoff backoff, Duration initial, Duration max) {
    Durations.notNegative("retry.initial", initial);
    if (Durations.notNegative("retry.max", max).compareTo(initial) < 0) {
      throw new InvalidException("retry.max is less than retry.initial; raise it");
    }
    return new Retry(backoff, List.of(initial, max));
  }

  /** The same wait after each failure. */
  public static Retry fixed(Duration wait) {
    return growing(Backoff.FIXED, wait, wait);
  }

  /** Waits that grow by the first: 2 s, 4 s, 6 s, up to the longest. */
  public static Retry linear(Duration initial, Duration max) {
    return growing(Backoff.LINEAR, initial, max);
  }

  /** Waits that double, up to the longest, with a jitter of 0.2. */
  public static Retry exponential(Duration initial, Duration max) {
    return growing(Backoff.EXPONENTIAL, initial, max).jitter(0.2);
  }

  /** The waits after each failure, so two delays give three attempts. */
  public static Retry delays(Duration... waits) {
    if (waits.length > 1_000) {
      throw new InvalidException("retry.delays has over 1000 waits; use a backoff");
    }
    Arrays.stream(waits).forEach(wait -> Durations.notNegative("retry.delays", wait));
    return new Retry(Backoff.DELAYS, List.of(waits)).maxAttempts(waits.length + 1);
  }

  /** As AWS Lambda's asynchronous invoke: after one and two minutes, and for six hours at most. */
  public static Retry lambda() {
    return delays(Duration.ofMinutes(1), Duration.ofMinutes(2)).maxAge(Duration.ofHours(6));
  }

  /** As Amazon SQS: a fixed visibility time-out (30 seconds there), for ten attempts. */
  public static Retry sqs(Duration visibilityTimeout) {
    return fixed(visibilityTimeout).maxAttempts(10);
  }

  /**
   * As Amazon SNS's four phases, each a number of retries: at once, at the shortest wait, at waits
   * that rise evenly from the shortest to the longest, and at the longest.
   */
  public static Retry sns(
      int immediate, int preBackoff, int backoff, int postBackoff, Duration min, Duration max) {
    if (IntStream.of(immediate, preBackoff, backoff, postBackoff).anyMatch(n -> n < 0 || n > 250)) {
      throw new InvalidException("retry: each phase of sns takes from 0 to 250 retries");
    }
    List<Duration> range = linear(min, max).waits;
    List<Duration> waits = new ArrayList<>(Collections.nCopies(immediate, Duration.ZERO));
    waits.addAll(Collections.nCopies(preBackoff, range.get(0)));
    for (int i = 0; i < backoff; i++) {
      waits.add(min.plusMillis(max.minus(min).toMillis() * i / Math.max(1, backoff - 1)));
    }
    waits.addAll(Collections.nCopies(postBackoff, range.get(1)));
    return delays(waits.toArray(Duration[]::new));
  }

  /** Spreads each wait at random by up to this share: 0.2 makes 10 s anything from 8 to 12. */
  public Retry jitter(double share) {
    if (!(share >= 0 && share <= 1)) {
      throw new InvalidException("retry.jitter is " + share + "; give from 0 to 1");
    }
    return with(copy -> copy.jitter = share);
  }

  /** Gives up after this many attempts. The first one counts. */
  public Retry maxAttempts(int attempts) {
    if (attempts < 1) {
      throw new InvalidException("retry.maxAttempts is " + attempts + "; give 1 or more");
    }
    return with(copy -> copy.maxAttempts = attempts);
  }

  /** Never gives up. */
  public Retry unlimited() {
    return maxAttempts(UNLIMITED);
  }

  /** When the attempts are spent, drops the delivery, logged and counted, instead of parking it. */
  public Retry dropWhenExhausted() {
    return with(copy -> copy.drop = true);
  }

  /** Whether a delivery whose attempts are spent is dropped. */
  public boolean drops() {
    return drop;
  }

  /** The age at which a delivery expires, whatever attempts it has left. */
  public Optional<Duration> maxAge() {
    return Optional.ofNullable(maxAge);
  }

  Retry maxAge(Duration age) {
    return with(copy -> copy.maxAge = Durations.positive("retry.maxAge", age));
  }

  /** Whether this many failed attempts are all that the policy allows. */
  public boolean exhaustedBy(int failures) {
    return maxAttempts != UNLIMITED && failures >= maxAttempts;
  }

  /** The wait after this many failed attempts, from 1. */
  public Duration waitAfter(int failures, RandomGenerator random) {
    if (waits.isEmpty()) {
      return Duration.ZERO;
    }
    double initial = (double) waits.get(0).toMillis();
    double last = (double) waits.get(waits.size() - 1).toMillis();
    double millis =
        switch (backoff) {
          case FIXED -> initial;
          case LINEAR -> Math.min(initial * failures, last);
          case EXPONENTIAL -> Math.min(Math.scalb(initial, Math.min(failures - 1, 62)), last);
          case DELAYS -> (double) waits.get(Math.min(failures, waits.size()) - 1).toMillis();
        };
    return Duration.ofMillis(Math.round(millis * (1 + jitter * (2 * random.nextDouble() - 1))));
  }

  private Retry with(Consumer<Retry> change) {
    Retry copy = new Retry(backoff, waits);
    copy.jitter = jitter;
    copy.maxAttempts = maxAttempts;
    copy.drop = drop;
    copy.maxAge = maxAge;
    change.accept(copy);
    return copy;
  }
}
