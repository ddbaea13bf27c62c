package dev.onward.simulation;

import dev.onward.From;
import dev.onward.Rate;
import dev.onward.Retry;
import dev.onward.Subscription;
import java.time.Duration;
import java.util.List;

/** One subscription of a run. A rate of 0 is none, as is a poisonous position of -1. */
record Plan(
    String name,
    List<String> topics,
    Kind kind,
    boolean transactional,
    boolean ordered,
    boolean parkedHoldsKey,
    int concurrency,
    int rate,
    int maxAttempts,
    boolean drops,
    boolean breaker,
    Duration timeout,
    long poison) {
  static final List<String> TOPICS = List.of("order.placed", "order.paid");

  enum Kind {
    SINGLE,
    BATCH,
    WHOLE_BATCH,
    SENDER,
    PULL
  }

  static Plan draw(String name, Dice dice) {
    Kind kind =
        dice.oneOf(
            List.of(
                Kind.SINGLE,
                Kind.SINGLE,
                Kind.BATCH,
                Kind.WHOLE_BATCH,
                Kind.SENDER,
                Kind.SENDER,
                Kind.PULL));
    return drawPolicy(name, TOPICS, kind, dice);
  }

  /** A plan for one topic that each node can serve without registering a handler. */
  static Plan drawWithoutHandler(String name, Dice dice) {
    return drawPolicy(
        name, List.of(dice.oneOf(TOPICS)), dice.oneOf(List.of(Kind.SENDER, Kind.PULL)), dice);
  }

  private static Plan drawPolicy(String name, List<String> topics, Kind kind, Dice dice) {
    return new Plan(
        name,
        topics,
        kind,
        kind != Kind.SENDER && kind != Kind.PULL && dice.percent(60),
        dice.percent(65),
        dice.percent(75),
        dice.oneOf(List.of(1, 2, 3, 8, 64)),
        dice.percent(25) ? dice.oneOf(List.of(3, 10, 40)) : 0,
        dice.oneOf(List.of(1, 2, 4, 20)),
        dice.percent(15),
        dice.percent(70),
        Duration.ofSeconds(dice.oneOf(List.of(2, 30))),
        dice.percent(12) ? dice.between(0, 20) : -1);
  }

  boolean hasHandler() {
    return kind != Kind.SENDER && kind != Kind.PULL;
  }

  /** How long a batch waits to fill. */
  Duration maxWait() {
    return Duration.ofMillis(kind == Kind.BATCH ? 30 : 0);
  }

  /** Its policy, with no target. */
  Subscription policy(Duration firstWait) {
    Retry retry = Retry.exponential(firstWait, Duration.ofSeconds(2)).maxAttempts(maxAttempts);
    Subscription policy =
        Subscription.named(name)
            .topics(topics.toArray(String[]::new))
            .from(From.NOW)
            .concurrency(concurrency)
            .breaker(breaker)
            .timeout(timeout)
            .ackTimeout(Duration.ofSeconds(5))
            .retry(drops ? retry.dropWhenExhausted() : retry);
    policy = ordered ? policy.orderedByKey().parkedHoldsKey(parkedHoldsKey) : policy;
    return rate > 0 ? policy.rate(Rate.perSecond(rate)) : policy;
  }
}
