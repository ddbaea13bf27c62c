package dev.onward.bridges;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.ConflictException;
import dev.onward.InvalidException;
import dev.onward.Limits;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.OnwardException;
import dev.onward.Parked;
import dev.onward.Producer;
import dev.onward.Published;
import dev.onward.Topics;
import dev.onward.UnavailableException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A source's way into Onward. It outlives the source's connections. */
public final class Intake {
  private static final Duration STORE_RETRY = Duration.ofMillis(250);
  private static final int PART = 1_000;
  private static final Pattern PLAIN_KEY = Pattern.compile("[ -~]{1,255}");

  private final String name;
  private final Onward onward;
  private final SourceHealth health;
  private final Producer producer;
  private final CountDownLatch stopped = new CountDownLatch(1);

  /** Initially true, since an earlier run may have ended before it released its keys. */
  private boolean keysRetained = true;

  Intake(String name, Onward onward, SourceHealth health) {
    this.name = name;
    this.onward = onward;
    this.health = health;
    producer = SourceState.getProducer(onward, name);
  }

  /** The source's name. */
  public String name() {
    return name;
  }

  /** The node. */
  public Onward onward() {
    return onward;
  }

  /** The source's checkpoints and gaps. */
  public SourceState getState() {
    return new SourceState(this);
  }

  /**
   * Returns once each of these is on disk: published in the order given, recognised as a repeat, or
   * parked as invalid. While the store is unavailable it waits, which holds the source back.
   *
   * @throws UnavailableException if the source is stopped meanwhile
   */
  public void store(List<Incoming> batch) {
    store(batch, Map.of());
  }

  /** As {@link #store(List)}, and saves checkpoints, never before the whole batch is on disk. */
  public void store(List<Incoming> batch, Map<String, String> checkpoints) {
    if (batch.isEmpty()) {
      getState().saveCheckpoints(checkpoints);
    } else {
      store(batch, checkpoints, (from, to) -> {});
    }
  }

  /**
   * As {@link #store(List)}, in parts. While one part is on its way to disk, the next is checked
   * and the listener is told of the last.
   */
  public <E extends Exception> void store(List<Incoming> batch, Listener<E> listener) throws E {
    store(batch, Map.of(), listener);
  }

  /**
   * Declares that the origin has confirmed the removal of everything stored so far. Until then, the
   * idempotency keys of the latest batches outlive the retention.
   */
  public void releaseKeys() {
    if (keysRetained) {
      persist(() -> {
        producer.releaseKeys();
        return true;
      });
      keysRetained = false;
    }
  }

  private <E extends Exception> void store(
      List<Incoming> batch, Map<String, String> checkpoints, Listener<E> listener) throws E {
    Finish<E> finish = () -> {};
    for (int from = 0; from < batch.size(); from += PART) {
      int to = Math.min(batch.size(), from + PART);
      List<Checked> valid = check(batch.subList(from, to));
      finish.run();
      finish = begin(valid, to == batch.size() ? checkpoints : Map.of(), listener);
      if (from > 0) {
        listener.stored(from - PART, from);
      }
      if (to == batch.size()) {
        finish.run();
        listener.stored(from, to);
      }
    }
  }

  /** Hears of each part of a batch that is on disk, in order. */
  @FunctionalInterface
  public interface Listener<E extends Exception> {
    /** The items from the first index, and before the second, can be acknowledged. */
    void stored(int from, int to) throws E;

    /**
     * Decides about an item whose identity is stored already, with another body. By default it is
     * parked.
     *
     * @return what to store in its place, before any later item
     */
    default Optional<Incoming> conflict(Incoming incoming, Runnable park) throws E {
      park.run();
      return Optional.empty();
    }
  }

  /** Parks it as invalid, once for its identity. Waits as {@link #store} does. */
  public void park(Incoming incoming, String error) {
    park(incoming, Parked.Reason.INVALID, error);
  }

  /** As {@link #park(Incoming, String)}, for a source that ran handlers itself and gave up. */
  public void park(Incoming incoming, Parked.Reason reason, String error) {
    String identity = incoming.identity();
    // One identity can come with several bodies, and each must be kept.
    String once = identity == null ? null : key(identity + "/" + digest(incoming.body()));
    StringBuilder text = new StringBuilder("source \"" + name + "\": " + error);
    Message envelope = envelope(incoming, text);
    persist(() -> {
      onward
          .parked()
          .parkInvalid(incoming.topic(), incoming.body(), envelope, reason, text.toString(), once);
      return true;
    });
    health.count(0, 0, 1);
  }

  /** Counts messages that the source published by itself, as in a transaction of its own. */
  public void published(int count) {
    health.count(count, 0, 0);
  }

