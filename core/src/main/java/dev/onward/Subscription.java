package dev.onward;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A name, the messages that it takes, a target and a policy. Immutable; each setter checks its
 * argument and returns a copy. Only the topics and a target or handler are required.
 */
public final class Subscription {
  private final String name;
  private List<String> topics = List.of();
  private Map<String, List<String>> filter = Map.of();
  private From from = From.UNROUTED;
  private @Nullable Target target;
  private Duration timeout = Duration.ofSeconds(30);
  private @Nullable Duration ackTimeout;
  private Retry retry = Retry.DEFAULT;
  private List<Integer> parkStatuses = List.of(400, 410, 413, 415, 422);
  private @Nullable Duration ttl;
  private boolean ordered;
  private boolean parkedHoldsKey = true;
  private int concurrency;
  private @Nullable Rate rate;
  private boolean breaker = true;
  private Code code = new Code(null, Mode.DURABLE, false, List.of(), List.of());

  /**
   * The part of a subscription that lives in the application, and is not stored.
   *
   * @param handler the handler, if the target is one
   * @param mode when the handler runs
   * @param transactional whether it was asked to run in a transaction
   * @param parkOn exceptions that park a delivery at once
   * @param unavailableOn exceptions that count as unavailable, besides the built-in ones
   */
  public record Code(
      @Nullable Handler handler,
      Mode mode,
      boolean transactional,
      List<Class<? extends Throwable>> parkOn,
      List<Class<? extends Throwable>> unavailableOn) {}

  private Subscription(String name) {
    this.name = name;
  }

  /** A subscription with the default policy. Its name holds no white space or slash. */
  public static Subscription named(String name) {
    if (!Limits.name("the subscription's name", name).matches("(?!\\.+$)[^/\\p{Z}]+")) {
      throw new InvalidException(
          "the subscription's name is " + Limits.quote(name) + "; use one like charge-card");
    }
    return new Subscription(name);
  }

  /**
   * Applies the fields of a JSON object, in the form of the HTTP API and the configuration file,
   * over this subscription's.
   *
   * @throws InvalidException naming the subscription, the field and the remedy
   */
  public Subscription withJson(JsonNode json) {
    return SubscriptionJson.read(this, json);
  }

  /** Writes the form that {@link #withJson} reads, with defaults filled in. */
  public ObjectNode toJson() {
    return SubscriptionJson.write(this);
  }

  /** The name. */
  public String name() {
    return name;
  }

  /** The topic patterns. */
  public List<String> topics() {
    return topics;
  }

  /** Sets the topic patterns, in which {@code *} is one word and a last {@code >} is the rest. */
  public Subscription topics(String... patterns) {
    if (patterns.length > 1_000) {
      throw new InvalidException("topics has over 1000 patterns; use * or >");
    }
    List<String> all =
        Stream.of(patterns).map(each -> Topics.checkPattern("topics", each)).toList();
    return with(copy -> copy.topics = all);
  }

  /** The values that each filtered header may have. */
  public Map<String, List<String>> filter() {
    return filter;
  }

  /** Takes only messages whose header has one of these values. */
  public Subscription filter(String header, String... anyOf) {
    if (anyOf.length == 0) {
      throw new InvalidException("filter " + Limits.quote(header) + " has no value; give one");
    }
    Map<String, List<String>> all = new TreeMap<>(filter);
    all.put(Message.checkHeaderName(header).toLowerCase(Locale.ROOT), List.of(anyOf));
    return with(copy -> copy.filter = Collections.unmodifiableMap(all));
  }

  /** Which earlier messages it takes when it is created. */
  public From from() {
    return from;
  }

  /** Sets which earlier messages it takes when it is created. */
  public Subscription from(From from) {
    return with(copy -> copy.from = from);
  }

  /** The target. Throws if none was given. */
  public Target target() {
    if (target == null) {
      throw new InvalidException("subscription \"" + name + "\": target is missing; add one");
    }
    return target;
  }

