package dev.onward;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What an attempt says. Immutable; each setter returns a copy. */
public final class Outcome {
  private static final Outcome DONE = of(Kind.DONE, null);

  /** The five things that an attempt can say. */
  public enum Kind {
    /** It arrived. */
    DONE,
    /** It failed; try again as the retry policy says. */
    RETRY,
    /** The target is down or overloaded; try again, and count it towards the breaker. */
    UNAVAILABLE,
    /** It will never succeed; park it now. */
    PARK,
    /** The target has it, and will settle it later with its receipt. */
    DEFERRED
  }

  private final Kind kind;
  private final @Nullable String detail;
  private final @Nullable Duration after;
  private final int status;
  private final @Nullable Message reply;

  private Outcome(
      Kind kind,
      @Nullable String detail,
      @Nullable Duration after,
      int status,
      @Nullable Message reply) {
    this.kind = kind;
    this.detail = detail;
    this.after = after;
    this.status = status;
    this.reply = reply;
  }

  /** An outcome of any kind, with its error or the start of the target's response. */
  public static Outcome of(Kind kind, @Nullable String detail) {
    return new Outcome(kind, detail, null, 0, null);
  }

  /** It arrived. */
  public static Outcome done() {
    return DONE;
  }

  /** It failed, for this reason. */
  public static Outcome retry(String error) {
    return of(Kind.RETRY, error);
  }

  /** The target cannot take it now, for this reason. */
  public static Outcome unavailable(String error) {
    return of(Kind.UNAVAILABLE, error);
  }

  /** It will never succeed, for this reason. */
  public static Outcome park(String error) {
    return of(Kind.PARK, error);
  }

  /** It will be settled later, within the subscription's {@code ackTimeout}. */
  public static Outcome deferred() {
    return of(Kind.DEFERRED, null);
  }

  /** What the attempt says. */
  public Kind kind() {
    return kind;
  }

  /** The error, or the start of the response. */
  public Optional<String> detail() {
    return Optional.ofNullable(detail);
  }

  /** The wait that the target asked for. */
  public Optional<Duration> after() {
    return Optional.ofNullable(after);
  }

  /** Sets the wait before the next attempt or, if deferred, how long the callback may take. */
  public Outcome after(Duration wait) {
    return new Outcome(kind, detail, Durations.notNegative("after", wait), status, reply);
  }

  /** The target's status code. */
  public OptionalInt status() {
    return status == 0 ? OptionalInt.empty() : OptionalInt.of(status);
  }

  /** Sets the target's status code. A failure whose status is in {@code parkOn} is parked. */
  public Outcome status(int code) {
    return new Outcome(kind, detail, after, code, reply);
  }

  /** The body and content type of the reply. */
  public Optional<Message> reply() {
    return Optional.ofNullable(reply);
  }

  /** Sets the body that is published if the message has a reply topic. */
  public Outcome reply(byte[] body, @Nullable String contentType) {
    Message message = Message.to(Topics.REPLY).bytes(body);
    return new Outcome(
        kind,
        detail,
        after,
        status,
        contentType == null ? message : message.contentType(contentType));
  }

  /** Sets the reply's body to this value as JSON. */
  public Outcome replyJson(Object value) {
    return new Outcome(kind, detail, after, status, Message.to(Topics.REPLY).json(value));
  }

  @Override
  public String toString() {
    return detail == null ? kind.toString() : kind + ": " + detail;
  }
}
