package dev.onward.model;

import dev.onward.Attempt;
import dev.onward.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What has happened to a delivery so far.
 *
 * @param attempts how many attempts it has had since it was routed, or retried by an operator
 * @param spent how many of those count against the retry policy
 * @param crashes how many leases in a row have lapsed while they held it
 * @param generation how often an operator has retried it
 * @param retriedAt when an operator last did, or 0
 * @param history its first attempt and its latest ones
 */
public record Tries(
    int attempts, int spent, int crashes, int generation, long retriedAt, List<Attempt> history) {
  public static final Tries NONE = new Tries(0, 0, 0, 0, 0, List.of());
  private static final int MAX_HISTORY = 100;
  private static final List<Outcome.Kind> KINDS =
      List.of(
          Outcome.Kind.DONE,
          Outcome.Kind.RETRY,
          Outcome.Kind.UNAVAILABLE,
          Outcome.Kind.PARK,
          Outcome.Kind.DEFERRED);

  /** After one more attempt. */
  public Tries plus(Attempt attempt) {
    if (history.isEmpty()) {
      return new Tries(attempts + 1, spent, 0, generation, retriedAt, List.of(attempt));
    }
    List<Attempt> longer = new ArrayList<>(history);
    if (longer.size() == MAX_HISTORY) {
      longer.remove(1);
    }
    longer.add(attempt);
    return new Tries(attempts + 1, spent, 0, generation, retriedAt, longer);
  }

  /** After the last attempt, which was deferred, got its answer. */
  public Tries answered(Outcome outcome, long now) {
    List<Attempt> changed = new ArrayList<>(history);
    long start = changed.remove(changed.size() - 1).at().toEpochMilli();
    changed.add(attempt(outcome, start, now));
    return new Tries(attempts, spent, 0, generation, retriedAt, changed);
  }

  public Tries spendOne() {
    return new Tries(attempts, spent + 1, crashes, generation, retriedAt, history);
  }

  public Tries crashed() {
    return new Tries(attempts, spent, crashes + 1, generation, retriedAt, history);
  }

  /** After an operator's retry. */
  public Tries afresh(long now) {
    return new Tries(0, 0, 0, generation + 1, now, history);
  }

  /** Tells the latest attempt from every earlier one, across operators' retries. */
  public int serial() {
    return generation << 20 | (attempts & 0xFFFFF) | Integer.MIN_VALUE;
  }

  /** With each attempt's detail replaced. */
  public Tries withDetails(String detail) {
    return new Tries(
        attempts,
        spent,
        crashes,
        generation,
        retriedAt,
        history.stream()
            .map(attempt ->
                new Attempt(
                    attempt.at(), attempt.duration(), attempt.outcome(), attempt.status(), detail))
            .toList());
  }

  public Optional<String> lastError() {
    return history.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(history.get(history.size() - 1).detail());
  }

  /** The record of an attempt. */
  public static Attempt attempt(Outcome outcome, long start, long end) {
    String detail = outcome.detail().orElse(null);
    return new Attempt(
        Instant.ofEpochMilli(start),
        Duration.ofMillis(Math.max(0, end - start)),
        outcome.kind(),
        outcome.status().orElse(0),
        detail == null ? null : Errors.summary(detail));
  }

  public byte[] encode() {
    Encoder out =
        new Encoder(64)
            .number(attempts)
            .number(spent)
            .number(crashes)
            .number(generation)
            .number(retriedAt);
    writeHistory(out, history, 0);
    return out.toBytes();
  }

  public static Tries decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    return new Tries(
        in.integer(), in.integer(), in.integer(), in.integer(), in.number(), readHistory(in, 0));
  }

  /** Writes attempts, with their times counted from a base. */
  public static void writeHistory(Encoder out, List<Attempt> history, long base) {
    out.number(history.size());
    for (Attempt attempt : history) {
      out.number(attempt.at().toEpochMilli() - base)
          .number(attempt.duration().toMillis())
          .number(KINDS.indexOf(attempt.outcome()))
          .number(attempt.status())
          .text(attempt.detail());
    }
  }

  public static List<Attempt> readHistory(Decoder in, long base) {
    Attempt[] history = new Attempt[in.count()];
    Arrays.setAll(
        history,
        i ->
            new Attempt(
                Instant.ofEpochMilli(base + in.number()),
                Duration.ofMillis(in.number()),
                KINDS.get(in.integer()),
                in.integer(),
                in.optionalText()));
    return List.of(history);
  }
}