  /** Sets the target, such as {@link Target#PULL} or an HTTP endpoint. */
  public Subscription target(Target target) {
    return with(copy -> copy.target = target);
  }

  /** Delivers to Java code. The type is {@code byte[]}, {@code String} or one read from JSON. */
  public <T> Subscription handle(Class<T> type, Handler.Single<T> handler) {
    return decide(
        type,
        (body, delivery) -> {
          handler.handle(body, delivery);
          return Outcome.done();
        });
  }

  /** Delivers to Java code that returns an outcome, such as a reply or a deferral. */
  public <T> Subscription decide(Class<T> type, Handler.Decider<T> handler) {
    return decideBatch(
        type,
        1,
        Duration.ZERO,
        (bodies, deliveries) -> List.of(handler.decide(bodies.get(0), deliveries.get(0))));
  }

  /** Delivers up to {@code max} messages to a call, waiting up to {@code wait} for that many. */
  public <T> Subscription handleBatch(
      Class<T> type, int max, Duration wait, Handler.Batch<T> handler) {
    return handler(
        new Handler(
            type,
            max,
            wait,
            true,
            (bodies, deliveries) -> {
              handler.handle(bodies.stream().map(type::cast).toList(), deliveries);
              return Collections.nCopies(deliveries.size(), Outcome.done());
            }));
  }

  /**
   * As {@link #handleBatch}, with an outcome for each. A call holds one message of a key at most.
   */
  @SuppressWarnings("unchecked") // The engine read each body as the type.
  public <T> Subscription decideBatch(
      Class<T> type, int max, Duration wait, Handler.BatchDecider<T> handler) {
    return handler(new Handler(type, max, wait, false, (Handler.BatchDecider<Object>) handler));
  }

  /** Delivers to a handler in its general shape, as a framework does. */
  public Subscription handler(Handler handler) {
    return target(Target.JAVA)
        .code(new Code(handler, code.mode, code.transactional, code.parkOn, code.unavailableOn));
  }

  /** Gives the handler a transaction, in which its effects happen exactly once. */
  public Subscription transactional() {
    return code(new Code(code.handler, code.mode, true, code.parkOn, code.unavailableOn));
  }

  /** Sets when the handler runs. The inline modes are always transactional. */
  public Subscription mode(Mode mode) {
    return code(new Code(code.handler, mode, code.transactional, code.parkOn, code.unavailableOn));
  }

  /** Parks at once on this exception, anywhere in the chain of causes. May be called again. */
  public Subscription parkOn(Class<? extends Throwable> type) {
    return code(
        new Code(
            code.handler,
            code.mode,
            code.transactional,
            plus(code.parkOn, type),
            code.unavailableOn));
  }

  /** Counts this exception as unavailable, as connection and time-out exceptions are. */
  public Subscription unavailableOn(Class<? extends Throwable> type) {
    return code(
        new Code(
            code.handler,
            code.mode,
            code.transactional,
            code.parkOn,
            plus(code.unavailableOn, type)));
  }

  /** The handler and its settings. */
  public Code code() {
    return code;
  }

  private Subscription code(Code changed) {
    return with(copy -> copy.code = changed);
  }

  /** The status codes that park at once. */
  public List<Integer> parkOnStatus() {
    return parkStatuses;
  }

  /** Sets the status codes that park at once. By default 400, 410, 413, 415 and 422. */
  public Subscription parkOnStatus(List<Integer> statuses) {
    if (statuses.stream().anyMatch(status -> status < 300 || status > 599)) {
      throw new InvalidException("parkOn is " + statuses + "; give status codes from 300 to 599");
    }
    return with(copy -> copy.parkStatuses = List.copyOf(statuses));
  }

  /** How long an attempt may take. */
  public Duration timeout() {
    return timeout;
  }

  /** Sets how long an attempt may take before it is interrupted. By default 30 seconds. */
  public Subscription timeout(Duration timeout) {
    return with(copy -> copy.timeout = Durations.positive("timeout", timeout));
  }