  /** Waits this long, or until the source is stopped. Returns whether it should go on. */
  public boolean pause(Duration wait) {
    try {
      return !stopped.await(wait.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      stop();
      Thread.currentThread().interrupt();
      return false;
    }
  }

  void stop() {
    stopped.countDown();
  }

  boolean running() {
    return stopped.getCount() > 0;
  }

  private List<Checked> check(List<Incoming> part) {
    List<Checked> valid = new ArrayList<>(part.size());
    for (Incoming incoming : part) {
      try {
        valid.add(new Checked(incoming, message(incoming)));
      } catch (InvalidException e) {
        park(incoming, String.valueOf(e.getMessage()));
      }
    }
    return valid;
  }

  /** Starts a publish, and gives what waits for it. One that fails is made again, the slow way. */
  private <E extends Exception> Finish<E> begin(
      List<Checked> part, Map<String, String> checkpoints, Listener<E> listener) {
    if (part.isEmpty()) {
      return () -> getState().saveCheckpoints(checkpoints);
    }
    keysRetained = true;
    Finish<E> retry =
        () -> {
          publish(part, listener);
          getState().saveCheckpoints(checkpoints);
        };
    try {
      CompletableFuture<List<Published>> result =
          producer.publishAsync(messages(part), checkpoints);
      return () -> {
        try {
          count(result.join());
        } catch (CompletionException e) {
          retry.run();
        }
      };
    } catch (OnwardException e) {
      return retry;
    }
  }

  private static List<Message> messages(List<Checked> part) {
    return part.stream().map(Checked::message).toList();
  }

  private void count(List<Published> results) {
    long repeats = results.stream().filter(Published::duplicate).count();
    health.count(results.size() - repeats, repeats, 0);
  }

  private Message message(Incoming incoming) {
    Message message =
        Message.to(incoming.topic()).bytes(incoming.body()).headers(incoming.headers());
    if (Topics.isSystem(message.topic())) {
      throw new InvalidException(
          "topic " + Limits.quote(message.topic()) + " is one of Onward's own; give another");
    }
    String identity = incoming.identity();
    return incoming
        .details()
        .apply(identity == null ? message : message.idempotencyKey(key(identity)));
  }

  /** The headers and details that are well formed. The error is told of the others. */
  private static Message envelope(Incoming incoming, StringBuilder error) {
    Message envelope = Message.to("invalid");
    for (Map.Entry<String, String> header : incoming.headers().entrySet()) {
      try {
        envelope = envelope.header(header.getKey(), header.getValue());
      } catch (InvalidException e) {
        error.append("\nA header was left out: ").append(e.getMessage());
      }
    }
    try {
      return incoming.details().apply(envelope);
    } catch (InvalidException e) {
      error.append("\nIts key and content type were left out: ").append(e.getMessage());
      return envelope;
    }
  }

  /** A batch is all or nothing, so one that is refused is halved until its culprits stand alone. */
  private <E extends Exception> void publish(List<Checked> batch, Listener<E> listener) throws E {
    try {
      count(persist(() -> producer.publishAsync(messages(batch)).join()));
    } catch (InvalidException | ConflictException e) {
      Incoming first = batch.get(0).incoming();
      Runnable park = () -> park(first, String.valueOf(e.getMessage()));
      if (batch.size() > 1) {
        publish(batch.subList(0, batch.size() / 2), listener);
        publish(batch.subList(batch.size() / 2, batch.size()), listener);
      } else if (e instanceof ConflictException) {
        begin(check(listener.conflict(first, park).stream().toList()), Map.of(), listener).run();
      } else {
        park.run();
      }
    }
  }

  /** Handing messages back instead would spend the deliveries that a broker allows each of them. */
  <T> T persist(Supplier<T> write) {
    while (true) {
      try {
        return write.get();
      } catch (RuntimeException e) {
        Throwable cause = e instanceof CompletionException ? e.getCause() : e;
        RuntimeException failure = cause instanceof RuntimeException unchecked ? unchecked : e;
        if (failure instanceof InvalidException
            || failure instanceof ConflictException
            || !pause(STORE_RETRY)) {
          throw failure;
        }
        health.failed(failure);
      }
    }
  }

  private String key(String identity) {
    String key = name + "/" + identity;
    return PLAIN_KEY.matcher(key).matches() ? key : digest(key.getBytes(UTF_8));
  }

  /** A short name for bytes that cannot serve as one themselves: their SHA-256, in hexadecimal. */
  public static String digest(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private interface Finish<E extends Exception> {
    void run() throws E;
  }

  private record Checked(Incoming incoming, Message message) {}
}