  /** How long a callback, or a pull consumer's settlement, may take. */
  public Duration ackTimeout() {
    if (ackTimeout != null) {
      return ackTimeout;
    }
    return isPull() ? Duration.ofSeconds(30) : Duration.ofHours(1);
  }

  /** Sets how long silence lasts before it is a failure: by default an hour, or 30 s for pull. */
  public Subscription ackTimeout(Duration timeout) {
    return with(copy -> copy.ackTimeout = Durations.positive("ackTimeout", timeout));
  }

  /** The retry policy. */
  public Retry retry() {
    return retry;
  }

  /** Sets the retry policy. */
  public Subscription retry(Retry retry) {
    return with(copy -> copy.retry = retry);
  }

  /** The time to live of its deliveries. */
  public Optional<Duration> ttl() {
    return Optional.ofNullable(ttl);
  }

  /** Sets a time to live. Where the message has one too, the shorter holds. */
  public Subscription ttl(Duration ttl) {
    return with(copy -> copy.ttl = Durations.positive("ttl", ttl));
  }

  /** Whether it keeps the order of each key. */
  public boolean ordered() {
    return ordered;
  }

  Subscription ordered(boolean on) {
    return with(copy -> copy.ordered = on);
  }

  /** Starts a message only once every earlier one of its key is settled, delayed ones included. */
  public Subscription orderedByKey() {
    return ordered(true);
  }

  /** Whether a parked delivery holds its key until it is retried or discarded. */
  public boolean parkedHoldsKey() {
    return parkedHoldsKey;
  }

  /** With false, a key goes on past a parked delivery. By default true. */
  public Subscription parkedHoldsKey(boolean holds) {
    return with(copy -> copy.parkedHoldsKey = holds);
  }

  /** The most attempts that run at once; {@link Integer#MAX_VALUE} for no limit. */
  public int concurrency() {
    if (concurrency > 0) {
      return concurrency;
    }
    return isPull() ? Integer.MAX_VALUE : 64;
  }

  /** Sets the most attempts that run at once, across all nodes. By default 64; none for pull. */
  public Subscription concurrency(int limit) {
    if (limit < 1 || limit > 100_000) {
      throw new InvalidException("concurrency is " + limit + "; give from 1 to 100000");
    }
    return with(copy -> copy.concurrency = limit);
  }

  /** The rate limit. */
  public Optional<Rate> rate() {
    return Optional.ofNullable(rate);
  }

  /** Sets a rate limit. */
  public Subscription rate(Rate rate) {
    return with(copy -> copy.rate = rate);
  }

  /** Whether the circuit breaker is on. */
  public boolean breaker() {
    return breaker;
  }

  /** Turns the circuit breaker on or off. By default on. */
  public Subscription breaker(boolean on) {
    return with(copy -> copy.breaker = on);
  }

  /** Whether its target is pull consumers. */
  public boolean isPull() {
    return target != null && target.type().equals(Target.PULL.type());
  }

  @Override
  public String toString() {
    return "subscription \"" + name + "\"";
  }

  private static <T> List<T> plus(List<T> list, T item) {
    return Stream.concat(list.stream(), Stream.of(item)).toList();
  }

  private Subscription with(Consumer<Subscription> change) {
    Subscription copy = new Subscription(name);
    copy.topics = topics;
    copy.filter = filter;
    copy.from = from;
    copy.target = target;
    copy.timeout = timeout;
    copy.ackTimeout = ackTimeout;
    copy.retry = retry;
    copy.parkStatuses = parkStatuses;
    copy.ttl = ttl;
    copy.ordered = ordered;
    copy.parkedHoldsKey = parkedHoldsKey;
    copy.concurrency = concurrency;
    copy.rate = rate;
    copy.breaker = breaker;
    copy.code = code;
    change.accept(copy);
    return copy;
  }
}
